"""The overview's figures, from a recent window only."""

import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from bot.store.tables import PullRow, TallyRow
from rules.verdict import Gate, Outcome

WINDOW_DAYS = 30
MOST_VERDICTS = 5000
_MOST_RULES = 8


@dataclass(frozen=True)
class GateFigures:
    gate: Gate
    verdicts: int
    rejections: int
    corrections: int
    """The rejections that cost the author a correction."""
    errors: int
    median_seconds: float | None
    p90_seconds: float | None


@dataclass(frozen=True)
class RuleCount:
    rule: str
    verdicts: int


@dataclass(frozen=True)
class Overview:
    window_days: int
    pulls: int
    """Those first seen in the window whose first attempt has ended."""
    passed_first_time: int
    verdicts: int
    """How many the figures below rest on: the window's newest, up to MOST_VERDICTS."""
    truncated: bool
    gates: tuple[GateFigures, ...]
    frequent_findings: tuple[RuleCount, ...]


def overview_of(session: Session, repository_ids: Collection[int], now: float) -> Overview:
    since = now - WINDOW_DAYS * 86400
    recent = select(PullRow.first_pass, func.count()).where(
        col(PullRow.repository_id).in_(repository_ids), PullRow.created_at >= since
    )
    attempts = dict(session.exec(recent.group_by(col(PullRow.first_pass))).all())
    newest = select(TallyRow).where(col(TallyRow.repository_id).in_(repository_ids), TallyRow.at >= since)
    tallies = session.exec(newest.order_by(col(TallyRow.at).desc()).limit(MOST_VERDICTS)).all()
    rules = Counter(rule for tally in tallies for rule in tally.rules)
    return Overview(
        window_days=WINDOW_DAYS,
        pulls=attempts.get(True, 0) + attempts.get(False, 0),
        passed_first_time=attempts.get(True, 0),
        verdicts=len(tallies),
        truncated=len(tallies) == MOST_VERDICTS,
        gates=tuple(_figures(gate, [each for each in tallies if each.gate == gate]) for gate in Gate),
        frequent_findings=tuple(RuleCount(*each) for each in rules.most_common(_MOST_RULES)),
    )


def _figures(gate: Gate, tallies: Sequence[TallyRow]) -> GateFigures:
    seconds = sorted(each.seconds for each in tallies if each.outcome != Outcome.ERROR)
    return GateFigures(
        gate,
        verdicts=len(tallies),
        rejections=sum(each.outcome == Outcome.CHANGES_REQUESTED for each in tallies),
        corrections=sum(each.counted for each in tallies),
        errors=len(tallies) - len(seconds),
        median_seconds=statistics.median(seconds) if seconds else None,
        p90_seconds=seconds[(len(seconds) * 9 - 1) // 10] if seconds else None,
    )
