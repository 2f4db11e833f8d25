import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.repositories import GIT_ENVIRONMENT, WorkTree

pytest_plugins = ["tests.postgres", "tests.stand_in"]

ROOT = Path(__file__).parent.parent
PRGATE = str(Path(sys.executable).with_name("prgate"))

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*programs): skipped, by name, where a system program is missing")
    # `.ci/install` puts here the programs that the system's package manager lacks.
    os.environ["PATH"] = os.pathsep.join([str(ROOT / ".tools/bin"), os.environ["PATH"]])
    os.environ.update(GIT_ENVIRONMENT)
    for name in [name for name in os.environ if name.startswith("PRGATE_") and not name.startswith("PRGATE_TEST_")]:
        del os.environ[name]


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                pytest.skip(f"needs {program}")
            if program == "bwrap" and (problem := _sandbox_problem()):
                pytest.skip(f"needs a bwrap that works: {problem}")


@functools.cache
def _sandbox_problem():
    from scanners.suite.sandbox import Sandbox
    from scanners.suite.settings import SandboxSettings

    return Sandbox(SandboxSettings()).problem()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("PRGATE_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_cache_folder(tmp_path_factory):
    """Keeps tests out of the user's cache, while they share what is slow to build."""
    os.environ["PRGATE_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def work_tree(tmp_path):
    return WorkTree(tmp_path / "work")


@pytest.fixture
def prgate():
    """Runs the installed command as a whole process."""

    def run(*arguments, cwd=None, stdin=None, env=None):
        return subprocess.run(
            [PRGATE, *map(str, arguments)],
            cwd=cwd,
            input=stdin or "",
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
        )

    return run
