"""The operator's settings, from `PRGATE_*` environment variables. A repository's choices are its policy instead."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, FilePath, PositiveInt, SecretStr, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.github.hosts import API_VERSION, api_url_of
from scanners.suite.settings import SandboxSettings


def _web_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("expected an address that starts with https:// or http://")
    return text


def _database_address(secret: SecretStr) -> SecretStr:
    """The message quotes nothing, since the address holds a password."""
    with suppress(ValueError):
        parts = urlsplit(secret.get_secret_value())
        if parts.scheme in ("postgres", "postgresql", "postgresql+psycopg", "sqlite") and parts.port != 0:
            return secret
    raise ValueError("expected postgresql://USER:PASSWORD@HOST:PORT/NAME, or nothing for SQLite")


def _items(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _assignments(value: object) -> object:
    if not isinstance(value, str):
        return value
    pairs = [word.partition("=") for word in shlex.split(value)]
    if not all(name and sign for name, sign, _ in pairs):
        raise ValueError("expected NAME=value, with spaces between them")
    return {name: text for name, _, text in pairs}


Url = Annotated[str, AfterValidator(_web_address)]
BaseUrl = Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))]
Items = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_items)]
AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Paths = Annotated[tuple[AbsolutePath, ...], NoDecode, BeforeValidator(_items)]


class Settings(BaseSettings):
    """Each field is described in docs/settings.md."""

    model_config = SettingsConfigDict(
        env_prefix="PRGATE_", env_ignore_empty=True, frozen=True, str_strip_whitespace=True, hide_input_in_errors=True
    )

    app_id: int | None = None
    private_key_file: FilePath | None = None
    webhook_secret: SecretStr | None = None
    client_id: str | None = None
    client_secret: SecretStr | None = None
    github_url: BaseUrl = "https://github.com"
    github_api_url: BaseUrl | None = None
    github_api_version: str = API_VERSION
    accounts: Items = ()
    public_url: BaseUrl | None = None

    data_dir: AbsolutePath = Field(default_factory=lambda: platformdirs.user_data_path("prgate"))
    database_url: Annotated[SecretStr, AfterValidator(_database_address)] | None = None
    git_cache_gb: float = Field(20, gt=0)

    threads: int = Field(4, ge=1)
    suites: int = Field(2, ge=1)
    lanes: int = Field(8, ge=1)
    catch_up_seconds: float = Field(600, gt=0)
    poll_seconds: float = Field(30, gt=0)
    retry_seconds: float = Field(1, gt=0)
    takeover_seconds: float = Field(20, gt=0)
    drain_seconds: int = Field(25, ge=0)

    sandbox_seconds: PositiveInt = SandboxSettings.seconds
    sandbox_memory_mb: PositiveInt = SandboxSettings.memory_mb
    sandbox_processes: PositiveInt = SandboxSettings.processes
    sandbox_disk_mb: PositiveInt = SandboxSettings.disk_mb
    sandbox_output_mb: PositiveInt = SandboxSettings.output_mb
    sandbox_read_only: Paths = ()
    sandbox_path: Paths = ()
    sandbox_allowed_hosts: Items = ()
    sandbox_upstream_proxy: SecretStr | None = None
    sandbox_ca_bundle: FilePath | None = None
    sandbox_setup_env: Annotated[dict[str, str], NoDecode, BeforeValidator(_assignments)] = Field(default_factory=dict)
    demo_without_sandbox: bool = False

    external_scanners: bool = True
    semgrep_rules: Items = ()
    model: str | None = None
    model_url: Url | None = None
    model_key: SecretStr | None = None

    notify_url: Url | None = None
    notify_secret: SecretStr | None = None

    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    metrics_port: int | None = None
    metrics_host: str = "127.0.0.1"

    @model_validator(mode="after")
    def _pairs_are_whole(self) -> Self:
        for pair in (("app_id", "private_key_file"), ("client_id", "client_secret"), ("notify_url", "notify_secret")):
            if sum(getattr(self, name) is None for name in pair) == 1:
                raise ValueError("set both {} and {}, or neither".format(*(f"PRGATE_{n.upper()}" for n in pair)))
        return self

    @model_validator(mode="after")
    def _only_the_demo_goes_without_a_sandbox(self) -> Self:
        if self.demo_without_sandbox and urlsplit(self.api_url).hostname != "127.0.0.1":
            raise ValueError("PRGATE_DEMO_WITHOUT_SANDBOX works only against the demo's stand-in for GitHub")
        return self

    @property
    def sandbox(self) -> SandboxSettings:
        proxy = self.sandbox_upstream_proxy
        return SandboxSettings(
            seconds=self.sandbox_seconds,
            memory_mb=self.sandbox_memory_mb,
            processes=self.sandbox_processes,
            disk_mb=self.sandbox_disk_mb,
            output_mb=self.sandbox_output_mb,
            read_only=self.sandbox_read_only,
            hidden=tuple(path.resolve() for path in (self.data_dir, self.private_key_file) if path),
            path=self.sandbox_path,
            allowed_hosts=self.sandbox_allowed_hosts,
            upstream_proxy=proxy.get_secret_value() if proxy else None,
            ca_bundle=self.sandbox_ca_bundle,
            setup_env=self.sandbox_setup_env,
        )

    @property
    def api_url(self) -> str:
        return self.github_api_url or api_url_of(self.github_url)
