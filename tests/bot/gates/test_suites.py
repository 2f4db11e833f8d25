import shutil
import subprocess
import sys

import pytest

from bot.gates.suites import gather, local_results, result_key
from rules.qa.run import SuiteRun
from rules.qa.suite_policy import Suite, SuitesSection
from rules.verdict import Waiting
from tests.suites import PASSING, reporting

RUN = {"command": PASSING, "junit": "report.xml"}
MONOREPO = SuitesSection(suites=[RUN | {"name": name, "paths": name} for name in ("api", "web")])


@pytest.fixture
def locally(work_tree, tmp_path):
    def run(command=PASSING, commit="HEAD", **keys):
        result = local_results(work_tree.repository, tmp_path / "cache", str)
        return result(Suite(command=command, junit="report.xml", **keys), commit)

    return run


@pytest.fixture
def site_packages(work_tree):
    subprocess.run([sys.executable, "-I", "-m", "venv", "--without-pip", work_tree.path / ".venv"], check=True)
    return next(work_tree.path.glob(".venv/lib/*/site-packages"))


def commit_only(work_tree, files):
    work_tree.write(files)
    work_tree.git("add", *files)
    work_tree.git("commit", "-qm", "feat: change")


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_only_touched_suites_are_asked_for_and_all_before_waiting(work_tree):
    work_tree.branch()
    work_tree.commit({"api/cart.py": ""})
    change, asked = work_tree.change(), []
    assert isinstance(gather(change, MONOREPO, lambda suite, commit: asked.append((suite.name, commit))), Waiting)
    assert asked == [("api", change.head), ("api", change.merge_base)]
    evidence = gather(change, MONOREPO, lambda _, commit: SuiteRun(log=commit))
    assert [(each.head.log, each.base.log) for each in evidence.results] == [(change.head, change.merge_base)]
    assert "`web` did not run" in evidence.remarks[0]


def test_a_file_moved_out_of_a_suite_touches_it(work_tree):
    work_tree.commit({"api/cart.py": "total = 1\n"})
    work_tree.branch()
    work_tree.commit({"api/cart.py": None, "cart.py": "total = 1\n"})
    assert [each.suite.name for each in gather(work_tree.change(), MONOREPO, lambda *_: SuiteRun()).results] == ["api"]


def test_tests_that_only_a_workflow_runs_are_called_unchecked(work_tree):
    evidence = gather(work_tree.change(), SuitesSection(source="actions", workflow="ci.yml"), lambda *_: None)
    assert "unchecked" in evidence.remarks[0]


def test_a_result_is_keyed_by_tree_and_settings(work_tree):
    def key(**keys):
        return result_key(work_tree.repository, "HEAD", Suite(**RUN | keys))

    first = key()
    work_tree.commit({})
    assert key() == first != key(command="make")
    work_tree.commit({"cart.py": ""})
    assert key() != first


def test_a_local_run_sees_the_commit_and_the_users_variables_and_alters_nothing(work_tree, locally, monkeypatch):
    work_tree.commit({"cart.py": "committed"})
    work_tree.write({"cart.py": "edited", "untracked.py": "untracked"})
    monkeypatch.setenv("MINE", "mine")
    monkeypatch.setenv("GIT_INDEX_FILE", str(work_tree.path / ".git/index"))  # as in a hook
    before = snapshot(work_tree.path)
    run = locally(f"cat *.py; echo $MINE$GIT_INDEX_FILE; {PASSING}", setup="true", setup_inputs="README.md")
    assert (run.clean, run.log) == (True, "committedmine")
    assert snapshot(work_tree.path) == before


def test_a_pass_is_kept_and_a_failure_is_not(locally, tmp_path):
    service, runs = tmp_path / "service", tmp_path / "runs"
    command = f"[ -e {service} ] || {{ {reporting(a='failed')}; }}; echo run >> {runs}; {PASSING}"
    assert not locally(command).clean
    service.touch()
    assert locally(command).clean
    assert locally(command).clean
    assert runs.read_text() == "run\n"


@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_imports_the_commit_under_test(work_tree, locally, site_packages, style):
    commit_only(work_tree, {"src/cart.py": "print('base')"})
    commit_only(work_tree, {"src/cart.py": "print('head')"})
    work_tree.write({"src/cart.py": "print('uncommitted')"})
    (site_packages / "library.py").touch()
    (site_packages / "__editable___shop_finder.py").write_text(
        f"""import sys, importlib.util as u
MAPPING = {{"cart": "{work_tree.path}/src/cart"}}
class Finder:
    def find_spec(name, *_):
        return u.spec_from_file_location(name, MAPPING[name] + ".py") if name in MAPPING else None
sys.meta_path.append(Finder)"""
    )
    entry = f"{work_tree.path}/src" if style == "path" else "import __editable___shop_finder"
    (site_packages / "shop.pth").write_text(entry)
    command, before = f".venv/bin/python -c 'import library, cart'; {PASSING}", snapshot(work_tree.path)
    runs = [locally(command, commit, setup="echo no network; exit 1") for commit in ("HEAD~", "HEAD")]
    assert [(run.log, run.clean, run.setup_skipped) for run in runs] == [("base", True, True), ("head", True, True)]
    assert snapshot(work_tree.path) == before


def test_where_the_users_dependencies_fall_short_the_setup_runs_apart_from_them(work_tree, locally, site_packages):
    command = f"cat .venv/new && {{ {PASSING}; }}"
    run = locally(command, setup="mkdir .venv && touch .venv/new")
    assert (run.clean, run.setup_skipped) == (True, False)
    assert not (work_tree.path / ".venv/new").exists()
    offline = locally(command, setup="exit 1")
    assert (offline.clean, offline.setup_failed, offline.setup_skipped) == (False, False, True)


def test_an_environment_with_an_old_build_of_the_project_is_not_borrowed(work_tree, locally, site_packages):
    (site_packages / "shop-1.dist-info").mkdir()
    (site_packages / "shop-1.dist-info/direct_url.json").write_text(f'{{"url": "{work_tree.path.as_uri()}"}}')
    assert not locally(setup="true").setup_skipped


def test_a_kept_pass_does_not_outlive_the_dependencies_that_gave_it(locally, site_packages):
    (site_packages / "library.py").touch()
    command = f".venv/bin/python -c 'import library' && {{ {PASSING}; }}"
    assert locally(command).clean
    (site_packages / "library.py").unlink()
    assert not locally(command).clean


@pytest.mark.needs("node")
def test_a_workspace_package_in_node_modules_is_the_commits(work_tree, locally):
    commit_only(work_tree, {"packages/cart/index.js": "require('library'); console.log('committed')"})
    work_tree.write({"packages/cart/index.js": "console.log('edited')", "node_modules/library/index.js": ""})
    (work_tree.path / "node_modules/@shop").mkdir()
    (work_tree.path / "node_modules/@shop/cart").symlink_to("../../packages/cart")
    before = snapshot(work_tree.path)
    run = locally(f"""mkdir node_modules/.cache; {shutil.which("node")} -e 'require("@shop/cart")'; {PASSING}""")
    assert run.log == "committed"
    assert snapshot(work_tree.path) == before
