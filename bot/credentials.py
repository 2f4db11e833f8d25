"""The App's keys: from the settings or, failing that, from the file that the set-up page wrote."""

import os
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from bot.settings import Settings


@dataclass(frozen=True)
class Credentials:
    app_id: int
    private_key: str = field(repr=False)
    webhook_secret: str | None = field(default=None, repr=False)
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    public_url: str | None = None
    """The address that was given on the set-up page."""


def public_url(settings: Settings, credentials: Credentials | None) -> str | None:
    return settings.public_url or (credentials.public_url if credentials else None)


def credentials_file(settings: Settings) -> Path:
    return settings.data_dir / "credentials.json"


def load_credentials(settings: Settings) -> Credentials | None:
    """Each variable that is set goes before the file's value."""
    file = credentials_file(settings)
    if settings.app_id is not None and settings.private_key_file:
        keys = Credentials(settings.app_id, settings.private_key_file.read_text(encoding="utf-8-sig"))
    elif file.exists():
        keys = TypeAdapter(Credentials).validate_json(file.read_bytes())
    else:
        return None
    if settings.webhook_secret:
        keys = replace(keys, webhook_secret=settings.webhook_secret.get_secret_value())
    if settings.client_secret:
        keys = replace(keys, client_id=settings.client_id, client_secret=settings.client_secret.get_secret_value())
    return keys


def save_credentials(settings: Settings, credentials: Credentials) -> None:
    """Readable by the owner alone, whole or not at all, and never over earlier keys (FileExistsError)."""
    with tempfile.NamedTemporaryFile(dir=settings.data_dir) as draft:
        draft.write(TypeAdapter(Credentials).dump_json(credentials))
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, credentials_file(settings))
