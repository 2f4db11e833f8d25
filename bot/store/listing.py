"""What the pages list. Each query reads a page's worth of an index, however many pull requests are stored."""

import heapq
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col, select

from bot.store.tables import PullRow, RepositoryRow
from rules.sequence import Status

PAGE_SIZE = 25


@dataclass(frozen=True)
class Selection:
    state: str = "open"
    status: Status | None = None
    only_for_person: bool = False


class Position(NamedTuple):
    """A pull request's place in a list, which runs from the greatest down."""

    needs_person: bool
    changed_at: float
    id: int


@dataclass(frozen=True)
class Page:
    pulls: tuple[PullRow, ...]
    following: Position | None
    """Where the next page starts, if there is one."""


def active_repositories(session: Session, name: str | None = None) -> list[RepositoryRow]:
    """A name may match several: it can pass to another repository before the first one's new name is known."""
    lowered = sa.func.lower(RepositoryRow.full_name)
    query = select(RepositoryRow).where(RepositoryRow.active).order_by(lowered)
    return list(session.exec(query if name is None else query.where(lowered == name.lower())))


def page_of(session: Session, repository_ids: Collection[int], selection: Selection, start: Position | None) -> Page:
    """Open pull requests that wait for a person come first; otherwise the latest to change does."""
    query, connection = _positions(selection, start), session.connection()
    # One query for each repository: across several, no index is in this order, and the database would sort them all.
    found = (Position._make(row) for each in repository_ids for row in connection.execute(query, {"repository": each}))
    positions = heapq.nlargest(PAGE_SIZE + 1, found)
    ranks = {position.id: rank for rank, position in enumerate(positions[:PAGE_SIZE])}
    pulls = sorted(session.exec(select(PullRow).where(col(PullRow.id).in_(ranks))), key=lambda pull: ranks[pull.id])
    return Page(tuple(pulls), positions[PAGE_SIZE] if len(positions) > PAGE_SIZE else None)


def _positions(selection: Selection, start: Position | None) -> sa.Select[Any]:
    ranks_by_person = selection.state == "open" and not selection.only_for_person
    names = Position._fields if ranks_by_person else Position._fields[1:]
    order = [getattr(PullRow, name) for name in names]
    query = sa.select(*order) if ranks_by_person else sa.select(sa.false(), *order)
    query = query.where(col(PullRow.repository_id) == sa.bindparam("repository"), col(PullRow.state) == selection.state)
    if selection.status:
        query = query.where(col(PullRow.status) == selection.status.value)
    if selection.only_for_person:
        query = query.where(col(PullRow.needs_person) == sa.true())
    if start:
        query = query.where(sa.tuple_(*order) <= tuple(getattr(start, name) for name in names))
    return query.order_by(*(column.desc() for column in order)).limit(PAGE_SIZE + 1)


def revision_of(session: Session, repository_id: int, number: int) -> int | None:
    query = select(PullRow.revision).where(PullRow.repository_id == repository_id, PullRow.number == number)
    return session.exec(query).first()
