"""Bringing the search index up to date. If it is interrupted, the next call goes on.

People's work is append-only, so new rows name the items that it changed. After any write but the
app's, the other facts of every item are compared with their checksums.
"""

import logging
import time
import zlib
from contextlib import suppress
from sqlite3 import Connection as Index
from typing import Any

import msgspec
from filelock import AcquireReturnProxy, FileLock, Timeout
from sqlalchemy import Connection, Table, Text, func, select, type_coerce

from annotation.browse.events import HISTORY_TABLES, IS_PSEUDO_LABEL, item_column, select_rows
from annotation.browse.index import FILE, entries_of, open_index, predictors_of
from annotation.browse.items import FACTS, read_items
from bnqa import __version__
from bnqa.store.database import TALLY, get_metadata
from bnqa.store.schema.audit import audit_rows
from bnqa.store.schema.core import items, predictions
from bnqa.workspace import Workspace

_BATCH = 1000
_LOG_EVERY = 50_000
_LOG_SECONDS = 10

_PREDICTION = predictions.c.predictor + predictions.c.document_id
_PREDICTIONS = select(
    func.aggregate_strings(_PREDICTION + type_coerce(predictions.c.label, Text), " ")
).where(predictions.c.item_id == items.c.id)
_PSEUDO_LABELS = select(func.aggregate_strings(audit_rows.c.key, " ")).where(
    audit_rows.c.item_id == items.c.id, IS_PSEUDO_LABEL
)
_COMPARED = FACTS.add_columns(_PREDICTIONS.scalar_subquery(), _PSEUDO_LABELS.scalar_subquery())

log = logging.getLogger("bnqa")


def update_index(workspace: Workspace) -> None:
    with open_index(workspace) as index, _lock(workspace, index):
        index.execute("PRAGMA cache_size = -100000")  # entries go in in scattered order
        with workspace.store.read() as db, index:
            if not _is_of_this_store(db, index):
                _clear(index)
            _queue_new_work(db, index)
            if _note(index, "epoch") != (epoch := _epoch(db)):
                _queue_changed_facts(db, index)
                _set_note(index, "epoch", epoch)
        left = _count_pending(index)
        for done in range(0, left, _BATCH):
            if done % _LOG_EVERY == 0 and left > _LOG_EVERY:
                log.info("Indexing for search: %s of %s items", f"{done:,}", f"{left:,}")
            with workspace.store.read() as db, index:
                _index_batch(db, index)


def is_far_behind(workspace: Workspace) -> bool:
    """Whether an update would take more than a moment."""
    with open_index(workspace) as index, workspace.store.read() as db:
        if not _is_of_this_store(db, index) or _note(index, "epoch") != _epoch(db):
            return True
        new = sum(
            (db.scalar(select(func.max(table.c.id))) or 0) - _last_known(index, table)
            for table in HISTORY_TABLES
        )
        return new + _count_pending(index) > _BATCH


def _lock(workspace: Workspace, index: Index) -> AcquireReturnProxy:
    lock, seconds = FileLock(workspace.cache / f"{FILE}.lock"), 1
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout=seconds)
        left = f": {count:,} items are left" if (count := _count_pending(index)) else ""
        log.info("Waiting for the app or another search to update the search index%s", left)
        seconds = _LOG_SECONDS


def _epoch(db: Connection) -> str:
    return get_metadata(db, TALLY, {}).get("epoch", "")


def _count_pending(index: Index) -> int:
    return index.execute("SELECT count(*) FROM pending").fetchone()[0]


def _last_known(index: Index, table: Table) -> int:
    return (_note(index, table.name) or [0])[0]


def _note(index: Index, name: str) -> Any:
    row = index.execute("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
    return row and msgspec.json.decode(row[0])


def _set_note(index: Index, name: str, value: Any) -> None:
    index.execute("REPLACE INTO notes VALUES (?, ?)", [name, msgspec.json.encode(value)])


def _environment() -> list[Any]:
    """Folding may change with the version, and dates are local."""
    return [__version__, time.timezone, time.altzone]


def _is_of_this_store(db: Connection, index: Index) -> bool:
    """The store may have been replaced, as by an older copy of it."""
    last_rows = ((table, _note(index, table.name)) for table in HISTORY_TABLES)
    return _note(index, "environment") == _environment() and all(
        db.scalar(select(table.c.key).where(table.c.id == last[0])) == last[1]
        for table, last in last_rows
        if last
    )


def _clear(index: Index) -> None:
    for table in ("entries", "checksums", "pending", "predictors", "notes"):
        index.execute(f"DELETE FROM {table}")
    _set_note(index, "environment", _environment())


def _queue_new_work(db: Connection, index: Index) -> None:
    is_first = _note(index, "epoch") is None  # every item is about to be queued
    for table in HISTORY_TABLES:
        last = db.execute(
            select(*table.c["id", "key"]).order_by(table.c.id.desc()).limit(1)
        ).first()
        known = _last_known(index, table)
        if last is None or last.id == known:
            continue
        if not is_first:
            changed = db.execute(select_rows(table, item_column(table)).where(table.c.id > known))
            index.executemany("REPLACE INTO pending VALUES (?)", changed)
        _set_note(index, table.name, tuple(last))


def _queue_changed_facts(db: Connection, index: Index) -> None:
    known = dict(index.execute("SELECT * FROM checksums"))
    for rows in db.execute(_COMPARED.execution_options(yield_per=_BATCH)).partitions():
        checksums = ((row[0], zlib.crc32(msgspec.json.encode(tuple(row)))) for row in rows)
        changed = [(item_id, new) for item_id, new in checksums if known.pop(item_id, None) != new]
        index.executemany("REPLACE INTO checksums VALUES (?, ?)", changed)
        _queue(index, [item_id for item_id, _ in changed])
    index.executemany("DELETE FROM checksums WHERE item_id = ?", ([one] for one in known))
    _queue(index, list(known))


def _queue(index: Index, ids: list[str]) -> None:
    index.executemany("INSERT OR IGNORE INTO pending VALUES (?)", ([one] for one in ids))


def _index_batch(db: Connection, index: Index) -> None:
    keys = index.execute("SELECT item_id FROM pending ORDER BY rowid LIMIT ?", [_BATCH]).fetchall()
    found = read_items(db, [item_id for (item_id,) in keys], summaries=False)
    for table in ("entries", "pending"):
        index.executemany(f"DELETE FROM {table} WHERE item_id = ?", keys)
    entries = [entry for item in found for entry in entries_of(item)]
    index.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", entries)
    names = {(name,) for item in found for name in predictors_of(item)}
    index.executemany("INSERT OR IGNORE INTO predictors VALUES (?)", names)
