"""The `status` and `wait` tools: the App's verdict on the caller's pushed head, read from its check run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic, sleep

from bot.cli.exit_status import ExitStatus
from bot.github.errors import GitHubError, RateLimitedError
from bot.github.models import CheckRun, Pull
from bot.report.checks import OBSERVED_CHECK, REQUIRED_CHECK
from bot.report.posted import PostedResult, posted_json, read_result
from bot.report.review import State, overall_state, seen
from bot.report.terminal import standing_text
from bot.report.text import printable
from bot.tools.answer import Answer, answering
from bot.tools.branch import Branch
from bot.tools.checkout import Checkout
from rules.wording import counted

FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 15.0


@dataclass(frozen=True)
class _Reading:
    answer: Answer
    pending: bool = False
    """Whether it may change with nobody's help."""


@answering
def status(folder: Path) -> Answer:
    return _read(Branch(Checkout.around(folder))).answer


@answering
def wait(folder: Path, timeout: float) -> Answer:
    branch = Branch(Checkout.around(folder))
    deadline, pause = monotonic() + timeout, FIRST_PAUSE_SECONDS
    while True:
        delay = pause
        try:
            reading = _read(branch)
        except GitHubError as error:
            if not error.transient:
                raise
            reading = _no_verdict(branch, "wait", f"GitHub could not be asked. {error}")
            delay = error.retry_after if isinstance(error, RateLimitedError) else pause
        if not reading.pending:
            return reading.answer
        if (left := deadline - monotonic()) <= 0:
            text = f"{reading.answer.text}\nThere is no verdict after {timeout:g} s. Wait again to go on."
            return replace(reading.answer, text=text, details={**reading.answer.details, "timed_out": True})
        sleep(min(delay, left))
        pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)


def _read(branch: Branch) -> _Reading:
    head = branch.head[:7]
    if unpushed := branch.unpushed():
        return _no_verdict(branch, "push", f"There is no verdict on {head}. {unpushed.message} {unpushed.fix}")
    if not (pulls := branch.open_pulls()):
        text = f"`{branch.name}` has no open pull request, and prgate judges only those. Run `prgate create-pr`."
        return _no_verdict(branch, "create_pr", text)
    runs = [run for run in branch.client.check_runs(branch.head) if run.head_sha == branch.head]
    named = [run for run in runs if run.name == REQUIRED_CHECK] or [run for run in runs if run.name == OBSERVED_CHECK]
    if not named:
        text = f"prgate has not answered for {head} yet. If that lasts, see that its App is installed and running."
        return _no_verdict(branch, "wait", text)
    # Any App or workflow can post a check of this name, so the least favourable result is the one believed.
    results = [(run, posted) for run in named if (posted := _result_of(run))]
    if not results:
        text = f"The `{named[0].name}` check on {head} holds no result for that commit: see {named[0].html_url}."
        return _no_verdict(branch, "ask", text)
    run, posted = min(results, key=lambda each: list(State).index(overall_state(each[1].standing, each[1].waiting)))
    if _is_stale(posted, pulls):
        return _no_verdict(branch, "wait", "prgate has not answered since the pull request was edited.")
    return _verdict(run, posted, pulls)


def _result_of(run: CheckRun) -> PostedResult | None:
    posted = read_result(run.output.text)
    agrees = posted and posted.head == run.head_sha and posted.standing.green == (run.conclusion == "success")
    return posted if agrees else None


def _is_stale(posted: PostedResult, pulls: Sequence[Pull]) -> bool:
    return any(posted.seen not in (None, seen(pull)) for pull in pulls if pull.number == posted.pull_request)


def _verdict(run: CheckRun, posted: PostedResult, pulls: Sequence[Pull]) -> _Reading:
    standing = posted.standing
    notes = [posted.waiting.reason] if posted.waiting else []
    if posted.omitted_findings:
        notes.append(
            f"The check had no room for {counted(posted.omitted_findings, 'more finding')}: run `prgate check`."
        )
    if all(pull.number != posted.pull_request for pull in pulls):
        notes.append(f"This is the result of #{posted.pull_request}, which shares the commit and so its check.")
    if run.name == OBSERVED_CHECK:
        notes.append("prgate only observes this repository, so the result blocks nothing.")
    text = "\n".join([standing_text(standing), *map(printable, notes), printable(pulls[0].html_url)])
    exit_status = ExitStatus.of(standing.next_action, signoff_open=bool(standing.open_signoffs))
    state = overall_state(standing, posted.waiting)
    is_retried = any(gate.verdict and gate.verdict.retry for gate in standing.gates)
    pending = state is State.RUNNING or (state is State.ERROR and is_retried)
    return _Reading(Answer(text, exit_status, {**posted_json(posted), "url": pulls[0].html_url}), pending)


def _no_verdict(branch: Branch, next_action: str, text: str) -> _Reading:
    details = {"status": None, "next_action": next_action, "green": False, "verdicts": (), "head": branch.head}
    return _Reading(Answer(printable(text), ExitStatus.COULD_NOT_JUDGE, details), pending=next_action == "wait")
