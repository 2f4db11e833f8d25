"""From a git remote to its repository on GitHub, with a token that was meant for that host."""

import os
import re
import subprocess
from dataclasses import dataclass
from urllib.parse import urlsplit

from bot.github.hosts import api_url_of, is_cloud
from bot.github.repository import RepositoryClient
from bot.tools.answer import CannotRunError
from bot.tools.checkout import Checkout

_GITHUB = "github.com"
_GITHUB_ALIASES = (_GITHUB, "ssh.github.com", "www.github.com")
_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_ADDRESS = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://(?:[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d+)?/|(?:[^/:]*@)?(?P<ssh_host>[\w.-]+):(?!//))",
    re.IGNORECASE | re.ASCII,
)
_FULL_NAME = re.compile(r"(?:^|[/:])([\w.-]+/[\w.-]+?)(?:\.git)?/*$")


@dataclass(frozen=True)
class Remote:
    name: str
    host: str | None
    """None for a folder."""
    full_name: str


def remote_of(checkout: Checkout, name: str) -> Remote:
    remotes = [
        Remote(name, _host(address), full_name[1])
        for address in checkout.addresses(name)
        if (full_name := _FULL_NAME.search(address))
    ]
    if not remotes:  # the address is not shown, since it may hold a password
        raise CannotRunError(f"The address of the remote `{name}` does not end in OWNER/NAME, as GitHub's do.")
    return next((remote for remote in remotes if remote.host), remotes[0])


def target_of(checkout: Checkout) -> Remote:
    """The repository that takes pull requests and issues. An `upstream` on another host is no fork's parent."""
    source, target = remote_of(checkout, checkout.push_remote), remote_of(checkout, checkout.target_remote)
    return target if target.host == source.host else source


def client_for(remote: Remote) -> RepositoryClient:
    return RepositoryClient.with_token(*api_and_token(remote), remote.full_name)


def api_and_token(remote: Remote) -> tuple[str, str]:
    """A remote may name any host, so a token in the environment goes only to GitHub's own or one the user named."""
    if api_url := _variable("PRGATE_GITHUB_API_URL"):
        if not re.match(r"https?://[\w.-]+(?::\d+)?(?:/|$)", api_url):
            raise CannotRunError("PRGATE_GITHUB_API_URL is not an address such as https://ghe.example.com/api/v3.")
        host, is_named = urlsplit(api_url).netloc.lower(), True
        host = host.removeprefix("api.") if is_cloud(host.removeprefix("api.")) else host
    elif remote.host:
        host = remote.host
        api_url = api_url_of(f"https://{host}")
        is_named = host in (_variable("GH_HOST").lower(), _variable("GITHUB_SERVER_URL").removeprefix("https://"))
    else:
        raise CannotRunError(f"The remote `{remote.name}` is a folder. Set PRGATE_GITHUB_API_URL to name its GitHub.")
    variables = _TOKENS if is_cloud(host) else (*_ENTERPRISE_TOKENS, *_TOKENS) if is_named else ()
    token = next(filter(None, map(_variable, variables)), None) or _output("gh", "auth", "token", "--hostname", host)
    if not token:
        cure = "Set GH_TOKEN" if variables else f"If it is your GitHub, set GH_HOST={host} beside GH_TOKEN"
        raise CannotRunError(f"There is no token for {host}. {cure}, or run `gh auth login --hostname {host}`.")
    return api_url, token


def _host(address: str) -> str | None:
    if not (parts := _ADDRESS.match(address)):
        return None
    host = (parts["host"] or parts["ssh_host"]).lower()
    if host in _GITHUB_ALIASES:
        return _GITHUB
    if (parts["scheme"] or "").lower() in ("http", "https"):
        return host + (parts["port"] or "")
    # People with two accounts name GitHub in their SSH settings. `-G` prints those, and connects nowhere.
    settings = _output("ssh", "-G", "--", host).splitlines()
    return _GITHUB if any(f"hostname {alias}" in settings for alias in _GITHUB_ALIASES) else host


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _output(*command: str) -> str:
    """Empty where the program is missing or fails."""
    # Asked about any host, gh would answer with a token from these variables.
    environment = {name: value for name, value in os.environ.items() if name not in (*_TOKENS, *_ENTERPRISE_TOKENS)}
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment, timeout=30, check=True
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
