"""Gathers what QA judges: the results, on the head and on the base, of the suites that a change touches."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rules.qa.run import SuiteResults, SuiteRun
from rules.qa.suite_policy import Suite, SuitesSection
from rules.verdict import Finding, Mask, Waiting, digest
from scanners.git.change import Change
from scanners.git.repository import Repository

ResultSource = Callable[[Suite, str], SuiteRun | None]
"""A suite's run on a commit; None for one that is now asked for, and not ready."""


@dataclass(frozen=True)
class Evidence:
    results: tuple[SuiteResults, ...]
    findings: tuple[Finding, ...] = ()
    remarks: tuple[str, ...] = ()


def gather(change: Change, qa: SuitesSection, result: ResultSource) -> Evidence | Waiting:
    paths = [path for file in change.files for path in file.paths]
    touched = [suite for suite in qa.all_suites if suite.is_touched(paths)]
    runs = [(suite, result(suite, change.head), result(suite, change.merge_base)) for suite in touched]
    if pending := [f"`{suite.name}`" for suite, head, base in runs if head is None or base is None]:
        return Waiting(f"Running the tests: {', '.join(pending)}." if qa.suites else "Running the tests.")
    remarks = [
        f"The suite `{suite.name}` did not run: the change touches none of its paths."
        for suite in qa.all_suites
        if suite not in touched
    ]
    if qa.source == "actions" and not qa.all_suites:
        remarks.append(f"The tests are unchecked here: they run in the workflow `{qa.workflow}`, on GitHub.")
    results = tuple(SuiteResults(suite, head, base) for suite, head, base in runs if head)
    if any(each.head.setup_skipped for each in results):
        remarks.append("`setup` did not run: the tests used the dependencies that are installed in this work tree.")
    return Evidence(results, remarks=tuple(remarks))


def result_key(repository: Repository, commit: str, suite: Suite) -> str:
    """The same for every commit with this tree, so that a reworded or re-signed commit runs nothing again."""
    return digest(repository.line("rev-parse", "--verify", f"{commit}^{{tree}}"), suite.digest)


def local_results(repository: Repository, cache_folder: Path, mask: Mask) -> ResultSource:
    """Runs suites directly, for `prgate check`."""

    def result(suite: Suite, commit: str) -> SuiteRun:
        # Imported here, so that a check with no suite does not pay for it.
        from scanners.suite.local import run_locally

        key = result_key(repository, commit, suite)
        return run_locally(repository, commit, suite, key=key, folder=cache_folder / "suites", mask=mask)

    return result
