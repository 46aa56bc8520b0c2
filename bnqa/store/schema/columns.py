"""The schema's shared parts: its metadata and column types."""

from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Dialect, Index, MetaData, String, Text, TypeDecorator, text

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


def retractions_index() -> Index:
    """Of the few rows of a history that name another in `retracts`."""
    only = text("retracts IS NOT NULL")
    return Index(None, "retracts", "key", sqlite_where=only, postgresql_where=only)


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
