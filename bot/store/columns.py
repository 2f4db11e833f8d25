"""Column types."""

from typing import Annotated, Any

import pydantic
import sqlalchemy as sa
from sqlmodel import Field

# SQLite numbers rows by itself only in a column declared exactly INTEGER, which there holds 64 bits.
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class _Json(sa.TypeDecorator[Any]):
    """A typed value kept as JSON text, since PostgreSQL's own JSON refuses the NUL that a log may hold."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, adapter: pydantic.TypeAdapter[Any]) -> None:
        super().__init__()
        self.adapter = adapter

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else self.adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else self.adapter.validate_json(value)


def json_column(kind: Any, *, discriminator: str | None = None, **options: Any) -> Any:
    annotated = Annotated[kind, pydantic.Field(discriminator=discriminator)]
    column: sa.Column[Any] = sa.Column(
        _Json(pydantic.TypeAdapter(annotated)), nullable=options.get("default", ...) is None
    )
    return Field(sa_column=column, **options)


def big(**options: Any) -> Any:
    """GitHub's ids outgrow 32 bits."""
    return Field(sa_type=sa.BigInteger, **options)


def serial() -> Any:
    return Field(default=None, sa_column=sa.Column(SERIAL, primary_key=True))
