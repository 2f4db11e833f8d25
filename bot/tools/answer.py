"""What a tool answers: the same words, data and status on the command line and over MCP."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from http import HTTPStatus
from typing import Any, ParamSpec

import click

from bot.cli.exit_status import ExitStatus
from bot.github.errors import GitHubError
from bot.report.result import finding_json
from bot.report.terminal import finding_lines
from bot.report.text import one_line, printable
from rules.policy.load import InvalidPolicyError
from rules.verdict import Finding, Severity, finding_id
from rules.wording import counted
from scanners.git.repository import GitError
from scanners.secrets.error import SecretScanError

P = ParamSpec("P")

_CURES: dict[int | None, str] = {
    HTTPStatus.UNAUTHORIZED: "Renew the token in GH_TOKEN, or run `gh auth login`.",
    HTTPStatus.FORBIDDEN: "Use a token that may do this. A fine-grained one cannot read a private repository's checks.",
    HTTPStatus.NOT_FOUND: "See that the remote's address is right, and that the token may read that repository.",
}


@dataclass(frozen=True)
class Answer:
    text: str
    """It may hold a terminal's colours."""
    status: ExitStatus = ExitStatus.APPROVED
    details: Mapping[str, Any] = field(default_factory=dict)
    failed: bool = False
    """The tool did not do its job. One that reports a rejection has done it."""

    @property
    def json(self) -> dict[str, Any]:
        return {"ok": not self.failed, "message": click.unstyle(self.text), **self.details}


class CannotRunError(Exception):
    """The tool cannot work here: there is no repository, remote or token."""


def answering(tool: Callable[P, Answer]) -> Callable[P, Answer]:
    """Turns each foreseen error into an answer."""

    @wraps(tool)
    def answer(*args: P.args, **kwargs: P.kwargs) -> Answer:
        try:
            return tool(*args, **kwargs)
        except CannotRunError as error:
            return failure(str(error), ExitStatus.WRONG_USAGE)
        except InvalidPolicyError as error:
            return failure(f"The policy is invalid.\n{error}", ExitStatus.WRONG_USAGE)
        except UnicodeEncodeError:
            return failure("The text holds bytes that are not UTF-8. Give it as UTF-8.", ExitStatus.WRONG_USAGE)
        except GitHubError as error:
            is_refusal = error.status == HTTPStatus.UNPROCESSABLE_ENTITY
            cure = "" if error.transient else _CURES.get(error.status, "")
            status = ExitStatus.CHANGES_REQUESTED if is_refusal else ExitStatus.COULD_NOT_JUDGE
            return failure(f"{error}\n{cure}".rstrip(), status)
        except (GitError, SecretScanError) as error:
            return failure(str(error), ExitStatus.COULD_NOT_JUDGE)

    return answer


def failure(text: str, status: ExitStatus) -> Answer:
    return Answer(printable(text), status, failed=True)


def obstacle(name: str, message: str, fix: str, excerpt: str | None = None) -> Finding:
    """A problem that no gate's rule covers, told in the same form as those that one does."""
    rule = f"tool/{name}"
    return Finding(finding_id(rule, None, message), rule, Severity.BLOCK, message, fix, excerpt=excerpt)


def blocking(findings: Sequence[Finding]) -> bool:
    return any(finding.severity is Severity.BLOCK for finding in findings)


def refusal(outcome: str, findings: Sequence[Finding], rules: Sequence[str], examples: Sequence[str] = ()) -> Answer:
    """Enough to correct the call from this answer alone."""
    lines = [click.style(f"{outcome}: {counted(len(findings), 'problem')}.", fg="red", bold=True)]
    lines += [line for finding in findings for line in finding_lines(finding)]
    for heading, items in (("Rules in force:", rules), ("Recent commits, as examples:", examples)):
        if items:
            lines += ["", click.style(heading, bold=True), *(f"  - {one_line(item)}" for item in items)]
    details = {"findings": list(map(finding_json, findings)), "rules": list(rules), "examples": list(examples)}
    return Answer("\n".join(lines), ExitStatus.CHANGES_REQUESTED, details, failed=True)
