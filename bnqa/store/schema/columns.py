"""The schema's shared parts: its metadata and column types."""

from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    Dialect,
    Index,
    MetaData,
    String,
    Text,
    TypeDecorator,
    event,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# Byte order on both databases, so that "order by id" gives the same release on each.
Name = String().with_variant(String(collation="C"), "postgresql")


def partial_index(name: str | None, *columns: str, not_null: str) -> Index:
    """Of the rows that have a value in the column `not_null`."""
    index = Index(name, *columns)

    # Not `postgresql_where=`, with which every command would import PostgreSQL's dialect.
    @event.listens_for(index, "before_create")
    def restrict(_index: Index, db: Connection, **_: Any) -> None:
        index.dialect_options[db.dialect.name]["where"] = text(f"{not_null} IS NOT NULL")

    return index


def retractions_index() -> Index:
    """Of the few rows of a history that name another in `retracts`."""
    return partial_index(None, "retracts", "key", not_null="retracts")


def unindexed(column: ColumnElement[str]) -> ColumnElement[str]:
    """The same text, as an expression for which SQLite cannot choose the column's index.

    Given an item and an author, it might otherwise read all of the author's rows.
    """
    return column.concat("")


class Json(TypeDecorator[Any]):
    """A value of type `shape`, kept as JSON text. Equal values have equal text."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any = Any) -> None:
        super().__init__()
        self.shape = shape
        self._decoder = msgspec.json.Decoder(shape)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value, order="deterministic").decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._decoder.decode(value)
