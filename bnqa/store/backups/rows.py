"""Whole tables as they are stored, for copying between stores."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Row,
    Table,
    TableClause,
    Text,
    select,
    true,
    type_coerce,
)
from sqlalchemy.types import TypeEngine

from bnqa.records import READER
from bnqa.store.schema.columns import Json
from bnqa.store.schema.core import predictions

_LOG_EVERY = 100_000

log = logging.getLogger("bnqa")


def stored_type(column: Column[Any]) -> TypeEngine[Any]:
    """JSON is left as text."""
    return Text() if isinstance(column.type, Json) else column.type


def is_backed_up(table: TableClause) -> ColumnElement[bool]:
    """The reader's predictions belong to a model, which is in no backup."""
    return table.c.predictor != READER if table.name == predictions.name else true()


def stored_rows(db: Connection, table: Table, size: int) -> Iterator[Sequence[Row[Any]]]:
    """In batches. Numbered rows come in order."""
    query = select(*(type_coerce(one, stored_type(one)) for one in table.c))
    query = query.where(is_backed_up(table)).order_by(table.autoincrement_column)
    for number, rows in enumerate(db.execute(query.execution_options(yield_per=size)).partitions()):
        log_progress(table, number * size)
        yield rows


def log_progress(table: Table, copied: int) -> None:
    if copied and copied % _LOG_EVERY == 0:
        log.info("Copied %s rows of %s", f"{copied:,}", table.name)
