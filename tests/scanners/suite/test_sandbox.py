import os
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

from scanners.suite.sandbox import Sandbox
from scanners.suite.settings import SandboxSettings
from tests.suites import PASSING, python, run_in

pytestmark = pytest.mark.needs("bwrap")


def sandbox(**settings):
    return Sandbox(SandboxSettings(**{"seconds": 60} | settings))


def processes_named(marker):
    return subprocess.run(["pgrep", "-f", marker], capture_output=True).stdout.split()


@pytest.fixture
def canary(tmp_path):
    path = tmp_path / "toolchain" / "canary"
    path.parent.mkdir()
    path.write_text(f"canary-{uuid.uuid4()}")
    return path


def test_a_working_sandbox_reports_no_problem():
    assert sandbox().problem() is None


def test_without_bubblewrap_a_run_is_an_error_that_names_the_cure(work_tree, tmp_path, monkeypatch):
    (tmp_path / "git").symlink_to(subprocess.check_output(["sh", "-c", "command -v git"], text=True).strip())
    monkeypatch.setenv("PATH", str(tmp_path))
    run = run_in(work_tree, sandbox())
    assert "Install the bubblewrap package" in run.error
    assert (run.error, run.retry, run.clean) == (sandbox().problem(), False, False)


def test_refused_namespaces_name_the_docker_and_apparmor_cures(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert all(word in sandbox().problem() for word in ("No permissions", "Docker", "AppArmor"))


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ({"read_only": (Path("/no/such/toolchain"),)}, "Correct that path"),
        ({"allowed_hosts": ("two words",)}, "no name, address or range"),
        ({"upstream_proxy": "proxy.invalid"}, "http://host:port"),
    ],
)
def test_a_wrong_setting_is_named(settings, cure):
    assert cure in sandbox(**settings).problem()


@pytest.mark.parametrize("step", ["setup", "command"])
def test_a_host_file_cannot_be_read(work_tree, canary, step):
    (work_tree.path / "link").symlink_to(canary)
    work_tree.commit({})
    run = run_in(work_tree, sandbox(), **{step: f"cat {canary} link /proc/1/root{canary}"})
    assert run.exit_code == 1
    assert canary.read_text() not in run.log


def test_a_listed_toolchain_is_readable_but_not_writable(work_tree, canary):
    before = canary.read_text()
    canary.chmod(0o666)
    run = run_in(work_tree, sandbox(read_only=(canary.parent,)), f"cat {canary}; echo changed > {canary}")
    assert before in run.log
    assert canary.read_text() == before


def test_a_hidden_file_or_folder_stays_hidden_inside_a_listed_one(work_tree, canary):
    data = canary.parent / "data"
    data.mkdir()
    (data / "database").write_text(canary.read_text())
    (canary.parent / "tool").write_text("shown")
    settings = {"read_only": (canary.parent,), "hidden": (canary, data)}
    run = run_in(work_tree, sandbox(**settings), f"cat {canary} {data}/database {canary.parent}/tool")
    assert "shown" in run.log
    assert canary.read_text() not in run.log


def test_the_suite_never_has_roots_rights(work_tree, canary):
    canary.chmod(0o600 if os.geteuid() == 0 else 0)
    run = run_in(work_tree, sandbox(read_only=(canary.parent,)), f"cat {canary}")
    assert "Permission denied" in run.log


@pytest.mark.parametrize("step", ["setup", "command"])
def test_the_workers_variables_cannot_be_read(work_tree, monkeypatch, step):
    monkeypatch.setenv("CANARY", "the-canary-value")
    look = "(env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline) | grep -a -e CANARY -e OWN=; exit 1"
    run = run_in(work_tree, sandbox(), **{step: look}, env={"OWN": "mine"})
    assert "OWN=mine" in run.log
    assert "the-canary-value" not in run.log


@pytest.mark.parametrize("step", ["setup", "command"])
def test_a_listener_on_the_host_cannot_be_reached(work_tree, step):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = python(f"import socket; socket.create_connection({listener.getsockname()})")
        assert "ConnectionRefusedError" in run_in(work_tree, sandbox(), **{step: connect}).log
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_suite_can_serve_itself_on_localhost(work_tree):
    code = "import socket; s = socket.create_server(('localhost', 0)); socket.create_connection(s.getsockname())"
    assert run_in(work_tree, sandbox(), f"{python(code)} || exit; {PASSING}").clean


HOLD = "\nimport time; time.sleep(60)"
SHARED_SEGMENT = """
import ctypes
libc = ctypes.CDLL(None)
libc.shmat.restype = ctypes.c_void_p
for _ in range(20):
    at = libc.shmat(libc.shmget(0, 10**7, 0o600), None, 0)
    ctypes.memset(at, 1, 10**7)
    libc.shmdt(ctypes.c_void_p(at))
"""


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("cat /dev/zero > fill", "disk"),
        ("cat /dev/zero > /tmp/fill", "disk"),
        ("cat /dev/zero > /dev/shm/fill", "disk"),
        ("for f in a /tmp/b /dev/shm/c; do head -c 8M /dev/zero > $f; done; sleep 60", "disk"),
        ("seq 30000 | xargs touch; sleep 60", "disk"),
        ("yes", "output"),
        ("for n in $(seq 50); do sleep 60 & done; wait", "processes"),
        (python("held = b'x' * 200_000_000" + HOLD), "memory"),
        (python("import os; os.fork(); os.fork(); held = b'x' * 40_000_000" + HOLD), "memory"),
        (python("import os\nfor _ in range(20): os.write(os.memfd_create('m'), b'x' * 10**7)" + HOLD), "memory"),
        (python(SHARED_SEGMENT + HOLD), "memory"),
    ],
)
def test_a_suite_past_a_limit_is_stopped_and_the_next_one_runs(work_tree, command, limit):
    small = sandbox(disk_mb=20, memory_mb=100, processes=40, output_mb=1)
    run = run_in(work_tree, small, command)
    assert run.stopped == limit
    assert not run.clean
    assert run_in(work_tree, small).clean


def test_a_burst_of_processes_between_two_polls_meets_a_hard_limit(work_tree):
    run = run_in(work_tree, sandbox(processes=20), "for n in $(seq 100); do sleep 60 & echo $n; done")
    assert max(int(word) for word in run.log.split() if word.isdigit()) < 40


def test_nothing_but_the_measured_folders_can_be_written(work_tree):
    attempts = "for f in /x /dev/x /etc/x /usr/x; do touch $f && echo wrote; done; unshare -Urm true && echo wrote"
    run = run_in(work_tree, sandbox(), attempts)
    assert run.log.count("Read-only") == 4
    assert "wrote" not in run.log


def test_memory_that_forked_workers_share_counts_once(work_tree):
    code = "import os, time; held = b'x' * 50_000_000; os.fork(); os.fork(); time.sleep(0.5)"
    assert run_in(work_tree, sandbox(memory_mb=120), f"{python(code)}; {PASSING}").clean


@pytest.mark.needs("pgrep")
def test_a_suite_that_runs_for_ever_is_stopped_with_all_that_it_started(work_tree):
    marker = f"600.{uuid.uuid4().int % 10**9}"
    run = run_in(work_tree, sandbox(seconds=1), f"trap '' TERM; setsid sleep {marker} & sleep {marker}", timeout=900)
    assert (run.stopped, run.stopped_detail, run.exit_code) == ("time", "1 seconds", None)
    assert not processes_named(marker)


@pytest.mark.needs("pgrep")
def test_a_suite_dies_with_its_worker(work_tree):
    marker = f"600.{uuid.uuid4().int % 10**9}"
    worker = f"""
import sys; sys.path.insert(0, {str(Path(__file__).parents[3])!r})
from pathlib import Path
from types import SimpleNamespace
from scanners.git.repository import Repository
from scanners.suite.sandbox import Sandbox, SandboxSettings
from tests.suites import run_in
path = Path({str(work_tree.path)!r})
run_in(SimpleNamespace(path=path, repository=Repository(path)), Sandbox(SandboxSettings()), "sleep {marker}")
"""

    def until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    with subprocess.Popen([sys.executable, "-I", "-"], stdin=subprocess.PIPE, text=True) as process:
        process.stdin.write(worker)
        process.stdin.close()
        until(lambda: processes_named(marker))
        process.kill()
    until(lambda: not processes_named(marker))


def test_a_tree_larger_than_the_disk_is_not_unpacked(work_tree):
    work_tree.commit({"large": bytes(2 * 1024 * 1024)})
    assert run_in(work_tree, sandbox(disk_mb=1)).stopped == "disk"


def test_what_tests_write_reaches_no_later_run(work_tree):
    keys = {"setup": "echo installed > package; echo installed > ~/package", "setup_inputs": "README.md"}
    run_in(work_tree, sandbox(), "for f in package ~/package /tmp/package; do echo spoiled > $f; done", **keys)
    work_tree.commit({"cart.py": ""})
    run = run_in(work_tree, sandbox(), "cat package ~/package /tmp/package", **keys)
    assert run.log.count("installed") == 2
    assert "spoiled" not in run.log


def test_runs_leave_no_descriptor_open(work_tree):
    run_in(work_tree, sandbox())
    before = len(list(Path("/proc/self/fd").iterdir()))
    for command in (PASSING, "yes"):
        run_in(work_tree, sandbox(output_mb=1), command)
    assert len(list(Path("/proc/self/fd").iterdir())) <= before
