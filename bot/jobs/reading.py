"""Reads all that the gates need of a live pull request, and digests it into their inputs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, replace

from bot.gates.actions import find_run
from bot.gates.policy import base_policy
from bot.github.errors import NotFoundError
from bot.github.models import Pull, WorkflowRun
from bot.jobs.again import TooEarlyError
from bot.jobs.repositories import Hosted
from bot.report.review import seen
from bot.store.tables import Terms, WorkflowMark
from rules.change import Description, LinkedIssue
from rules.format.commits import squashed_commit
from rules.format.gate import commit_findings
from rules.markdown import linked_issues
from rules.policy.load import InvalidPolicyError
from rules.policy.model import Policy
from rules.qa.criteria import acceptance_criteria
from rules.sequence import Inputs
from rules.verdict import Gate, digest
from scanners.git.change import Change

MAX_LINKED_ISSUES = 50


@dataclass(frozen=True)
class Reading:
    terms: Terms
    change: Change
    description: Description
    policy: Policy
    issues: tuple[LinkedIssue, ...] = ()
    workflow: WorkflowRun | None = None
    tested_another_base: bool = False
    fault: str | None = None
    """Why no gate can judge, which only an edit can cure."""


def unread_terms(live: Pull, earlier: Terms | None) -> Terms:
    """For a pull request that changed and could not be read: no earlier verdict fits these."""
    inputs = Inputs(live.head.sha, dict.fromkeys(Gate, digest("unread", seen(live))), draft=live.draft)
    terms = Terms(inputs, seen(live))
    return replace(terms, observe=earlier.observe, workflow=earlier.workflow) if earlier else terms


def read(hosted: Hosted, live: Pull, earlier: Terms | None) -> Reading:
    base, head = hosted.fetch(f"refs/heads/{live.base.ref}", f"refs/pull/{live.number}/head")
    if head != live.head.sha:
        raise TooEarlyError(f"GitHub's API has the head at {live.head.sha[:7]}, and git has it at {head[:7]}")
    change = Change.between(hosted.mirror.repository, base, head)
    fault = None
    try:
        policy = base_policy(change, hosted.owner_policy)
    except InvalidPolicyError as error:
        policy = Policy()
        fault = f"The policy is invalid. A pull request that repairs it can pass, with a sign-off.\n{error}"
    numbers = linked_issues(live.body, hosted.place.name) if policy.qa.enabled else ()
    if len(numbers) > MAX_LINKED_ISSUES:
        fault, numbers = f"The body links {len(numbers)} issues, and prgate reads {MAX_LINKED_ISSUES} at most.", ()
    issues = tuple(_issues(hosted, numbers))
    uses_actions = policy.qa.enabled and policy.qa.source == "actions"
    workflow = find_run(hosted.client, head, policy.qa) if uses_actions else None
    mark = (earlier.workflow if earlier else WorkflowMark()).moved(live.base.ref, workflow.id if workflow else 0)
    tested_another_base = workflow is not None and _tested_another_base(workflow, mark)
    description = Description(live.title, live.body, live.user.login, live.number, hosted.place.name)
    description = replace(description, squash_uses_title=_squash_uses_title(hosted, live, change, description, policy))

    shared = (head, live.base.ref, change.merge_base, policy.digest, fault)
    criteria = [(each.id, each.text) for issue in issues for each in acceptance_criteria(issue)]
    digests = {
        Gate.FORMAT: digest(shared, astuple(description)),
        Gate.QA: digest(
            shared, criteria, tested_another_base, workflow and (workflow.id, workflow.attempt, workflow.conclusion)
        ),
        Gate.SECOPS: digest(shared, live.title, live.body),
    }
    terms = Terms(
        Inputs(head, digests, policy.corrections_allowed(live.user.login), live.draft),
        seen(live),
        policy="" if fault else policy.digest,
        merge_base=change.merge_base,
        workflow=mark,
        issues=numbers,
        agent=policy.agent(live.user.login),
        observe=policy.mode == "observe",
        uses_actions=uses_actions,
    )
    return Reading(terms, change, description, policy, issues, workflow, tested_another_base, fault)


def _tested_another_base(run: WorkflowRun, mark: WorkflowMark) -> bool:
    """Where pull requests into several bases share the head, GitHub does not say which one a run is for."""
    bases = {pull.base_ref for pull in run.pull_requests}
    return run.event == "pull_request" and (run.id <= mark.void or len(bases) > 1)


def _squash_uses_title(hosted: Hosted, live: Pull, change: Change, description: Description, policy: Policy) -> bool:
    """GitHub is asked only where its answer could turn a rejection, since it seldom shows an App this setting."""
    setting = live.base.repo.squash_merge_commit_title
    if setting is None and policy.format.commits == "squash":
        lone = squashed_commit(change.commits, description)
        if lone and commit_findings([lone], description, policy):
            setting = hosted.client.details().squash_merge_commit_title
    return setting == "PR_TITLE"


def _issues(hosted: Hosted, numbers: tuple[int, ...]) -> Iterator[LinkedIssue]:
    for number in numbers:
        with suppress(NotFoundError):
            if not (issue := hosted.client.issue(number)).is_pull:
                yield LinkedIssue(number, issue.body)
