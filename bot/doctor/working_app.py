"""The App that the checks of GitHub are given."""

from dataclasses import dataclass
from pathlib import Path

from bot.credentials import Credentials, credentials_file, load_credentials
from bot.doctor.diagnosis import Diagnosis, Level
from bot.github.app import GitHubApp
from bot.github.errors import GitHubError
from bot.settings import Settings


@dataclass(frozen=True)
class WorkingApp:
    credentials: Credentials
    key_file: Path
    github: GitHubApp


def working_app(settings: Settings) -> WorkingApp | Diagnosis:
    """The App, once GitHub has taken its key, or the fault that stands in the way."""
    source = settings.private_key_file or credentials_file(settings)
    try:
        keys = load_credentials(settings)
        if keys is None:
            cure = "Run `prgate serve` and open its link, or set PRGATE_APP_ID and PRGATE_PRIVATE_KEY_FILE."
            return Diagnosis(Level.FAULT, f"There are none in the settings, nor in {source}.", cure)
        github = GitHubApp(keys.app_id, keys.private_key, settings.api_url, settings.github_api_version)
        github.identity()
    except OSError as error:
        cure = "Run doctor as the user that runs prgate, and let that user read the file."
        return Diagnosis(Level.FAULT, f"{source} cannot be read: {error.strerror}.", cure)
    except ValueError:  # not quoted, since it may quote the key
        cure = "Restore it from a backup, or generate a private key in the App's settings on GitHub."
        return Diagnosis(Level.FAULT, f"{source} holds no RSA private key that can be used.", cure)
    except GitHubError as error:
        cure = "Check that the App's id and key belong together, and that this machine's clock is right."
        return github_fault(error) if error.transient else Diagnosis(Level.FAULT, str(error), cure)
    return WorkingApp(keys, source, github)


def github_fault(error: GitHubError) -> Diagnosis:
    cure = "Check PRGATE_GITHUB_URL, PRGATE_GITHUB_API_URL and the network, then run doctor again."
    return Diagnosis(Level.FAULT, str(error), cure)
