"""prgate as a user installs it, away from the checkout. Its dependencies are borrowed, so no network is needed."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from bot.demo import shop
from tests import fake_secrets
from tests.conftest import ROOT

IMPOSTOR = "raise SystemExit('imported from the current folder')\n"
OWN_MODULES = dict.fromkeys(["app.py", "bot/__init__.py", "rules/__init__.py", "scanners.py", "json.py"], IMPOSTOR)


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def install(source, folder):
    venv.create(folder / "venv")
    (packages,) = folder.glob("venv/lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    for program in ("ruff", "zizmor"):
        (folder / "venv/bin" / program).symlink_to(Path(sys.executable).with_name(program))
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    if source == "wheel":
        pip("wheel", *offline, "--wheel-dir", folder, ROOT)
    target = next(folder.glob("*.whl"), f"git+{ROOT.as_uri()}")
    pip("--python", folder / "venv/bin/python", "install", *offline, "--ignore-installed", target)
    return folder / "venv/bin/prgate"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_check_and_demo_run_inside_a_repository_with_modules_of_the_same_names(source, tmp_path, work_tree):
    prgate = install(source, tmp_path)
    work_tree.commit(OWN_MODULES)
    work_tree.branch()
    work_tree.commit(shop.hard_coded(fake_secrets.stripe_key()))

    checked = subprocess.run([prgate, "check", "--json"], cwd=work_tree.path, capture_output=True, text=True)
    assert checked.returncode == 1, checked.stderr
    assert [each["outcome"] for each in json.loads(checked.stdout)["verdicts"]] == ["approved"] * 2 + [
        "changes_requested"
    ]

    # One of the two is played with a bubblewrap that does not work, as on a machine without one.
    (tmp_path / "bin").mkdir()
    if source == "git":
        (tmp_path / "bin/bwrap").symlink_to(shutil.which("false"))
    environment = os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "COLUMNS": "200"}
    demo = subprocess.run([prgate, "demo"], cwd=work_tree.path, env=environment, capture_output=True, text=True)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert all(words in demo.stdout for words in ("BR-2 has no passing test", "Rotate", "Ready for review", "blocked"))
    assert source == "wheel" or "bundled suite without one" in demo.stdout
