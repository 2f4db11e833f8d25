"""The App's credentials: its own JWT, and the tokens of its installations."""

import threading
import time
from datetime import datetime

import jwt
from pydantic import SecretStr

from bot.github.connection import Connection, Values
from bot.github.errors import GitHubError, InstallationGoneError, NotFoundError
from bot.github.models import Model, read
from bot.github.paths import segment

# Long enough for a slow clone that starts just before the renewal.
_RENEW_SECONDS_EARLY = 20 * 60


class AppJwt:
    def __init__(self, app_id: int | str, private_key: str) -> None:
        self._issuer = str(app_id)
        try:
            # Loading checks the key, which takes far longer than signing.
            self._key = jwt.get_algorithm_by_name("RS256").prepare_key(private_key)
            self.token()
        except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
            raise ValueError("The App's private key is not an RSA private key in PEM form") from None

    def token(self) -> str:
        now = int(time.time())  # a minute's slack at each end, for a clock that differs from GitHub's
        return jwt.encode({"iss": self._issuer, "iat": now - 60, "exp": now + 9 * 60}, self._key, "RS256")

    def discard(self, token: str) -> bool:
        return False


class _Grant(Model):
    token: SecretStr
    expires_at: datetime


class InstallationToken:
    """Minted when first needed, once however many threads ask."""

    def __init__(self, app: Connection, installation_id: int, narrowing: Values | None = None) -> None:
        self._app = app
        self._path = f"app/installations/{segment(installation_id)}/access_tokens"
        self._narrowing = narrowing
        self._lock = threading.Lock()
        self._grant: _Grant | None = None
        self._failure: GitHubError | None = None

    def token(self) -> str:
        earlier_failure = self._failure
        with self._lock:
            if not self._grant or self._grant.expires_at.timestamp() - time.time() < _RENEW_SECONDS_EARLY:
                # Those who waited for a mint share its failure, or each would sit out a timeout in turn.
                if self._failure and self._failure is not earlier_failure:
                    raise self._failure
                self._grant = self._mint()
            return self._grant.token.get_secret_value()

    def discard(self, token: str | None = None) -> bool:
        with self._lock:
            if self._grant and token in (None, self._grant.token.get_secret_value()):
                self._grant = None
        return True

    def _mint(self) -> _Grant:
        try:
            return read(_Grant, self._app.call("POST", self._path, body=self._narrowing))
        except NotFoundError as error:
            self._failure = InstallationGoneError(error.status, f"The installation is removed. {error}")
        except GitHubError as error:
            self._failure = error
        raise self._failure
