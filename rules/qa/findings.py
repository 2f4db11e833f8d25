"""What the QA rules share in wording their findings."""

from collections.abc import Iterable, Sequence

from rules.qa.business_rule import BusinessRule
from rules.verdict import Finding, Severity, finding_id

MAX_LISTED = 20


def finding(
    name: str,
    severity: Severity,
    message: str,
    fix: str,
    *,
    accepted: Iterable[str],
    path: str | None = None,
    line: int | None = None,
    excerpt: str | None = None,
    suggestion: str | None = None,
) -> Finding:
    """`accepted` is all that a waiver would accept, in any order."""
    rule = f"qa/{name}"
    return Finding(
        finding_id(rule, path, *sorted(accepted)), rule, severity, message, fix, path, line, excerpt, suggestion
    )


def about_rule(rule: BusinessRule, name: str, severity: Severity, seen: str, fix: str) -> Finding:
    return finding(
        name, severity, f"`{rule.id}` {seen}.", fix,
        accepted=[rule.statement], path=rule.path, line=rule.line, excerpt=rule.text or None,
    )  # fmt: skip


def listed(lines: Sequence[str]) -> str:
    rest = [f"… and {len(lines) - MAX_LISTED:,} more"] if len(lines) > MAX_LISTED else []
    return "\n".join([*lines[:MAX_LISTED], *rest])


def named(names: Sequence[str]) -> str:
    """The first few, for a sentence."""
    return ", ".join(f"`{name}`" for name in names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
