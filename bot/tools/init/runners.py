"""How a repository's tests are run, so that they write JUnit XML."""

import re
import tomllib
from dataclasses import dataclass

from bot.tools.init.tree import Tree

_PIP = ".venv/bin/pip install"


@dataclass(frozen=True)
class Runner:
    name: str
    setup: str
    command: str
    junit: str = "report.xml"


def runner_of(tree: Tree) -> Runner | None:
    return _go(tree) or _pytest(tree) or _node(tree)


def _pytest(tree: Tree) -> Runner | None:
    if not tree.matching(r"(?:.*/)?(?:test_[^/]*|[^/]*_test|conftest)\.py"):
        return None
    requirements = tree.matching(r"requirements(?:[-_/](?:base|dev|tests?))?\.txt|(?:dev|test)[-_]requirements\.txt")
    packages = ["pytest", *(f"-r {path}" for path in requirements), *_project_packages(tree)]
    # Older pips cannot read dependency groups.
    upgrade = f"{_PIP} -U pip && " if any(each.startswith("--group") for each in packages) else ""
    setup = f"python3 -m venv .venv && {upgrade}{_PIP} {' '.join(packages)}"
    return Runner("pytest", setup, ".venv/bin/python -m pytest --junitxml=report.xml")


def _project_packages(tree: Tree) -> list[str]:
    """pip's arguments for the project itself, and for what it says that its tests need."""
    try:
        settings = tomllib.loads(tree.read("pyproject.toml"))
    except tomllib.TOMLDecodeError:
        settings = {}
    extra = _for_tests(settings.get("project", {}).get("optional-dependencies", {}))
    group = _for_tests(settings.get("dependency-groups", {}))
    is_package = tree.has("setup.py") or "project" in settings or "build-system" in settings
    return [*[f"-e '.[{extra}]'" if extra else "-e ."] * is_package, *[f"--group {group}"] * bool(group)]


def _for_tests(names: dict[str, object]) -> str | None:
    return next((name for name in ("test", "tests", "testing", "dev") if name in names), None)


def _node(tree: Tree) -> Runner | None:
    package = tree.read("package.json")
    pinned = re.search(r'"packageManager"\s*:\s*"(pnpm@[\d.]+)', package)
    locks = {
        "package-lock.json": "npm ci",
        "pnpm-lock.yaml": f"npx --yes {pinned[1] if pinned else 'pnpm'} install --frozen-lockfile",
        "yarn.lock": "npx --yes yarn install --frozen-lockfile",
    }
    setup = next((command for lock, command in locks.items() if tree.has(lock)), "npm install")
    if re.search(r'"vitest"\s*:', package):
        return Runner("Vitest", setup, "npx vitest run --reporter=junit --outputFile=report.xml")
    if re.search(r'"jest"\s*:', package):
        reporter = "" if '"jest-junit"' in package else " && npm install --no-save jest-junit"
        return Runner("Jest", setup + reporter, "npx jest --ci --reporters=default --reporters=jest-junit", "junit.xml")
    if re.search(r"\bnode\b[^\"]* --test\b", package):
        return Runner("node:test", setup, "node --test --test-reporter=junit --test-reporter-destination=report.xml")
    return None


def _go(tree: Tree) -> Runner | None:
    if not (tree.has("go.mod") and tree.matching(r".*_test\.go")):
        return None
    setup = "go mod download && GOBIN=$PWD/.bin go install gotest.tools/gotestsum@latest"
    return Runner("go test", setup, ".bin/gotestsum --junitfile report.xml ./...")
