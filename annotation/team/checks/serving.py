"""Handing out practice items and unannounced checks, under leases like those of real work."""

from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, bindparam, exists, func, select

from annotation.queues.definitions import AUTHOR, QUEUES, Queue
from annotation.queues.leases import Holder, grant, new_lease, select_shown, suggestion_for
from annotation.team.checks.marks import is_in_use
from annotation.team.checks.schedule import Schedule, in_probation
from bnqa.records import Label
from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.double_labelling import is_drawn
from bnqa.store.schema.app import Lease, leases, people
from bnqa.store.schema.browse import views
from bnqa.store.schema.checks import checks
from bnqa.store.schema.columns import unindexed
from bnqa.store.schema.core import hints, items, labels
from bnqa.store.written import written_by

_TAKEN = ("held", "skipped", "done")
_SHOW_LABELS = [name for name, one in QUEUES.items() if one.kind in ("review", "audit", "rate")]

# Admins can look every check up, so they get none.
_is_admin = exists().where(people.c.author == AUTHOR, people.c.role == "admin")
_SEED = select(checks.c.key).where(~_is_admin).order_by(checks.c.id).limit(1)
_OWN_CHECKS = select(*leases.c["queue", "state", "purpose", "slot"]).where(
    leases.c.author == AUTHOR, leases.c.purpose.is_not(None)
)
_in_queue = leases.c.author == AUTHOR, leases.c.queue == bindparam("name")
_COUNTS = (
    select(leases.c.state, func.count().label("size"))
    .where(*_in_queue, leases.c.state.in_(("held", "done")))
    .group_by(leases.c.state)
)
_done = select(leases.c.state).where(*_in_queue, leases.c.state == "done")
_FIRST_DONE = select(func.count()).select_from(_done.limit(bindparam("most")).subquery())


class _Progress:
    """What one person has had in one queue."""

    def __init__(self, db: Connection, queue: Queue, author: str, schedule: Schedule) -> None:
        values = {"me": author, "name": queue.name}
        own = [row for row in db.execute(_OWN_CHECKS, values) if row.queue == queue.name]
        self._practice = [row.state for row in own if row.purpose == "practice"]
        self._checks = [row for row in own if row.purpose == "check"]
        self._counts = {row.state: row.size for row in db.execute(_COUNTS, values)}
        self._schedule = schedule

    def items(self, *states: str) -> int:
        """Without the practice items."""
        return sum(self._counts.get(one, 0) - self._practice.count(one) for one in states)

    def practice_left(self, *used: str) -> int:
        wanted = 0 if self.items("done") else self._schedule.settings.practice_items
        return max(wanted - sum(state in used for state in self._practice), 0)

    def open_slots(self, first: int, last: int, *used: str) -> set[int]:
        """The checks due from the `first` to the `last` item, and those that were handed back.

        Earlier ones are forgotten, so newly marked checks do not all come at once.
        """
        start, end = map(self._schedule.slot_after, (first, last))
        slots = {row.slot for row in self._checks}.union(range(max(start, 0), end + 1))
        return slots - {row.slot for row in self._checks if row.state in used}


def _progress(
    db: Connection, queue: Queue, author: str, settings: AnnotationSettings
) -> _Progress | None:
    """None where the person gets no checks."""
    seed = db.scalar(_SEED, {"me": author}) if queue.kind == "label" else None
    return None if seed is None else _Progress(db, queue, author, Schedule(settings, seed + author))


def _select_unseen(queue: Queue, used: tuple[str, ...], *columns: Any) -> Select[*tuple[Any, ...]]:
    """The checks in use whose label the person has neither made nor seen."""
    has_had = (leases.c.queue == queue.name) & leases.c.state.in_(used)
    on_item = leases.c.item_id == checks.c.item_id, unindexed(leases.c.author) == AUTHOR
    seen = exists().where(*on_item, has_had | leases.c.queue.in_(_SHOW_LABELS))
    made = exists().where(labels.c.item_id == checks.c.item_id, labels.c.task == queue.task)
    made = made.where(unindexed(labels.c.author) == AUTHOR)
    wrote = exists().where(items.c.id == checks.c.item_id, written_by(AUTHOR))
    viewed = exists().where(views.c.item_id == checks.c.item_id, views.c.author == AUTHOR)
    query = select(*columns).select_from(checks).where(checks.c.task == queue.task)
    return query.where(checks.c.author != AUTHOR, ~seen, ~made, ~wrote, ~viewed, is_in_use)


@cache
def _next(queue: Queue, purpose: str, with_suggestion: bool) -> Select[*tuple[Any, ...]]:
    on_item = leases.c.item_id == checks.c.item_id, leases.c.queue == queue.name
    handed_back = exists().where(*on_item, unindexed(leases.c.author) == AUTHOR)
    is_suggested = exists().where(
        hints.c.item_id == checks.c.item_id,
        hints.c.task == queue.task,
        hints.c.suggestion.is_not(None),
    )
    query = _select_unseen(queue, _TAKEN, checks.c.item_id).limit(1)
    if purpose == "practice":
        return query.order_by(checks.c.note == "", checks.c.created_at)
    query = query.order_by(handed_back.desc())
    if with_suggestion:
        query = query.order_by(is_suggested.desc())
    return query.order_by(func.random())


def take_check(
    db: Connection,
    queue: Queue,
    holder: Holder,
    settings: AnnotationSettings,
    *,
    with_suggestion: bool,
) -> Lease | None:
    """Lease a practice item or a check, if one is due."""
    progress = _progress(db, queue, holder.author, settings)
    if progress is None:
        return None
    had = progress.items("held", "done")
    if progress.practice_left(*_TAKEN):
        purpose, slot = "practice", None
    elif slots := progress.open_slots(had, had, *_TAKEN):
        purpose, slot = "check", min(slots)
    else:
        return None
    item_id = db.scalar(_next(queue, purpose, with_suggestion), {"me": holder.author})
    if item_id is None:
        return None
    item = db.execute(select_shown(queue).where(items.c.id == item_id)).one()
    lease = new_lease(queue, item, holder)._replace(purpose=purpose, slot=slot)
    if purpose == "check" and with_suggestion and (hint := suggestion_for(db, lease)):
        lease = lease._replace(suggestion=_first_suggestion(db, lease) or hint.suggestion)
    return grant(db, lease, item)


def _first_suggestion(db: Connection, lease: Lease) -> Label | None:
    """What the item's labeller was shown. The reader has learnt the answer since then."""
    shown = select(leases.c.suggestion).where(leases.c.suggestion.is_not(None))
    same = {name: getattr(lease, name) for name in ("item_id", "queue", "question", "document_ids")}
    return db.scalar(shown.filter_by(**same).order_by(leases.c.taken_at).limit(1))


@cache
def _left(queue: Queue) -> Select[*tuple[Any, ...]]:
    return _select_unseen(queue, ("done",), func.count()).where(~_is_admin)


def checks_left(db: Connection, queue: Queue, author: str) -> int:
    """How many checks the person can still be given."""
    return db.execute(_left(queue), {"me": author}).scalar_one()


def count_first_done(db: Connection, queue: str, author: str, most: int) -> int:
    """How many items the person has finished in the queue, up to `most`."""
    return db.execute(_FIRST_DONE, {"me": author, "name": queue, "most": most}).scalar_one()


def checks_ahead(
    db: Connection, queue: Queue, author: str, waiting: int, settings: AnnotationSettings
) -> int:
    """How many checks the person would get along with all the `waiting` items.

    Their count of the queue includes these, so that it falls after a check as after real work.
    """
    progress = _progress(db, queue, author, settings)
    if progress is None:
        return 0
    left = checks_left(db, queue, author)
    practice = min(progress.practice_left("done"), left)
    done, ahead = progress.items("done"), 0
    while True:  # checks are items too, and so bring more checks
        slots = progress.open_slots(done, done + waiting + ahead, "done")
        if (found := min(len(slots), left - practice)) == ahead:
            return practice + ahead
        ahead = found


def double_share_of(db: Connection, lease: Lease, settings: AnnotationSettings) -> float:
    """A new person's labels get more second opinions, which measure them even without checks."""
    share, early = settings.double_share, settings.probation_items
    raised, item = in_probation(share), (QUEUES[lease.queue].task, lease.item_id)
    matters = is_drawn(*item, raised) and not is_drawn(*item, share)  # seldom, which saves a query
    is_new = matters and count_first_done(db, lease.queue, lease.author, early) < early
    return raised if is_new else share
