"""The order in which a queue is served.

Ordering a large store takes seconds, so it is done ahead and kept in memory. An entry may be
out of date, so the store is checked again when it is taken.
"""

import logging
import random
import threading
import time
from collections import Counter, deque
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, case, exists, func, select

from annotation.queues.definitions import Condition, Queue, sample_left
from bnqa.keys import Shares, Split
from bnqa.records import READER
from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.database import Store
from bnqa.store.schema.core import items, pages, predictions
from bnqa.store.splits import read_shares

SIZE = 2_000
LARGE = 5_000  # pages, at which a person would notice waiting for the order

# Not the bare column, whose index would have SQLite read the items in scattered order.
_PAGE = items.c.page_id + 0

log = logging.getLogger("bnqa")


class QueueEntry(NamedTuple):
    target: int | str  # a page, or an item in the queues that are not served by article
    stay: bool = False  # the page's other questions follow


def due(split: Split, served: int, held_out_first: int, shares: Shares, *, lead: bool) -> float:
    """How many training items come before a split's next item, when it has had `served`.

    With `lead`, the early held-out items come before any for training.
    """
    if split == "train":
        return served
    early = min(served, held_out_first)
    # Two held-out splits, each at half the training pace, make half of all items.
    start = early - held_out_first if lead else 2 * early
    return start + (served - early) * (1 - sum(shares)) / shares._asdict()[split]


def order(
    db: Connection, queue: Queue, author: str, settings: AnnotationSettings
) -> list[QueueEntry]:
    """The first entries that this person may take."""
    values = {"me": author, "now": time.time()}
    if queue.done is None:
        left = sample_left(db, queue, settings)
        if left:
            left -= db.execute(queue.select(func.count()).where(queue.on_screens), values).one()[0]
        query = queue.select(items.c.id).where(queue.open, queue.free).order_by(func.random())
        query = query.limit(SIZE if left is None else min(max(left, 0), SIZE))
        return [QueueEntry(item_id) for item_id in db.scalars(query, values)]

    taken = queue.done | queue.on_screens
    best = db.execute(_best_pages(queue, queue.done), values).all()
    if not best:
        return []
    counts = queue.select(pages.c.split, func.count()).join(pages, pages.c.id == _PAGE).where(taken)
    served = Counter({row[0]: row[1] for row in db.execute(counts.group_by(pages.c.split), values)})
    shares = read_shares(db)
    # Training labels are urgent only for our own reader. Only people can label held-out items.
    is_other = predictions.c.task == queue.task, predictions.c.predictor != READER
    lead = queue.kind == "label" and bool(db.scalar(select(exists().where(*is_other))))
    timed: list[tuple[float, QueueEntry]] = []
    for page, split, size, begun in best:
        entry = QueueEntry(page, stay=split == "train" or bool(begun))
        timed.append((due(split, served[split], settings.held_out_first, shares, lead=lead), entry))
        served[split] += size if entry.stay else 1
    timed.sort(key=lambda pair: pair[0])
    return [entry for _, entry in timed[:SIZE]]


def _best_pages(queue: Queue, done: Condition) -> Select[*tuple[Any, ...]]:
    """Each split's first pages: (page, split, free items, whether somebody has begun it).

    Training pages go by their most useful item, and one that somebody is reading comes last.
    Held-out pages go at random, and no page serves a second question before each has served one.
    """
    columns = (func.count().label("size"), func.max(queue.priority).label("priority"))
    free = queue.select(_PAGE.label("page"), *columns).where(queue.open, queue.free)
    found = free.group_by("page").subquery()

    is_read = found.c.page.in_(queue.select(_PAGE).where(queue.on_screens).correlate(None))
    has_served = queue.select(items.c.id).where(items.c.page_id == found.c.page, done)
    training = pages.c.split == "train"
    begun = case((is_read, 1), (training, 0), (has_served.correlate(found).exists(), 1), else_=0)
    by = (begun, case((training, -found.c.priority), else_=0.0), func.random())
    place = func.row_number().over(partition_by=pages.c.split, order_by=by).label("place")
    ranked = select(found.c.page, pages.c.split, found.c.size, begun.label("begun"), place)
    placed = ranked.join_from(found, pages, pages.c.id == found.c.page).subquery()
    first = select(*placed.c["page", "split", "size", "begun"]).where(placed.c.place <= SIZE)
    return first.order_by(placed.c.place)


def _temporary_entries(db: Connection, queue: Queue, author: str, last: int) -> list[QueueEntry]:
    """A few training pages from a random range. Held-out ones must wait for the random draw."""
    first = random.randint(0, last - LARGE)
    training = exists().where(pages.c.id == items.c.page_id, pages.c.split == "train")
    query = queue.select(items.c.page_id).where(queue.open, queue.free, training).limit(3)
    query = query.where(items.c.page_id.between(first, first + LARGE))
    return [
        QueueEntry(page, stay=True)
        for page in db.scalars(query, {"me": author, "now": time.time()})
    ]


class Shortlist:
    """One queue's next entries, shared by everybody."""

    def __init__(
        self,
        store: Store,
        queue: Queue,
        settings: AnnotationSettings,
        one_at_a_time: threading.Lock,
    ) -> None:
        self._one_at_a_time = one_at_a_time
        self._store, self._queue, self._settings = store, queue, settings
        self._entries: deque[QueueEntry] = deque()
        self._taken: set[int | str] = set()
        self._editing = threading.Lock()
        self._ordering = threading.Lock()
        self._made_at = self._took = 0.0

    def pop(self) -> QueueEntry | None:
        with self._editing:
            if not self._entries:
                return None
            self._taken.add(self._entries[0].target)
            return self._entries.popleft()

    def is_ready(self, author: str) -> bool:
        """False while a large store's first order is being made, and nothing can be served."""
        if self._made_at or self._entries or self._queue.done is None:
            return True
        with self._store.read() as db:
            last = db.scalar(select(func.max(pages.c.id))) or 0
            if last < LARGE:
                return True
            entries = _temporary_entries(db, self._queue, author, last)
        with self._editing:
            self._entries += entries
        self.refresh(author)
        return bool(entries)

    def refill(self, author: str) -> bool:
        """Wait for entries. False if the store has none for this person."""
        if self._entries:
            return True
        with self._ordering:
            return bool(self._entries) or self._reorder(author)

    def refresh(self, author: str) -> None:
        """Order again in the background if the entries are few or old, but not too often."""
        rest = 2 * self._took if len(self._entries) < SIZE // 2 else max(30, 30 * self._took)
        if time.monotonic() - self._made_at > max(rest, 2) and self._ordering.acquire(False):
            threading.Thread(target=self._in_background, args=[author], daemon=True).start()

    def _in_background(self, author: str) -> None:
        try:
            with self._one_at_a_time:
                self._reorder(author)
        except Exception:
            log.exception("Could not order the %s queue.", self._queue.name)
        finally:
            self._ordering.release()

    def _reorder(self, author: str) -> bool:
        started = time.monotonic()
        with self._editing:
            self._taken.clear()
        with self._store.read() as db:
            entries = order(db, self._queue, author, self._settings)
        with self._editing:
            self._entries = deque(entry for entry in entries if entry.target not in self._taken)
        self._made_at = time.monotonic()
        self._took = self._made_at - started
        return bool(entries)
