"""Connections to the store: SQLite in WAL mode by default, PostgreSQL by URL."""

import secrets
import sqlite3
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Insert,
    QueuePool,
    Table,
    bindparam,
    create_engine,
    event,
    make_url,
    select,
)
from sqlalchemy.exc import ArgumentError, DatabaseError, OperationalError

from bnqa.errors import StoreError, UserError
from bnqa.passwords import hide_passwords
from bnqa.store.migrate import MissingStore, migrate
from bnqa.store.schema.core import notes

TALLY = "tally"  # the metadata entry that tells whether cached counts are still valid

_WRITE_LOCK = 0x626E7161
_WAIT_SECONDS = 120
_GAP_SECONDS = 0.003


class Store:
    """`read()` sees one snapshot. `write()` is one transaction at a time, so keep it short."""

    def __init__(self, where: str | Path, *, name: str = "", create: bool = True) -> None:
        try:
            is_file = isinstance(where, Path)
            self.url = URL.create("sqlite", database=str(where)) if is_file else _parse(str(where))
            self.is_sqlite = self.url.get_backend_name() == "sqlite"
            self.engine = create_engine(self.url, max_overflow=64, pool_pre_ping=not self.is_sqlite)
        except (ArgumentError, ImportError, ValueError) as error:
            # The parser's own messages quote parts of the URL, which may be the password.
            cause = f": {error}" if isinstance(error, ImportError) else "."
            raise UserError(
                "store under [run] must be a URL such as postgresql+psycopg://host/bnqa, with any "
                f"@ in its password written as %40, and needs bnqa's [cluster] extra{cause}"
            ) from None
        self.name = name or (str(where) if is_file else hide_passwords(str(self.url)))
        self._paused_until = 0.0
        if self.is_sqlite:
            if not create and not Path(self.url.database or "").is_file():
                raise MissingStore(self.name)
            event.listen(self.engine, "connect", _set_up_sqlite)
        weakref.finalize(self, _close, self.engine)  # also runs when the process exits
        migrate(self, create=create)

    def close(self) -> None:
        """Write SQLite's log into its file, and disconnect. Later use connects again."""
        _close(self.engine)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction(
            "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )

    @contextmanager
    def write(self, *, keep_tally: bool = False) -> Iterator[Connection]:
        """With `keep_tally`, the caller changes no counted state, or updates the counts itself."""
        if (pause := self._paused_until - time.monotonic()) > 0:
            time.sleep(pause)
        # Lock at the start: taking the lock in mid-transaction would fail instead of waiting.
        with self._transaction(
            "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        ) as db:
            began = time.monotonic()
            yield db
            if not keep_tally or get_metadata(db, TALLY) is None:
                set_metadata(db, TALLY, {"epoch": secrets.token_hex(8), "drift": {}})
        # SQLite keeps no queue for its lock, so pause after a long write to let the app write.
        if self.is_sqlite and not keep_tally and time.monotonic() - began > _GAP_SECONDS:
            self._paused_until = time.monotonic() + _GAP_SECONDS

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(opening)
                yield connection
        except DatabaseError as error:
            # These two come from the machine, such as a full disk. Other types are our bugs.
            if type(error) not in (DatabaseError, OperationalError):
                raise
            cause = str(error.orig).strip().partition("\n")[0]
            raise StoreError(
                f"{self.name}: {cause}. Work saved before "
                "this is safe. Check the free disk space and the store, then run again."
            ) from error


def _parse(text: str) -> URL:
    url = make_url(text)
    # After an unescaped @, the rest of a password would be taken for the host and be shown.
    extra_marks = text.count("@") - (url.username or "").count("@") - 1
    if url.password is not None and (extra_marks > 0 or "password=" in str(url.password)):
        raise ValueError
    return url


def _close(engine: Engine) -> None:
    # SQLite does this itself only when no other process, such as the web app, has the file open.
    if engine.name == "sqlite" and isinstance(engine.pool, QueuePool) and engine.pool.checkedin():
        with suppress(DatabaseError), engine.connect() as db:  # on a full disk the log is kept
            db.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")
    engine.dispose()


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # Store opens each transaction itself
    connection.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def upsert(
    db: Connection, table: Table, rows: Sequence[Mapping[str, Any]], *, replace: bool = True
) -> None:
    """Insert rows. One whose primary key exists replaces the given columns, or is left out."""
    if rows:
        db.execute(_upsert(db.dialect.name, table, tuple(rows[0]) if replace else ()), rows)


def insert_of(dialect: str, table: Table) -> Any:
    """The dialect's own INSERT, which has ON CONFLICT."""
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)


@cache
def _upsert(dialect: str, table: Table, replaced: tuple[str, ...]) -> Insert:
    insert = insert_of(dialect, table)
    key = [column.name for column in table.primary_key]
    if changes := {name: insert.excluded[name] for name in replaced if name not in key}:
        return insert.on_conflict_do_update(index_elements=key, set_=changes)
    return insert.on_conflict_do_nothing()


_METADATA = select(notes.c.value).where(notes.c.name == bindparam("name"))


def get_metadata(db: Connection, name: str, default: Any = None) -> Any:
    value = db.scalar(_METADATA, {"name": name})
    return default if value is None else value


def set_metadata(db: Connection, name: str, value: Any) -> None:
    upsert(db, notes, [{"name": name, "value": value}])
