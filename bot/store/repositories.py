"""The repositories that this server serves."""

import time
from collections.abc import Collection

from sqlmodel import Session, col, update

from bot.github.models import RepositoryDetails
from bot.store.database import add_if_absent
from bot.store.tables import RepositoryRow


def remember(session: Session, installation_id: int, details: RepositoryDetails) -> RepositoryRow:
    new = RepositoryRow(id=details.id, installation_id=installation_id, full_name="", caught_up_at=time.time())
    add_if_absent(session, new)
    row = session.get_one(RepositoryRow, details.id)
    row.installation_id, row.full_name, row.private = installation_id, details.full_name, details.private
    row.active = not details.archived
    return row


def retire(session: Session, installation_id: int, *, but_for: Collection[int] = ()) -> None:
    """Their history stays, for the day that they come back."""
    theirs = col(RepositoryRow.installation_id) == installation_id
    session.exec(update(RepositoryRow).where(theirs, col(RepositoryRow.id).not_in(but_for)).values(active=False))
