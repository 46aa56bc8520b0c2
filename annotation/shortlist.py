"""The order in which a queue is served.

Ordering a large store takes a second, so it is done ahead and kept in memory. An entry is only a
lead: whoever follows it checks the store again.
"""

import logging
import threading
import time
from collections import deque
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, case, func

from annotation.queues import Condition, Queue, sample_left
from bnqa.keys import SPLIT_SHARES, Split
from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.database import Store
from bnqa.store.tables import items, pages

SIZE = 2_000

log = logging.getLogger("bnqa")


class Lead(NamedTuple):
    target: int | str  # a page, or an item in the queues that are not served by article
    stay: bool = False  # the page's other questions follow


def due(split: Split, served: int, held_out_first: int) -> float:
    """How many training items come before a split's next item, when it has had `served`."""
    if split == "train":
        return served
    early = min(served, held_out_first)
    # Three held-out splits, each at a third of the training pace, make half of all items.
    return 3 * early + (served - early) * SPLIT_SHARES["train"] / SPLIT_SHARES[split]


def _how_many(condition: Condition) -> ColumnElement[int]:
    return func.sum(case((condition, 1), else_=0))


def order(db: Connection, queue: Queue, author: str, settings: AnnotationSettings) -> list[Lead]:
    """The first leads that this person may follow."""
    values = {"me": author, "now": time.time()}
    if queue.done is None:
        left = sample_left(db, queue, settings)
        if left:
            left -= db.execute(queue.select(func.count()).where(queue.on_screens), values).one()[0]
        query = queue.select(items.c.id).where(queue.open, queue.free).order_by(func.random())
        query = query.limit(SIZE if left is None else min(max(left, 0), SIZE))
        return [Lead(item_id) for item_id in db.scalars(query, values)]

    on_page = pages.c.id == items.c.page_id
    taken = queue.done | queue.on_screens
    counts = queue.select(pages.c.split, func.count()).join(pages, on_page).where(taken)
    served = {row[0]: row[1] for row in db.execute(counts.group_by(pages.c.split), values)}
    free = _how_many(queue.open & queue.free)
    timed: list[tuple[float, Lead]] = []
    for split in SPLIT_SHARES:
        # A held-out page's second question waits until every such page has given its first.
        stay = _how_many(taken if split != "train" else queue.on_screens) > 0
        query = queue.select(pages.c.id, free, stay).join(pages, on_page)
        query = query.where(pages.c.split == split).group_by(pages.c.id).having(free > 0)
        query = query.order_by(stay)
        if split == "train":
            query = query.order_by(func.max(case((queue.open, queue.priority))).desc())
        position = served.get(split, 0)
        for page, size, begun in db.execute(query.order_by(func.random()).limit(SIZE), values):
            lead = Lead(page, stay=split == "train" or bool(begun))
            timed.append((due(split, position, settings.held_out_first), lead))
            position += size if lead.stay else 1
    timed.sort(key=lambda pair: pair[0])
    return [lead for _, lead in timed[:SIZE]]


class Shortlist:
    """One queue's leads, shared by everybody."""

    def __init__(self, store: Store, queue: Queue, settings: AnnotationSettings) -> None:
        self._store, self._queue, self._settings = store, queue, settings
        self._leads: deque[Lead] = deque()
        self._followed: set[int | str] = set()
        self._editing = threading.Lock()
        self._ordering = threading.Lock()
        self._made_at = self._took = 0.0

    def pop(self) -> Lead | None:
        with self._editing:
            if not self._leads:
                return None
            self._followed.add(self._leads[0].target)
            return self._leads.popleft()

    def refill(self, author: str) -> bool:
        """Wait for leads. False if the store has none for this person."""
        with self._ordering:
            return bool(self._leads) or self._reorder(author)

    def freshen(self, author: str) -> None:
        """Order again in the background if the leads are few or old, resting in between."""
        rest = 2 * self._took if len(self._leads) < SIZE // 2 else max(30, 30 * self._took)
        if time.monotonic() - self._made_at > max(rest, 2) and self._ordering.acquire(False):
            threading.Thread(target=self._in_background, args=[author], daemon=True).start()

    def _in_background(self, author: str) -> None:
        try:
            self._reorder(author)
        except Exception:
            log.exception("Could not order the %s queue.", self._queue.name)
        finally:
            self._ordering.release()

    def _reorder(self, author: str) -> bool:
        started = time.monotonic()
        with self._editing:
            self._followed.clear()
        with self._store.read() as db:
            leads = order(db, self._queue, author, self._settings)
        with self._editing:
            self._leads = deque(lead for lead in leads if lead.target not in self._followed)
        self._made_at = time.monotonic()
        self._took = self._made_at - started
        return bool(leads)
