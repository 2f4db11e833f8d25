"""The `suite` job: runs the tests on one tree, keeps the facts, and wakes those that wait."""

from sqlalchemy.exc import SQLAlchemyError

from bot.jobs.kinds import JOB, RunSuite
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.resources import Resources
from bot.store import suites
from bot.store.tables import SuiteRow
from rules.change import Description
from rules.policy.model import Policy
from rules.qa.run import SuiteRun
from rules.qa.suite_policy import Suite
from scanners.git.change import Change
from scanners.git.repository import GitError
from scanners.suite.run import run_suite as run_in_folder

_QUIET_ATTEMPTS = 5


def run_suite(resources: Resources, job: RunSuite, ticket: Ticket) -> None:
    with resources.database.read() as session:
        asked = session.get(SuiteRow, job.key)
        if asked is None or not suites.is_needed(session, asked):
            return
    hosted = Hosted.at(resources, job.place)
    try:
        run = _run(hosted, asked)
    except (GitError, OSError) as error:
        if isinstance(error, GitError):
            hosted.mirror.mend()
        if ticket.attempt < _QUIET_ATTEMPTS:
            raise
        run = SuiteRun(error=resources.secops.mask(f"The suite could not be started: {error}"), retry=True)
    with resources.database.write() as session:
        if run is not None:
            for waiting in suites.keep(session, asked, run):
                resources.queue.add(session, Ticket(JOB.validate_json(waiting), delivery=ticket.delivery))
        elif resources.stopping.is_set():
            resources.queue.add(session, ticket)


def _run(hosted: Hosted, asked: SuiteRow) -> SuiteRun | None:
    resources = hosted.resources

    def still_needed() -> bool:
        try:
            with resources.database.read() as session:
                return suites.is_needed(session, asked) and not resources.stopping.is_set()
        except SQLAlchemyError:
            return not resources.stopping.is_set()  # an outage is no reason to throw a run away

    hosted.ensure(asked.base, asked.head, asked.commit)
    change = Change.between(hosted.mirror.repository, asked.base, asked.head)
    return run_in_folder(
        change.repository,
        asked.commit,
        Suite.model_validate_json(asked.settings),
        resources.runner,
        folder=resources.settings.data_dir / "suites",
        scope=str(hosted.place.repository_id),
        mask=resources.secops.mask_for(change, Description(), Policy()),  # the defaults use every scanner
        still_needed=still_needed,
        fresh=asked.fresh,
    )
