"""What one server process works with, built once and passed to the jobs and the pages."""

import threading
from dataclasses import dataclass, field

from alembic.util import CommandError
from sqlalchemy.exc import SQLAlchemyError

from bot.credentials import Credentials, load_credentials, public_url
from bot.gates.secops.gate import SecopsGate
from bot.github.app import GitHubApp
from bot.jobs.queue import JobQueue
from bot.rush import Rush
from bot.settings import Settings
from bot.store.database import Database, database_url
from bot.store.memos import Memos
from scanners.matching.model import Matcher
from scanners.suite.runner import Runner
from scanners.suite.sandbox import Sandbox
from scanners.suite.unconfined import Unconfined


class StartError(Exception):
    """The server cannot start, for a reason that the operator can cure."""


class NotSetUpError(Exception):
    pass


@dataclass
class Resources:
    settings: Settings
    database: Database
    queue: JobQueue
    memos: Memos
    secops: SecopsGate
    matcher: Matcher | None
    runner: Runner
    rush: Rush = field(default_factory=Rush)
    stopping: threading.Event = field(default_factory=threading.Event)
    cut_off: threading.Event = field(default_factory=threading.Event)
    """Set when a write to the database fails, until the worker has made up for it."""
    _credentials: Credentials | None = field(default=None, init=False)
    _github: GitHubApp | None = field(default=None, init=False)

    @classmethod
    def open(cls, settings: Settings) -> "Resources":
        """Creates the data folder, and brings the database up to date."""
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = Database(database_url(settings))
            database.migrate()
        except OSError as error:
            raise StartError(f"PRGATE_DATA_DIR cannot be used: {error}") from None
        except SQLAlchemyError as error:
            raise StartError(f"The database cannot be opened: {getattr(error, 'orig', error)}") from None
        except CommandError as error:
            raise StartError(f"A newer release has written this database. Upgrade prgate. ({error})") from None
        queue = JobQueue(database, settings.lanes)
        queue.migrate()
        memos = Memos(database)
        secops = SecopsGate(
            key=memos.secret("finding ids"),
            cache_folder=settings.data_dir / "scanners",
            semgrep_rules=settings.semgrep_rules,
            external=settings.external_scanners,
        )
        key = settings.model_key.get_secret_value() if settings.model_key else None
        matcher = Matcher(settings.model, memos, base_url=settings.model_url, api_key=key) if settings.model else None
        runner = Unconfined() if settings.demo_without_sandbox else Sandbox(settings.sandbox)
        return cls(settings, database, queue, memos, secops, matcher, runner)

    @property
    def credentials(self) -> Credentials | None:
        """None until the set-up page has run, which may be while this process lives."""
        self._credentials = self._credentials or load_credentials(self.settings)
        return self._credentials

    @property
    def public_url(self) -> str | None:
        return public_url(self.settings, self.credentials)

    @property
    def github(self) -> GitHubApp:
        if self._github is None:
            keys, settings = self.credentials, self.settings
            if keys is None:
                raise NotSetUpError("The GitHub App is not set up. Start `prgate serve` and open the link it prints.")
            self._github = GitHubApp(keys.app_id, keys.private_key, settings.api_url, settings.github_api_version)
        return self._github
