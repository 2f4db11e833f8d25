"""The comments that prgate writes. Each leaves room for a hidden marker."""

from collections.abc import Sequence

from bot.commands.command import Command
from bot.report.markdown import render
from bot.report.review import Review
from rules.verdict import Finding

SHORT_ITEMS = 25


def summary_comment(review: Review) -> str:
    """The one comment that is edited in place."""
    return render("summary.md.j2", review=review)


def rejection_comment(review: Review) -> str:
    """A new comment, since agents wake only on those: for the current gate's rejection, or for being blocked."""
    return render("rejection.md.j2", most=SHORT_ITEMS, review=review)


def secret_comment(review: Review) -> str:
    return render("secret.md.j2", most=SHORT_ITEMS, review=review)


def issue_comment(findings: Sequence[Finding], rules_in_force: Sequence[str]) -> str:
    """With no findings, it says that all is well now."""
    return render("issue.md.j2", findings=findings, rules_in_force=rules_in_force)


def help_reply(commands: Sequence[Command]) -> str:
    return render("help.md.j2", commands=commands)


def status_reply(review: Review) -> str:
    return render("status.md.j2", most=SHORT_ITEMS, review=review)


def refusal_reply(reason: str) -> str:
    return render("refusal.md.j2", reason=reason)
