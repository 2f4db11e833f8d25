"""A suite's run on the user's own machine."""

import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from rules.qa.run import SuiteRun
from rules.qa.suite_policy import Suite
from rules.verdict import Mask, digest
from scanners.git.repository import Repository
from scanners.suite.checkout import Checkout
from scanners.suite.folders import kept_path, prune, read_kept
from scanners.suite.run import run_suite
from scanners.suite.unconfined import Unconfined

_STORED = TypeAdapter(SuiteRun)
_CACHE_MB = 4096


def run_locally(repository: Repository, commit: str, suite: Suite, *, key: str, folder: Path, mask: Mask) -> SuiteRun:
    """Only a clean run is kept: on the user's machine a failure may be cured by something that is in no commit."""
    checkout = Checkout.of(repository)
    scope = str(checkout.root if checkout else repository.path.resolve())
    kept = kept_path(folder, f"{digest(scope, key, Unconfined().fingerprint, checkout and checkout.fingerprint)}.json")
    if stored := _stored(kept):
        return stored

    mask = _warmed(mask)

    def attempt(suite: Suite, checkout: Checkout | None) -> SuiteRun:
        runner = Unconfined(checkout)
        run = run_suite(
            repository, commit, suite, runner, folder=folder, scope=scope, mask=mask, still_needed=lambda: True
        )
        assert run is not None
        return run

    if not (suite.setup and checkout and checkout.dependencies):
        run = attempt(suite, checkout)
    else:
        # The set-up must never run over borrowed folders, and may need a network that is not there.
        alone = replace(checkout, dependencies=())
        if checkout.holds_built_copy:
            run = attempt(suite, alone)
        else:
            borrowing = suite.model_copy(update={"setup": "", "setup_inputs": ()})
            run = replace(attempt(borrowing, checkout), setup_skipped=True)
            if not (run.clean or run.stopped) and not (installed := attempt(suite, alone)).setup_failed:
                run = installed
    if run.clean:
        written = kept.with_suffix(f".{uuid.uuid4().hex}")
        written.write_bytes(_STORED.dump_json(run))
        written.replace(kept)
    prune(folder, cache_mb=_CACHE_MB)
    return run


def _warmed(mask: Mask) -> Mask:
    """The mask's first use loads its rules and scans the change, which can happen while the tests run."""
    pool = ThreadPoolExecutor(1)
    ready = pool.submit(mask, "tests")
    pool.shutdown(wait=False)

    def warm_mask(text: str) -> str:
        ready.result()
        return mask(text)

    return warm_mask


def _stored(path: Path) -> SuiteRun | None:
    if (descriptor := read_kept(path)) is None:
        return None
    with os.fdopen(descriptor, "rb") as file:
        try:
            return _STORED.validate_json(file.read())
        except ValidationError:
            return None
