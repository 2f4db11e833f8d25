"""Who is signed in. A row is found and decrypted with the browser's cookie, so the database alone opens nothing."""

import base64
import secrets
import time
from dataclasses import dataclass, field

from cryptography.fernet import Fernet
from sqlmodel import col, delete

from bot.store.database import Database
from bot.store.tables import SignInRow
from rules.verdict import digest


@dataclass(frozen=True)
class Viewer:
    login: str
    token: str = field(repr=False)


class SignIns:
    def __init__(self, database: Database, key: bytes) -> None:
        self._database = database
        self._key = key

    def begin(self, viewer: Viewer, seconds: float) -> str:
        """Returns the cookie."""
        cookie, now = secrets.token_urlsafe(32), time.time()
        sealed = self._cipher(cookie).encrypt(viewer.token.encode()).decode()
        with self._database.write() as session:
            session.exec(delete(SignInRow).where(col(SignInRow.expires_at) <= now))
            session.add(SignInRow(id=self._id(cookie), login=viewer.login, token=sealed, expires_at=now + seconds))
        return cookie

    def viewer(self, cookie: str) -> Viewer | None:
        with self._database.read() as session:
            row = session.get(SignInRow, self._id(cookie))
        if row is None or row.expires_at <= time.time():
            return None
        return Viewer(row.login, self._cipher(cookie).decrypt(row.token).decode())

    def end(self, cookie: str) -> None:
        with self._database.write() as session:
            session.exec(delete(SignInRow).where(col(SignInRow.id) == self._id(cookie)))

    def _id(self, cookie: str) -> str:
        return digest("id", cookie, key=self._key)

    def _cipher(self, cookie: str) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(bytes.fromhex(digest("cipher", cookie, key=self._key))))
