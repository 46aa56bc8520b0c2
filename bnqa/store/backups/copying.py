"""Adding a backup's table to a store with INSERT ... SELECT, which keeps the rows out of Python."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    Row,
    Select,
    Table,
    cast,
    column,
    func,
    literal,
    literal_column,
    null,
    select,
)
from sqlalchemy import table as table_named

from bnqa.store.backups.rows import is_backed_up, log_progress, stored_type
from bnqa.store.database import Store, insert_of
from bnqa.store.schema.chat import chat_replies
from bnqa.store.schema.core import documents

_ROWID: Any = literal_column("rowid")
_ATTACHED = "backup"
_LONG_ROWS = {documents: 200, chat_replies: 2_000}  # how many go to PostgreSQL in one statement


class Computed(NamedTuple):
    """A column's value in the store, as a function of the backup's `columns`."""

    function: Callable[..., Any]
    columns: tuple[str, ...]


Changes = Mapping[str, Computed | None]  # None empties the column
OnNewRows = Callable[[Connection, Sequence[Row[Any]]], None]


class Copier:
    """Copies `size` rows in a transaction. `source` is a backup, and so always SQLite."""

    def __init__(self, source: Connection, store: Store, size: int) -> None:
        self._source, self._store, self._size = source, store, size

    def close(self) -> None:
        """Disconnect the store, which detaches the backup's file from it."""
        self._store.close()

    def add_missing(
        self,
        table: Table,
        changes: Changes,
        returning: Sequence[Column[Any]] = (),
        then: OnNewRows | None = None,
    ) -> None:
        """Add the rows whose keys are new. Numbered rows keep their order, and get new numbers.

        `then` gets the `returning` columns of each batch's new rows, inside its transaction.
        """
        names = [one.name for one in table.c if one is not table.autoincrement_column]
        size = self._size
        if not self._store.is_sqlite:
            size = min(size, _LONG_ROWS.get(table, size))
        for number, in_batch in enumerate(self._batches(table, size)):
            log_progress(table, number * size)
            if not self._store.is_sqlite:  # read before the write lock is taken
                query = _select(self._source, None, table, names, changes).where(in_batch)
                rows = _as_records(table, names, self._source.execute(query).all())
            with self._store.write() as db:
                if self._store.is_sqlite:
                    self._attach(db)
                    rows = _select(db, _ATTACHED, table, names, changes).where(in_batch)
                insert = insert_of(db.dialect.name, table).from_select(names, rows)
                insert = insert.on_conflict_do_nothing()
                if then:
                    then(db, db.execute(insert.returning(*returning)).all())
                else:
                    db.execute(insert)

    def _batches(self, table: Table, size: int) -> Iterator[ColumnElement[bool]]:
        rowids = select(_ROWID).select_from(table).order_by(_ROWID).limit(1)
        first = self._source.scalar(rowids)
        while first is not None:
            following = self._source.scalar(rowids.where(first <= _ROWID).offset(size))
            yield (first <= _ROWID) if following is None else _ROWID.between(first, following - 1)
            first = following

    def _attach(self, db: Connection) -> None:
        if _ATTACHED not in db.info:
            db.exec_driver_sql(f"ATTACH ? AS {_ATTACHED}", (self._source.engine.url.database,))
            # Room for the indexes, into which the rows go in scattered order.
            db.exec_driver_sql("PRAGMA main.cache_size = -300000")
            db.info[_ATTACHED] = True


def _select(
    db: Connection, schema: str | None, table: Table, names: Sequence[str], changes: Changes
) -> Select[Any]:
    """The backup's rows as the store gets them. Registers the changes' functions with `db`."""
    columns = (column(one.name, stored_type(one)) for one in table.c)
    saved = table_named(table.name, *columns, schema=schema)
    values: dict[str, Any] = {name: saved.c[name] for name in names}
    sqlite: Any = db.connection.driver_connection
    for name in changes.keys() & values.keys():
        values[name] = null()
        if change := changes[name]:
            sqlite.create_function(f"new_{name}", len(change.columns), change.function)
            values[name] = getattr(func, f"new_{name}")(*saved.c[change.columns])
    return select(*values.values()).where(is_backed_up(saved)).order_by(_ROWID)


def _as_records(table: Table, names: Sequence[str], rows: Sequence[Row[Any]]) -> Select[Any]:
    """For PostgreSQL: the rows as one JSON parameter."""
    text = msgspec.json.encode([dict(zip(names, row, strict=True)) for row in rows]).decode()
    row_type: Any = literal_column(f"NULL::{table.name}")
    records = func.json_populate_recordset(row_type, cast(literal(text), JSON))
    return select(*records.table_valued(*names).c)
