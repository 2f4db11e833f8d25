"""Makes a pull request's comments and labels match the store."""

from sqlmodel import col, update

from bot.jobs.kinds import PublishComments
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.jobs.reviews import review_of
from bot.jobs.thread import Thread
from bot.report.comments import rejection_comment, secret_comment, summary_comment
from bot.report.review import Review, State, overall_state
from bot.resources import Resources
from bot.store.ledger import Ledger
from bot.store.tables import PullRow
from rules.events import Unblocked
from rules.sequence import Action
from rules.verdict import Gate, Severity, digest


def publish_comments(resources: Resources, job: PublishComments, _: Ticket) -> None:
    with resources.database.read() as session:
        ledger = Ledger.find(session, job.place.repository_id, job.number)
    if ledger is None or ledger.pull.comments_revision == ledger.pull.revision:
        return
    pull, hosted = ledger.pull, Hosted.at(resources, job.place)
    thread, review = Thread(hosted, job.number), review_of(ledger, hosted.place.name, resources)
    if pull.state == "open" and not review.observe:
        _comment(thread, review, ledger)
        _label(thread, review, pull)
    else:
        thread.label("status", None)
        thread.label("agent", None)
    with resources.database.write() as session:
        session.exec(update(PullRow).where(col(PullRow.id) == pull.id).values(comments_revision=pull.revision))


def _is_running(review: Review) -> bool:
    """The checks show progress. Comments and the status label wait for a result, which spares GitHub's limits."""
    return overall_state(review.standing, review.waiting) is State.RUNNING


def _comment(thread: Thread, review: Review, ledger: Ledger) -> None:
    standing = review.standing
    if not _is_running(review) or standing.early_secrets:
        thread.keep("summary", summary_comment(review))
    _announce_secrets(thread, review, ledger)
    if standing.next_action is Action.BLOCKED:
        unblocks = sum(isinstance(event, Unblocked) for event in ledger.events)
        thread.say_once(f"blocked:{unblocks}", rejection_comment(review))
    elif standing.current and standing.next_action is Action.CORRECT:
        # A draft's rejection woke no agent, so it is said again, with the mention, once the draft is ready.
        waking = ":mention" if review.mention and not review.draft else ""
        thread.say_once(f"rejection:{standing.current.gate}:{review.head}{waking}", rejection_comment(review))


def _announce_secrets(thread: Thread, review: Review, ledger: Ledger) -> None:
    """Each secret is announced once, and not again when it has left its file for the branch's history."""
    told = {(row.token, row.content) for name, row in thread.posts.rows.items() if name.startswith("secret:")}
    told |= {(f.id, f.path or "") for each in ledger.verdicts(Gate.SECOPS) for f in each.findings if "secret" in f.rule}
    ids, paths = {each for each, _ in told}, {path for _, path in told}
    fresh = [
        finding
        for finding in review.standing.early_secrets
        if finding.id not in ids and (finding.severity is Severity.BLOCK or (finding.path or "") not in paths)
    ]
    if not fresh:
        return
    thread.say_once(f"secrets:{digest(sorted(finding.id for finding in fresh))[:16]}", secret_comment(review))
    rows = [thread.posts[f"secret:{finding.id}"] for finding in fresh]
    for row, finding in zip(rows, fresh, strict=True):
        row.token, row.content = finding.id, finding.path or ""
    thread.posts.save(*rows)


def _label(thread: Thread, review: Review, pull: PullRow) -> None:
    if not _is_running(review):
        thread.label("status", f"prgate:{review.standing.status}")
    agent = pull.terms.agent
    wakes = agent and review.standing.next_action is Action.CORRECT and not review.draft
    thread.label("agent", agent.label if agent and wakes else None, occasion=f"{review.standing.status}:{review.head}")
