"""Makes a commit's check runs match the store."""

import secrets
from dataclasses import dataclass, replace
from functools import cached_property

from sqlmodel import col, select, update

from bot.github.models import ANNOTATIONS_PER_REQUEST, CheckRun, CheckRunDraft
from bot.jobs.kinds import PublishChecks
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.jobs.reviews import review_of
from bot.report.checks import CheckReport, check_runs, queue_check
from bot.report.review import worst
from bot.resources import Resources
from bot.store.ledger import Ledger
from bot.store.posts import Posts
from bot.store.tables import MergeGroupRow, PostRow, PullRow
from rules.verdict import Outcome, digest

_ENDED = "This commit is no longer the head of an open pull request or of a merge group."


def publish_checks(resources: Resources, job: PublishChecks, _: Ticket) -> None:
    hosted, repository_id = Hosted.at(resources, job.place), job.place.repository_id
    posts = Posts.of_commit(resources.database, repository_id, job.head)  # first, so that none is newer than the rest
    with resources.database.read() as session:
        query = select(PullRow).where(PullRow.repository_id == repository_id, PullRow.head == job.head)
        ledgers = [Ledger(session, pull) for pull in session.exec(query).all()]
        group = session.get(MergeGroupRow, (repository_id, job.head))
    reviews = [review_of(each, hosted.place.name, resources) for each in ledgers if each.pull.state == "open"]
    shown = worst(reviews) if reviews else None
    reports = check_runs(shown) if shown else ()
    # A pull request can have a group's commit as its head. Then both must pass.
    if group and group.active and (not shown or (shown.standing.green and not group.observe) or shown.observe):
        own = _group_check(group)
        reports = (*(each for each in reports if each.name != own.name), own)
    checks = _Checks(hosted, job.head, shown.page_url if shown else None, posts)
    # A green check goes up last, and comes down first.
    for report in reports if reports and reports[-1].conclusion == "success" else reversed(reports):
        checks.post(report)
    checks.end_all_but({report.name for report in reports})
    if behind := [each.pull for each in ledgers if each.pull.checks_revision != each.pull.revision]:
        with resources.database.write() as session:
            for pull in behind:
                newer = col(PullRow.id) == pull.id, col(PullRow.checks_revision) < pull.revision
                session.exec(update(PullRow).where(*newer).values(checks_revision=pull.revision))


def _group_check(group: MergeGroupRow) -> CheckReport:
    verdict = group.verdict
    if verdict is None:
        return queue_check(group.head, None, "Testing the group", observe=group.observe)
    outcome = verdict.outcome()
    title = {Outcome.APPROVED: "Ready to merge", Outcome.ERROR: "Could not judge"}.get(outcome, "The group fails")
    lines = (verdict.error,) if verdict.error else verdict.remarks
    if outcome is Outcome.APPROVED:
        return queue_check(group.head, "success", title, lines, observe=group.observe)
    return queue_check(group.head, "failure", title, lines, verdict.findings, observe=group.observe)


@dataclass
class _Checks:
    hosted: Hosted
    head: str
    page_url: str | None
    posts: Posts

    @cached_property
    def _on_github(self) -> dict[str, CheckRun]:
        runs = self.hosted.client.check_runs(self.head, app_id=self.hosted.resources.github.identity().id)
        return {run.external_id: run for run in runs}

    def post(self, report: CheckReport) -> None:
        # Annotations are only ever appended, so they go to a run in the state that it ends in.
        report = report if report.conclusion else replace(report, annotations=())
        row, content = self.posts[report.name], digest(repr(report), self.page_url)
        if row.settled and row.content == content:
            return
        sent = self._look(row)
        if row.remote_id is None or (row.final and (row.content != content or sent is None)):
            row.remote_id, row.token, row.final, sent = None, secrets.token_hex(12), False, None
        row.content, row.settled = content, False
        for start in _batches(sent, len(report.annotations)):
            self.posts.save(row)
            self._send(row, report, start)
        row.settled, row.final = True, report.conclusion is not None
        self.posts.save(row)

    def end_all_but(self, names: set[str]) -> None:
        for name, row in list(self.posts.rows.items()):
            if name in names or (row.settled and (row.final or row.remote_id is None)):
                continue
            self._look(row)
            if row.remote_id is not None and not row.final:
                self.post(CheckReport(name, "completed", "cancelled", "No longer judged", _ENDED))
            else:
                row.content, row.settled = "", True
                self.posts.save(row)

    def _look(self, row: PostRow) -> int | None:
        """Learns what an interrupted post did. If it completed the run, returns how many annotations arrived."""
        if row.settled:
            return None
        run = self._on_github.get(row.token)
        row.remote_id, row.final = (run.id, run.status == "completed") if run else (None, False)
        return run.output.annotations_count if run and row.final else None

    def _send(self, row: PostRow, report: CheckReport, start: int) -> None:
        client, annotations = self.hosted.client, report.annotations[start : start + ANNOTATIONS_PER_REQUEST]
        draft = CheckRunDraft(
            name=report.name,
            head_sha=self.head,
            status=report.status,
            conclusion=report.conclusion,
            title=report.title,
            summary=report.summary,
            text=report.text,
            details_url=self.page_url,
            external_id=row.token,
        )
        if row.remote_id is None:
            row.remote_id = client.create_check_run(draft, annotations).id
        else:
            client.update_check_run(row.remote_id, draft, annotations)


def _batches(sent: int | None, total: int) -> range:
    """Where each request's annotations start. A run that is not yet completed needs a request even with none."""
    return range(sent or 0, max(total, sent is None), ANNOTATIONS_PER_REQUEST)
