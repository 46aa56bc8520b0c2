"""The funnel's and the queues' counts, without reading every item each time.

A full count is kept in the workspace's cache, under the store's epoch. Any write starts a new
epoch, except the app's: those change one item each, and add the difference to its `drift`.
A build starts epochs faster than a large store can be counted, so it caches recent counts.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Select, bindparam, case, func, select

from annotation.audit.parts import QUEUE_OF, UNCERTIFIED
from annotation.audit.report import verdicts_wanted
from annotation.audit.uncertified.conditions import expected_share_right
from annotation.queues.breakdown import GROUPS, count_group, count_models, take_breakdown
from annotation.queues.definitions import QUEUES, Queue, sample_left
from annotation.writing import WRITE
from annotation.writing.articles import count_wanted
from bnqa import __version__
from bnqa.errors import StoreError
from bnqa.files import replacing
from bnqa.store.database import TALLY, get_metadata, set_metadata
from bnqa.store.funnel import Stage, stages_of, stop
from bnqa.store.schema.core import document_sets, items
from bnqa.workspace import Workspace

_FILE = "tally.json"
_RECENT_FILE = "recent-counts.json"
_SLOW_ITEMS = 20_000  # at which a count takes about a third of a second
_RECOUNT_SECONDS = 5
_PAUSE_TO_COUNT = 20  # how much longer than its last count a build waits for the next
# Disagreements have an index of their own, and are counted from it. Audits count themselves.
_TALLIED = [queue for queue in QUEUES.values() if queue.kind not in ("review", "audit")]


class Counts(NamedTuple):
    funnel: list[Stage]
    queues: dict[str, int]  # items that wait for people, on a screen or not
    breakdown: dict[str, int]
    as_of: float | None = None  # when they were taken, if a build has written since


def counts(db: Connection, workspace: Workspace) -> Counts:
    if found := kept_counts(db, workspace):
        return found
    if db.scalar(select(items.c.id).offset(3 * _SLOW_ITEMS).limit(1)):
        logging.getLogger("bnqa").info("The store has changed: counting its items again")
    return _complete(db, workspace, _recount(db, workspace))


def kept_counts(db: Connection, workspace: Workspace) -> Counts | None:
    """None if every item would have to be read."""
    tally = _cached(db, workspace)
    return _complete(db, workspace, tally) if tally else _recent(workspace)


def _complete(db: Connection, workspace: Workspace, tally: Counter[str]) -> Counts:
    queues = {}
    tally.update({QUEUE_OF[task]: count for task, count in verdicts_wanted(db).items()})
    for name, queue in QUEUES.items():
        count = tally.pop(name, 0)
        if queue.kind == "review":
            count = db.execute(queue.select(func.count()).where(queue.open)).scalar_one()
        left = sample_left(db, queue, workspace.settings.annotation) if count else None
        queues[name] = count if left is None else min(count, left)
    queues[WRITE] = count_wanted(db, workspace.settings.annotation)
    breakdown = take_breakdown(tally)
    if (count := breakdown.get("answer train uncertified", 0)) and expected_share_right(db):
        queues[UNCERTIFIED] = count
    return Counts(stages_of(db, tally), queues, breakdown)


def count_ahead(workspace: Workspace) -> None:
    """For the end of a command that wrote, so that the next status need not wait."""
    with workspace.store.read() as db:
        counts(db, workspace)


@contextmanager
def keeping_recent(workspace: Workspace) -> Iterator[None]:
    """Around a build. If that is killed, its last counts expire when the next were due."""
    path, ended = workspace.cache / _RECENT_FILE, threading.Event()

    def count() -> float:
        began = time.time()
        with workspace.store.read() as db:
            found = _complete(db, workspace, _cached(db, workspace) or _recount(db, workspace))
        pause = max(_PAUSE_TO_COUNT * (time.time() - began), _RECOUNT_SECONDS)
        if found.funnel[0].passed >= _SLOW_ITEMS:
            _save(path, (time.time() + 2 * pause, found._replace(as_of=began)))
        return pause

    def repeat(pause: float) -> None:
        with suppress(StoreError):  # the build gets the same error, and reports it
            while not ended.wait(pause):
                pause = count()

    thread = threading.Thread(target=repeat, args=(count(),), daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        path.unlink(missing_ok=True)


def _recent(workspace: Workspace) -> Counts | None:
    with suppress(OSError, msgspec.DecodeError):
        saved = (workspace.cache / _RECENT_FILE).read_bytes()
        until, found = msgspec.json.decode(saved, type=tuple[float, Counts])
        return found if time.time() < until else None
    return None


def _save(path: Path, value: object) -> None:
    # A full disk must not stop a status.
    with suppress(OSError), replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.encode(value))


@contextmanager
def tracking(db: Connection, item_id: str) -> Iterator[None]:
    """Wrap each change to an item in a write that keeps the epoch, to update the counts."""
    before = _count(db, item_id)
    yield
    after = _count(db, item_id)
    if after != before and (note := get_metadata(db, TALLY)):
        after.subtract(before)
        after.update(note["drift"])
        set_metadata(db, TALLY, note | {"drift": after})


def has_work(db: Connection, workspace: Workspace, queue: Queue) -> bool:
    """Whether the queue waits for anybody. This never counts the whole store."""
    if queue in _TALLIED and (kept := _cached(db, workspace)):
        found = kept[queue.name] > 0
    else:
        found = db.scalar(queue.select(items.c.id).where(queue.wanted).limit(1)) is not None
    return found and sample_left(db, queue, workspace.settings.annotation) != 0


def _key(note: dict[str, Any]) -> str:
    return f"{__version__} {note['epoch']}"


def _cached(db: Connection, workspace: Workspace) -> Counter[str] | None:
    if note := get_metadata(db, TALLY):
        with suppress(OSError, msgspec.DecodeError, KeyError):
            saved = (workspace.cache / _FILE).read_bytes()
            tally = Counter(msgspec.json.decode(saved, type=dict[str, dict[str, int]])[_key(note)])
            tally.update(note["drift"])
            return tally
    return None


def _recount(db: Connection, workspace: Workspace) -> Counter[str]:
    tally = _count(db) + count_models(db)
    if note := get_metadata(db, TALLY):
        at_start = tally.copy()
        at_start.subtract(note["drift"])
        _save(workspace.cache / _FILE, {_key(note): at_start})
    return tally


def _count(db: Connection, item_id: str | None = None) -> Counter[str]:
    """How many items each queue wants, and how many have each outcome in the funnel."""
    tally: Counter[str] = Counter()
    for row in db.execute(_query(item_id is not None), {"item": item_id}):
        if row.stop is not None:
            tally[row.stop] += row.size
        waiting = {queue.name: row._mapping[queue.name] for queue in _TALLIED}
        tally.update(waiting)
        tally.update(count_group(row, waiting))
    return tally


@cache
def _query(one_item: bool) -> Select[*tuple[Any, ...]]:
    wanted = (case((queue.wanted, 1), else_=0).label(queue.name) for queue in _TALLIED)
    source = items.outerjoin(document_sets, document_sets.c.item_id == items.c.id)
    query = select(stop, *GROUPS, *wanted).select_from(source)
    if one_item:
        query = query.where(items.c.id == bindparam("item"))
    each = query.offset(0).subquery()  # the offset keeps SQLite from sorting whole items
    sums = (func.sum(each.c[queue.name]).label(queue.name) for queue in _TALLIED)
    groups = [each.c[column.name] for column in (stop, *GROUPS)]
    return select(*groups, func.count().label("size"), *sums).group_by(*groups)
