"""Runs one suite on one commit: set-up, tests, the re-run of a failure, and the reports."""

import os
import shlex
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from rules.qa.run import SuiteRun
from rules.qa.suite_policy import Suite
from rules.verdict import Mask, digest
from scanners.git.repository import GitError, Repository
from scanners.suite.flakes import BEFORE_RERUN, after_rerun, deserves_rerun
from scanners.suite.folders import kept_path, read_kept, work_folder
from scanners.suite.masking import fit_to_store
from scanners.suite.reports import find_reports, read_reports, reports_among
from scanners.suite.runner import TREE, AbandonedError, Command, Demand, Ending, Runner, RunnerError, Workspace
from scanners.suite.settings import MEGABYTE
from scanners.suite.tree import Tree, printable


def run_suite(
    repository: Repository,
    commit: str,
    suite: Suite,
    runner: Runner,
    *,
    folder: Path,
    scope: str,
    mask: Mask,
    still_needed: Callable[[], bool],
    fresh: bool = False,
) -> SuiteRun | None:
    """None where `still_needed` turned false. `scope` keeps repositories' set-ups apart; `fresh` uses no kept one."""
    demand = Demand(still_needed)
    try:
        demand.check()
        with work_folder(folder, uuid.uuid4().hex, demand) as scratch:
            tree = Tree.of(repository, commit, scratch)
            run = _Attempt(suite, runner, folder, scratch, demand).run(tree, scope, fresh)
    except AbandonedError:
        return None
    except _CutShortError as short:
        run = short.run
    except RunnerError as error:
        run = SuiteRun(error=str(error), retry=runner.problem() is None)
    except (GitError, OSError) as error:
        run = SuiteRun(error=f"The suite could not be run: {error}", retry=True)
    return fit_to_store(run, mask)


class _CutShortError(Exception):
    """The attempt ended before its tests could."""

    def __init__(self, run: SuiteRun) -> None:
        self.run = run


@dataclass(frozen=True)
class _Attempt:
    suite: Suite
    runner: Runner
    folder: Path
    scratch: Path
    demand: Demand

    def run(self, tree: Tree, scope: str, fresh: bool) -> SuiteRun:
        suite = self.suite
        if tree.size > self.runner.settings.disk_mb * MEGABYTE:
            return self._facts(Ending(None, stopped="disk"))
        inputs = tree.only(suite.setup_inputs) if suite.setup_inputs else tree
        key = digest(scope, inputs.oid, suite.setup, suite.directory, suite.env, self.runner.fingerprint)[:32]
        with ExitStack() as stack:
            archives = [stack.enter_context(self._installed(inputs, key, fresh))] if suite.setup else []
            if suite.setup_inputs or not suite.setup:
                archives += [stack.enter_context(path.open("rb")) for path in tree.archives()]
            workspace = stack.enter_context(self.runner.workspace(self.folder, key, self.demand, network=False))
            run = self._test(workspace, archives)
            if deserves_rerun(run):
                with suppress(_CutShortError):  # the first run's failure stands
                    self._chore(workspace, BEFORE_RERUN)
                    run = after_rerun(run, self._test(workspace, archives))
        if committed := reports_among(tree.listing, suite):
            return replace(run, report="committed", report_detail=printable(committed[0]))
        return run

    def _installed(self, inputs: Tree, key: str, fresh: bool) -> BinaryIO:
        """An archive of the workspace as the set-up left it. No test has run there, so none left anything in it."""
        kept = kept_path(self.folder, f"{key}.tar")
        if not fresh and (descriptor := read_kept(kept)) is not None:
            return os.fdopen(descriptor, "rb")
        packed = self.scratch / "installed.tar"
        with self.runner.workspace(self.folder, key, self.demand, network=True) as workspace:
            for path in inputs.archives():
                with path.open("rb") as archive:
                    self._unpack(workspace, [archive])
            self._set_up(workspace)
            with packed.open("wb") as output:
                self._chore(workspace, "tar -cf - .", stdout=output)
                os.fsync(output.fileno())
        packed.chmod(0o400)
        installed = packed.open("rb")
        packed.replace(kept)
        return installed

    def _set_up(self, workspace: Workspace) -> None:
        self._chore(workspace, f"mkdir -p {shlex.quote(self._directory)}")
        ending = workspace.run(self._command(self.suite.setup, self.runner.settings.seconds), self.demand)
        if ending.exit_code == 0:
            return
        run = self._facts(ending)
        if fault := workspace.network_fault:
            error = f"The set-up failed, and {fault}. Check the server's network, and that the address is right."
            raise _CutShortError(replace(run, error=error, retry=True))
        raise _CutShortError(replace(run, setup_failed=True))

    def _test(self, workspace: Workspace, archives: Sequence[BinaryIO]) -> SuiteRun:
        # Unpacked for the re-run too, so that a test cannot pass by having rewritten its expected output.
        self._unpack(workspace, archives)
        workspace.add_dependencies()
        leftovers = find_reports(workspace.root, self.suite)
        if leftovers:
            (self.scratch / "leftovers").write_bytes(b"\0".join(map(os.fsencode, leftovers)))
            with (self.scratch / "leftovers").open("rb") as names:
                self._chore(workspace, f"cd {TREE} && xargs -0 rm -f --", stdin=names)
        limit = self.runner.settings.seconds
        seconds, started = min(self.suite.timeout or limit, limit), time.time()
        ending = workspace.run(self._command(self.suite.command, seconds), self.demand)
        run = self._facts(ending, seconds)
        if ending.stopped:
            return run
        read = read_reports(workspace.root, self.suite, started)
        if read.report == "missing" and leftovers:
            return replace(run, report="stale", report_detail=printable(leftovers[0]))
        return replace(run, cases=read.cases, report=read.report, report_detail=read.report_detail)

    def _unpack(self, workspace: Workspace, archives: Sequence[BinaryIO]) -> None:
        for archive in archives:
            os.lseek(archive.fileno(), 0, os.SEEK_SET)
            self._chore(workspace, "tar -xof -", stdin=archive)

    def _chore(
        self, workspace: Workspace, script: str, stdin: BinaryIO | None = None, stdout: BinaryIO | None = None
    ) -> None:
        """prgate's own work on a suite's files is done inside the workspace too, where a link leads nowhere."""
        ending = workspace.run(Command(script, self.runner.settings.seconds, stdin=stdin, stdout=stdout), self.demand)
        if ending.exit_code != 0:
            run = self._facts(ending)
            error = f"The suite's files could not be put in place: `{script}` failed. See the log."
            raise _CutShortError(run if ending.stopped else replace(run, error=error))

    @property
    def _directory(self) -> str:
        return f"{TREE}/{self.suite.directory}"

    def _command(self, script: str, seconds: int) -> Command:
        # As in a workflow's step, a script of several lines ends at the first that fails.
        strict = f"set -e\n{script}" if "\n" in script else script
        return Command(strict, seconds, self._directory, self.suite.env)

    def _facts(self, ending: Ending, seconds: int | None = None) -> SuiteRun:
        settings = self.runner.settings
        detail = settings.describe(ending.stopped, seconds or settings.seconds) if ending.stopped else ""
        log = ending.output.decode(errors="replace")
        return SuiteRun(ending.exit_code, log=log, report="missing", stopped=ending.stopped, stopped_detail=detail)
