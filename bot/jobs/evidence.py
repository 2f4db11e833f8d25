"""How the server comes by a suite's results: from the store, the `suite` job or GitHub Actions."""

import time
from dataclasses import dataclass, field, replace

from bot.gates.actions import gather_from_actions
from bot.gates.suites import Evidence, gather, result_key
from bot.github.models import WorkflowRun
from bot.jobs.kinds import JOB, Judge, JudgeGroup, RunSuite
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.store import suites
from bot.store.tables import SuiteRow
from rules.qa.policy import QaPolicy
from rules.qa.run import SuiteRun
from rules.qa.suite_policy import Suite
from rules.verdict import Mask, Verdict, Waiting
from scanners.git.change import Change

_FORK = "This comes from a fork. Its tests run once a maintainer has read it and written `/gate ok-to-test`."
_OTHER_BASE = (
    "The workflow may have tested this commit against another base branch. "
    "Push a commit, or close and reopen the pull request, so that it runs afresh."
)


def waiter_of(job: Judge | JudgeGroup) -> str:
    return f"{job.place.repository_id}/{job.number if isinstance(job, Judge) else job.head}"


@dataclass
class ServerEvidence:
    hosted: Hosted
    change: Change
    qa: QaPolicy
    job: Judge | JudgeGroup
    """Run again when there is news."""
    workflow: WorkflowRun | None
    began: float = 0
    may_run: bool = True
    tested_another_base: bool = False
    recheck: int = 0
    asked: set[str] = field(default_factory=set)

    def __call__(self, mask: Mask) -> Evidence | Waiting | Verdict:
        if self.qa.source == "actions":
            return self._from_actions(mask)
        evidence = gather(self.change, self.qa, self._result)
        return Waiting(_FORK, needs_person=True) if isinstance(evidence, Waiting) and not self.may_run else evidence

    def _result(self, suite: Suite, commit: str) -> SuiteRun | None:
        if not self.may_run:
            return None
        resources, place, change = self.hosted.resources, self.hosted.place, self.change
        key = f"{place.repository_id}/{result_key(change.repository, commit, suite)}"
        self.asked.add(key)
        wanted = SuiteRow(
            key=key,
            settings=suite.model_dump_json(),
            commit=commit,
            base=change.base,
            head=change.head,
            used_at=time.time(),
        )
        with resources.database.write() as session:
            wake = JOB.dump_json(replace(self.job, woken=True)).decode()
            run = suites.ask(session, wanted, waiter_of(self.job), wake, since=self.recheck, woken=self.job.woken)
            if run is None:
                resources.queue.add(session, Ticket(RunSuite(place, key)))
        return run

    def _from_actions(self, mask: Mask) -> Evidence | Waiting | Verdict:
        if self.tested_another_base:
            return Waiting(_OTHER_BASE, needs_person=True)
        waited = time.time() - self.began
        answer = gather_from_actions(
            self.hosted.client, self.change, self.qa, self.workflow, waited_seconds=waited, mask=mask
        )
        if isinstance(answer, Waiting):
            # No event names this commit when a workflow never comes, or when it is the base's run that is awaited.
            deadline = self.began + self.qa.wait_minutes * 60 + 1
            awaits_base = self.workflow is not None and self.workflow.conclusion is not None and not answer.needs_person
            due = min(deadline, (time.time() // 60 + 1) * 60) if awaits_base else deadline
            once = f"timer:{waiter_of(self.job)}:{due}"
            self.hosted.resources.queue.put(Ticket(self.job), delay=max(due - time.time(), 1), once=once)
        return answer
