"""An issue changed: its pull requests are judged again and, where the policy asks, so is its own format."""

from bot.github.errors import NotFoundError
from bot.jobs.kinds import Judge, JudgeIssue
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.jobs.thread import Thread
from bot.logs import log
from bot.report.comments import issue_comment
from bot.resources import Resources
from bot.store.ledger import open_pulls
from rules.format.gate import issue_findings, rules_in_force
from rules.policy.load import InvalidPolicyError, find_policy
from rules.verdict import Severity, masked


def judge_issue(resources: Resources, job: JudgeIssue, ticket: Ticket) -> None:
    with resources.database.read() as session:
        linked = [pull for pull in open_pulls(session, job.place.repository_id) if job.number in pull.terms.issues]
    if linked and not ticket.attempt:
        resources.queue.put(*(Ticket(Judge(job.place, pull.number), delivery=ticket.delivery) for pull in linked))
    hosted = Hosted.at(resources, job.place)
    try:
        policy = find_policy(hosted.client.file) or hosted.owner_policy()
        if not (policy.format.enabled and policy.format.issues.check and policy.mode == "enforce"):
            return
        issue = hosted.client.issue(job.number)
    except (InvalidPolicyError, NotFoundError) as error:
        log.warning("issue not checked", error=str(error))
        return
    if issue.is_pull or issue.state != "open":
        return
    findings = masked(issue_findings(issue.title, issue.body, issue.user.login, policy), resources.secops.mask)
    is_wrong = any(finding.severity is Severity.BLOCK for finding in findings)
    thread = Thread(hosted, job.number)
    if is_wrong or thread.has("format"):
        thread.keep("format", issue_comment(findings if is_wrong else (), rules_in_force("issue", policy)))
    thread.label("format", policy.format.issues.label if is_wrong else None)
