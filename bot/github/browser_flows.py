"""Calls made with no token: signing a person in, creating the App from a manifest, and looking as a stranger."""

from dataclasses import dataclass, field

import requests
from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session
from pydantic import SecretStr

from bot.github.errors import GitHubError
from bot.github.models import Model, RepositoryName, read
from bot.github.paths import segment

_TIMEOUT = (5, 20)


class UserToken(Model):
    access_token: SecretStr
    expires_in: int | None = None
    """None where the App's owner has switched expiry off."""


class CreatedApp(Model):
    id: int
    html_url: str
    pem: SecretStr
    client_id: str
    client_secret: SecretStr
    webhook_secret: SecretStr | None


@dataclass(frozen=True)
class OAuthFlow:
    """GitHub's web application flow, with PKCE."""

    github_url: str
    client_id: str
    client_secret: str = field(repr=False)
    callback_url: str

    def authorize_url(self, state: str, verifier: str) -> str:
        with self._session() as session:
            url, _ = session.create_authorization_url(f"{self.github_url}/login/oauth/authorize", state, verifier)
        return str(url)

    def exchange(self, code: str, verifier: str) -> UserToken:
        url = f"{self.github_url}/login/oauth/access_token"
        try:
            with self._session() as session:
                token = session.fetch_token(url, code=code, code_verifier=verifier, grant_type="authorization_code")
        except OAuthError as error:  # GitHub sends these with status 200
            raise GitHubError(400, f"GitHub refused the sign-in: {error.description or error.error}") from None
        except (requests.RequestException, ValueError) as error:
            raise GitHubError(None, f"GitHub gave no usable answer to the sign-in ({type(error).__name__}).") from None
        return read(UserToken, dict(token))

    def _session(self) -> OAuth2Session:
        return OAuth2Session(
            self.client_id,
            self.client_secret,
            redirect_uri=self.callback_url,
            token_endpoint_auth_method="client_secret_post",
            code_challenge_method="S256",
            default_timeout=_TIMEOUT,
        )


def convert_manifest(api_url: str, code: str) -> CreatedApp:
    """Trades the code for the new App's keys. The code is as good as the keys, so no error quotes the address."""
    url = f"{api_url}/app-manifests/{segment(code)}/conversions"
    try:
        response = requests.post(url, headers={"Accept": "application/vnd.github+json"}, timeout=_TIMEOUT)
        if not response.ok:
            raise GitHubError(response.status_code, f"GitHub answered {response.status_code} when asked for the keys.")
        return read(CreatedApp, response.json())
    except requests.RequestException as error:
        raise GitHubError(None, f"{api_url} gave no usable answer ({type(error).__name__}).") from None


def strangers_can_read(api_url: str, repository_id: int) -> bool:
    """GitHub Enterprise Server in private mode calls a repository public, and yet shows it only to its own users."""
    if not api_url.endswith("/api/v3"):  # GitHub's own hosts have no such mode, and allow a stranger 60 calls an hour
        return True
    try:
        # An `auth` of its own keeps requests from adding a login from ~/.netrc.
        response = requests.get(f"{api_url}/repositories/{repository_id}", auth=lambda it: it, timeout=_TIMEOUT)
        return response.ok and RepositoryName.model_validate_json(response.content).id == repository_id
    except (requests.RequestException, ValueError):
        return False
