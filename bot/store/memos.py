"""Values that are written once and then agreed on by every machine."""

import secrets

from bot.store.database import Database, add_if_absent
from bot.store.tables import MemoRow


class Memos:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> str | None:
        with self._database.read() as session:
            row = session.get(MemoRow, key)
        return row.value if row else None

    def put(self, key: str, value: str) -> None:
        with self._database.write() as session:
            add_if_absent(session, MemoRow(key=key, value=value))

    def secret(self, purpose: str) -> bytes:
        """A random key, made on first use."""
        key = f"secret:{purpose}"
        while (value := self.get(key)) is None:
            self.put(key, secrets.token_hex(32))
        return bytes.fromhex(value)
