import os
import time

import pytest

from scanners.suite.folders import KEPT_SECONDS, kept_path, prune, work_folder
from scanners.suite.masking import LOG_CHARACTERS, MESSAGE_CHARACTERS
from scanners.suite.runner import Demand
from scanners.suite.sandbox import Sandbox
from scanners.suite.settings import SandboxSettings
from scanners.suite.unconfined import Unconfined
from tests.suites import PASSING, junit, python, reporting, results, run_in

STAMP = python("import time; print(time.time_ns())") + " > stamp"


@pytest.fixture(
    params=[pytest.param(Sandbox(SandboxSettings()), marks=pytest.mark.needs("bwrap")), Unconfined()],
    ids=["sandbox", "direct"],
)
def runner(request):
    return request.param


def twice(first, second):
    return f"if [ -e ran ]; then {second}; else touch ran; {first}; fi"


def test_a_passing_suite_runs_once_and_leaves_no_work_folder(work_tree, runner):
    run = run_in(work_tree, runner, twice(f"echo first; {PASSING}", "echo second"))
    assert (run.clean, run.log, results(run)) == (True, "first", {"test_total": "passed"})
    assert not list((work_tree.path.parent / "suites/work").iterdir())


def test_a_test_that_passes_on_the_rerun_is_flaky(work_tree, runner):
    run = run_in(work_tree, runner, twice(reporting(a="failed", b="passed"), reporting(a="passed", b="passed")))
    assert (run.clean, run.flaky) == (True, ("shop::a",))


@pytest.mark.parametrize(
    "second", [reporting(b="passed"), reporting(a="skipped", b="passed"), "exit 0", reporting(a="failed")]
)
def test_a_rerun_that_does_not_pass_the_failed_test_forgives_nothing(work_tree, second):
    run = run_in(work_tree, Unconfined(), twice(reporting(a="failed", b="passed"), second))
    assert (run.exit_code, run.flaky, results(run)) == (1, (), {"a": "failed", "b": "passed"})


def test_a_test_cannot_pass_by_rewriting_its_expected_output(work_tree, runner):
    work_tree.commit({"expected": "old"})
    command = f"if grep -q new expected; then {reporting(a='passed')}; fi; echo new > expected; {reporting(a='failed')}"
    assert results(run_in(work_tree, runner, command)) == {"a": "failed"}


@pytest.mark.parametrize("path", ["tests/test_receipt/test_text.yml", "testdata/receipt.txt", "a-snapshots/b.png"])
def test_a_test_cannot_pass_against_a_snapshot_that_its_first_run_wrote(work_tree, runner, path):
    command = (
        f"if [ -e {path} ]; then {reporting(a='passed')}; fi; install -D /dev/null {path}; {reporting(a='failed')}"
    )
    assert results(run_in(work_tree, runner, command)) == {"a": "failed"}


def test_the_rerun_still_has_the_committed_snapshots(work_tree, runner):
    work_tree.commit({"testdata/receipt.txt": "5"})
    second = f"cat testdata/receipt.txt && {reporting(a='passed')}"
    assert run_in(work_tree, runner, twice(reporting(a="failed"), second)).log == "5"


def test_the_rerun_works_beside_read_only_dependencies(work_tree, runner):
    setup = "mkdir modules; touch modules/a; chmod -R a-w modules"
    assert run_in(work_tree, runner, twice(reporting(a="failed"), reporting(a="passed")), setup=setup).clean


def test_exit_0_with_no_report_is_missing(work_tree, runner):
    run = run_in(work_tree, runner, "true")
    assert (run.exit_code, run.report, run.report_detail) == (0, "missing", "report.xml")


@pytest.mark.parametrize("command", ["true", "touch report.xml", PASSING])
def test_a_committed_report_is_never_taken(work_tree, runner, command):
    work_tree.commit({"report.xml": junit(a="passed")})
    assert run_in(work_tree, runner, command).report == "committed"


def test_a_report_from_the_setup_or_from_long_ago_is_stale(work_tree, runner):
    assert run_in(work_tree, runner, "true", setup=PASSING).report == "stale"
    assert run_in(work_tree, runner, f"({PASSING}); touch -t 202001010000 report.xml").report == "stale"


def test_no_link_is_followed_to_a_report(work_tree, runner, tmp_path):
    (tmp_path / "report.xml").write_text(junit(outside="passed"))
    linked = run_in(work_tree, runner, f"ln -s {tmp_path}/report.xml report.xml")
    assert (linked.report, linked.cases) == ("invalid", ())
    for glob in ("out/report.xml", "out/*.xml", "**/*.xml"):
        assert run_in(work_tree, runner, f"ln -s {tmp_path} out", junit=glob).report == "missing"


@pytest.mark.parametrize(
    ("command", "detail"),
    [("mkfifo report.xml", "not a file"), ("truncate -s 70M report.xml", "64 MB"), ("touch report.xml", "XML")],
)
def test_an_unreadable_report_is_invalid(work_tree, runner, command, detail):
    run = run_in(work_tree, runner, command)
    assert run.report == "invalid"
    assert detail in run.report_detail


@pytest.mark.parametrize("glob", ["out/*.xml", "out", "./out/**", "**/?.xml", ["out/a.xml", "out/b.xml"]])
def test_reports_are_merged_from_the_suites_directory(work_tree, glob):
    work_tree.commit({"my api/out/.gitkeep": ""})
    command = f"echo '{junit(a='passed')}' > out/a.xml; echo '{junit(b='skipped')}' > out/b.xml; touch out/log.txt"
    run = run_in(work_tree, Unconfined(), command, junit=glob, directory="my api")
    assert (run.report, results(run)) == ("ok", {"a": "passed", "b": "skipped"})


def test_no_attribute_steers_the_export(work_tree, runner):
    work_tree.commit({"test_a.py": "$Format:%H$ $Id$\n", "run.sh": "cat test_a.py", "имя файла": "kept"})
    (work_tree.path / "run.sh").chmod(0o755)
    work_tree.commit({})
    work_tree.write({".gitattributes": "test_a.py export-ignore export-subst ident eol=crlf filter=upper\n"})
    work_tree.git("add", ".gitattributes")
    work_tree.git("commit", "-qm", "chore: hide a test")
    work_tree.git("config", "filter.upper.smudge", "tr a-z A-Z")
    assert run_in(work_tree, runner, "./run.sh; wc -c < test_a.py; cat имя*").log == "$Format:%H$ $Id$\n17\nkept"


@pytest.mark.parametrize("keys", [{}, {"setup": "git describe --always", "setup_inputs": ["a"]}])
def test_git_sees_a_clean_checkout_of_the_tree_and_no_history(work_tree, runner, keys):
    work_tree.commit({"a": "1", "api/b": "2"})
    work_tree.commit({"api/b": "3"})
    asked = "cat $(git rev-parse --show-toplevel)/a; git show HEAD:api/b; git rev-list --all --count; git status -s"
    assert run_in(work_tree, runner, asked, directory="api", **keys).log == "131"


def test_a_script_of_several_lines_ends_at_the_first_failure(work_tree, runner):
    assert run_in(work_tree, runner, setup="false\ntrue").setup_failed


def test_a_setup_is_kept_by_its_inputs_and_sees_only_those(work_tree, runner):
    def stamp(**keys):
        setup = f"test ! -e cart.py && {STAMP}"
        run = run_in(work_tree, runner, "cat stamp cart.py", setup=setup, setup_inputs="*.txt", **keys)
        assert run.exit_code == 0
        return run.log.split()[0]

    work_tree.commit({"requirements.txt": "one", "cart.py": "1"})
    first = stamp()
    work_tree.commit({"cart.py": "2"})
    assert stamp() == first
    assert stamp(scope="another repository") != first
    assert stamp(env={"MODE": "other"}) != first
    again = stamp(fresh=True)
    work_tree.commit({"requirements.txt": "two"})
    assert len({first, again, stamp()}) == 3


def test_without_inputs_a_setup_is_kept_by_the_whole_tree(work_tree, runner):
    first, second = (run_in(work_tree, runner, "cat stamp", setup=STAMP).log for _ in range(2))
    work_tree.commit({"cart.py": ""})
    assert first == second != run_in(work_tree, runner, "cat stamp", setup=STAMP).log


def test_a_failed_setup_is_shown_and_not_kept(work_tree, runner):
    run = run_in(work_tree, runner, setup="echo no such package; exit 7")
    assert (run.setup_failed, run.exit_code, run.log, run.error) == (True, 7, "no such package", None)
    assert not list((work_tree.path.parent / "suites/kept").iterdir())


def test_a_run_that_nothing_needs_stops(work_tree, runner):
    answers = iter([True, False])
    assert run_in(work_tree, runner, "sleep 600", needed=lambda: next(answers)) is None


def test_the_policys_timeout_holds_and_is_not_rerun(work_tree, runner):
    assert run_in(work_tree, runner, twice("sleep 600", PASSING), timeout=1).stopped == "time"


def test_a_server_left_running_does_not_hold_the_run(work_tree, runner):
    assert run_in(work_tree, runner, f"sleep 600 & {PASSING}", timeout=30).clean


def test_secrets_are_masked_before_anything_is_cut(work_tree):
    word = "tell-no-one-this"
    failure = f'<failure message="{"x" * (MESSAGE_CHARACTERS - 8)}{word}"/>'
    report = f'<testsuite><testcase name="a[{word}]">{failure}</testcase><testcase name="b"/></testsuite>'
    log = f"tell-\\033[1mno-one-this{'y' * (LOG_CHARACTERS - 8)}"
    command = f"echo '{report}' > report.xml; printf '{log}'"
    run = run_in(work_tree, Unconfined(), command, mask=lambda text: text.replace(word, "***"))
    assert results(run) == {"a[***]": "failed", "b": "passed"}
    assert run.log.startswith("***y")
    assert run.cases[0].message.endswith("x***")


def test_prune_drops_dead_folders_and_the_least_used_but_not_a_live_attempt(tmp_path):
    now = time.time()
    for name, used, written in [("recent", now, now - 9), ("idle", now - 5, now), ("expired", now, now - KEPT_SECONDS)]:
        kept_path(tmp_path, name).write_bytes(bytes(1 if name == "expired" else 600_000))
        os.utime(kept_path(tmp_path, name), (used, written))
    (tmp_path / "work/dead/modules").mkdir(parents=True)
    with work_folder(tmp_path, "live", Demand(lambda: True)):
        prune(tmp_path, cache_mb=1)
        assert {path.name for path in tmp_path.glob("*/*")} == {"live", "recent"}
