"""Large writes that are all or nothing, yet hold the write lock for one batch at a time.

The batches first go to a redo log, where they have no effect. One row commits them, and they are
then applied one by one. If that is interrupted, `finish` applies the rest.
"""

import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, delete, func, insert, select, update

from bnqa.errors import UserError
from bnqa.records import Task
from bnqa.store.database import Store, upsert
from bnqa.store.double_labelling import ask_second
from bnqa.store.pages import find_pages
from bnqa.store.retractions.by_person import Retraction, apply_retraction
from bnqa.store.schema.app import OFFLINE, leases
from bnqa.store.schema.core import items, predictions
from bnqa.store.schema.imports import imports, journal
from bnqa.store.work import Judgement, Wording, append_labels, record_wordings

_COMMITTED = journal.c.write.in_(select(journal.c.write).where(journal.c.changes.is_(None)))
_NEXT = select(func.min(journal.c.id)).where(_COMMITTED)
_LOG_EVERY = 20

log = logging.getLogger("bnqa")


class Changes(Struct, kw_only=True):
    """One batch. Its rows are dated `as_of`, so work that is saved meanwhile counts as later."""

    as_of: float = 0.0
    imports: list[dict[str, Any]] = []
    items: dict[str, tuple[dict[str, Any], str]] = {}  # each row, and the title of its page
    wordings: list[Wording] = []
    labels: list[Judgement] = []
    predictions: list[dict[str, Any]] = []
    returned: list[tuple[Task, str, str]] = []  # task, item and question of offline answers
    double_share: float = 0.0
    retraction: Retraction | None = None


def write_atomically(store: Store, batches: Sequence[Changes]) -> None:
    if len(batches) == 1:
        with store.write() as db:
            _apply(db, batches[0])
        return
    write = secrets.token_hex(8)
    for changes in batches:
        encoded = msgspec.json.encode(changes).decode()
        with store.write(keep_tally=True) as db:
            db.execute(insert(journal), {"write": write, "changes": encoded})
    with store.write(keep_tally=True) as db:
        if db.scalar(select(func.count()).where(journal.c.write == write)) != len(batches):
            raise UserError("An import on another machine interrupted this one. Run it again.")
        db.execute(insert(journal), {"write": write, "changes": None})
    finish(store)


def is_unfinished(db: Connection) -> bool:
    return db.scalar(_NEXT) is not None


def finish(store: Store) -> None:
    """Apply every committed batch. Several processes may do so at once."""
    with store.read() as db:
        left = db.execute(select(*journal.c["id", "write"]).where(_COMMITTED).order_by("id")).all()
    for number, (batch, write) in enumerate(left):
        taken = delete(journal).filter_by(id=batch, write=write).returning(journal.c.changes)
        with store.write() as db:
            if encoded := db.scalar(taken):
                changes = msgspec.json.decode(encoded, type=Changes)
                if number % _LOG_EVERY == 0:
                    what = "a retraction" if changes.retraction else "an import"
                    log.info("Saving %s: batch %d of %d.", what, number + 1, len(left))
                _apply(db, changes)


def discard_uncommitted(store: Store) -> None:
    """Delete what an interrupted write logged. No other write may be under way."""
    with store.read() as db:
        left = db.scalars(select(journal.c.id).where(~_COMMITTED)).all()
    for batch in left:
        with store.write(keep_tally=True) as db:
            db.execute(delete(journal).where(journal.c.id == batch, ~_COMMITTED))


@contextmanager
def read_complete(store: Store) -> Iterator[Connection]:
    """A snapshot that holds all of each large write or none of it."""
    while True:
        with store.read() as db:
            if not is_unfinished(db):
                yield db
                return
        finish(store)


def _apply(db: Connection, changes: Changes) -> None:
    if changes.retraction:
        apply_retraction(db, changes.retraction)
    upsert(db, imports, changes.imports)
    pages = find_pages(db, {title for _, title in changes.items.values()})
    upsert(db, items, [row | {"page_id": pages[title]} for row, title in changes.items.values()])
    # In this order, a changed wording finds the fewest labels to aggregate again.
    append_labels(db, (one for one in changes.labels if one.retracts), changes.as_of)
    record_wordings(db, changes.wordings, changes.as_of)
    append_labels(db, (one for one in changes.labels if not one.retracts), changes.as_of)
    upsert(db, predictions, changes.predictions)
    _release_offline_items(db, changes)
    for task, item_id, question in changes.returned:
        ask_second(db, task, item_id, question, changes.double_share)


def _release_offline_items(db: Connection, changes: Changes) -> None:
    """Items that came back from an offline batch are free again."""
    lent = update(leases).where(leases.c.author == OFFLINE, leases.c.state == "held")
    verdicts = [one for one in changes.wordings if one.action in ("verified", "rejected")]
    answers = [one for one in changes.labels if one.label and one.task == "single"]
    for queue, done in (("verify", verdicts), ("answer", answers)):
        if ids := {one.item_id for one in done} - changes.items.keys():
            back = lent.where(leases.c.queue == queue, leases.c.item_id.in_(ids))
            db.execute(back.values(state="lapsed"))
