"""Makes a run's texts fit to store: secrets are masked first, and only then is anything cut."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rules.qa.run import CaseResult, SuiteRun
from rules.verdict import Mask

LOG_CHARACTERS = 8000
MESSAGE_CHARACTERS = 2000
_MESSAGES = 100
_MASKED_CHARACTERS = 32 * 1024
"""How much of a message is masked: so much more than is kept that no secret reaches from the one end to the other."""
_TERMINAL_CODES = re.compile(r"(?:\x1b|#x1B)\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")


def fit_to_store(run: SuiteRun, mask: Mask) -> SuiteRun:
    texts = [text for case in run.cases for text in (case.name, case.classname, case.file or "")]
    names = _masked_names(texts, mask)
    with_message = set(map(id, run.failed[:_MESSAGES]))

    def stored(case: CaseResult) -> CaseResult:
        message = mask(_plain(case.message[:_MASKED_CHARACTERS])) if id(case) in with_message else ""
        file = names[case.file] if case.file else None
        return CaseResult(names[case.name], names[case.classname], file, case.result, message[:MESSAGE_CHARACTERS])

    cases, flaky = tuple(map(stored, run.cases)), set(run.flaky)
    return replace(
        run,
        cases=cases,
        flaky=tuple(
            dict.fromkeys(new.full_name for old, new in zip(run.cases, cases, strict=True) if old.full_name in flaky)
        ),
        log=mask(_plain(run.log)).strip()[-LOG_CHARACTERS:],
        report_detail=run.report_detail and mask(run.report_detail),
        error=run.error and mask(run.error),
    )


def _plain(text: str) -> str:
    """A colour code in the middle of a secret would hide it from the mask."""
    return _TERMINAL_CODES.sub("", text)


def _masked_names(texts: Sequence[str], mask: Mask) -> dict[str, str]:
    """All in one call, since a suite has tens of thousands, and in halves only where that finds a secret."""
    unique = list(dict.fromkeys(texts))
    joined = "\n".join(unique)
    if mask(joined) == joined:
        return {text: text for text in unique}
    if len(unique) == 1:
        return {joined: mask(joined)}
    half = len(unique) // 2
    return _masked_names(unique[:half], mask) | _masked_names(unique[half:], mask)
