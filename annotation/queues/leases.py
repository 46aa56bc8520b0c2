"""Taking, renewing and freeing items. Each function runs inside the caller's write transaction.

A lease belongs to one browser tab, and its card is sent once, so it records what one page showed.
"""

import secrets
import time
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BindParameter,
    Connection,
    Row,
    Select,
    and_,
    bindparam,
    case,
    func,
    insert,
    select,
    update,
)

from annotation.queues.conflicts import replaceable_rows
from annotation.queues.definitions import AUTHOR, QUEUES, Condition, Queue
from annotation.queues.tally import tracking
from annotation.team.checks.marks import is_check
from bnqa.batching import batched
from bnqa.store.examples import has_labels
from bnqa.store.retractions.reader import is_trusted_hint
from bnqa.store.schema.app import Lease, leases, second_opinions
from bnqa.store.schema.audit import audit_cards
from bnqa.store.schema.core import hints, items, pages

TARGET: BindParameter[Any] = bindparam("target")
_ITEMS: BindParameter[Any] = bindparam("items", expanding=True)
_HELD = (
    select(leases)
    .where(leases.c.author == AUTHOR, leases.c.queue == bindparam("name"), leases.c.state == "held")
    .where((leases.c.tab == bindparam("tab")) | leases.c.tab.is_(None))
    .order_by(leases.c.taken_at)
)
_ONE = select(leases).where(leases.c.id == TARGET)
_CHANGE = update(leases).where(leases.c.id == TARGET)
_INSERT = insert(leases)
_HINT = select(hints).where(
    hints.c.item_id == TARGET, hints.c.task == bindparam("task"), is_trusted_hint
)


class Holder(NamedTuple):
    """Who takes a lease, and for how long."""

    author: str
    tab: str | None
    seconds: float


class _Queries(NamedTuple):
    follow: Select[*tuple[Any, ...]]
    second: Select[*tuple[Any, ...]]
    wanted: Select[*tuple[Any, ...]]
    in_use: Select[*tuple[Any, ...]]


def select_shown(queue: Queue) -> Select[*tuple[Any, ...]]:
    """The columns of an item that a lease is made from."""
    columns = (items.c.id, queue.question.label("question"), queue.documents.label("documents"))
    query = queue.select(*columns, items.c.origin, pages.c.split, has_labels().label("is_labelled"))
    query = query.add_columns(queue.key.label("key"))
    return query.join(pages, pages.c.id == items.c.page_id)


@cache
def _queries(queue: Queue) -> _Queries:
    """Built once, because every submission runs them."""
    target = items.c.id if queue.done is None else items.c.page_id
    priority = case((pages.c.split == "train", queue.priority), else_=0.0)
    shown = select_shown(queue)
    follow = shown.where(target == TARGET, queue.open, queue.free)
    second = shown.where(queue.seconds(second_opinions.c.author != AUTHOR), queue.free)
    follow = follow.order_by(priority.desc(), func.random())
    if queue.kind == "audit":
        follow = shown.where(queue.open, queue.free).order_by(audit_cards.c.position)
    return _Queries(
        follow.limit(1),
        second.order_by(items.c.page_id + 0).limit(1),  # "+ 0": or SQLite walks the whole index
        shown.where(queue.key.in_(_ITEMS), queue.wanted, queue.unseen, ~queue.held_elsewhere),
        shown.where(items.c.id.in_(_ITEMS), is_check(queue.task)),
    )


def _document_ids(item: Row[Any]) -> tuple[str, ...]:
    return (item.documents,) if isinstance(item.documents, str) else item.documents


def key_of(lease: Lease) -> str:
    """The value of its queue's `key`."""
    return lease.card_id or lease.item_id


def find(db: Connection, lease_id: str) -> Lease | None:
    row = db.execute(_ONE, {"target": lease_id}).first()
    return None if row is None else Lease(*row)


def change(db: Connection, lease_id: str, **values: Any) -> None:
    db.execute(_CHANGE, {"target": lease_id} | values)


def renew(
    db: Connection, queue: Queue, holder: Holder, *, release: Sequence[str] = ()
) -> list[Lease]:
    """The tab's leases, oldest first, without those whose item has changed or gone meanwhile."""
    now, kept = time.time(), []
    values = {"me": holder.author, "tab": holder.tab, "name": queue.name, "now": now}
    held = [Lease(*row) for row in db.execute(_HELD, values)]
    if not held:
        return []
    asked = {"items": [key_of(one) for one in held], "leases": [one.id for one in held]}
    wanted = {row.key: row for row in db.execute(_queries(queue).wanted, values | asked)}
    checked = [lease.item_id for lease in held if lease.purpose]
    in_use = db.execute(_queries(queue).in_use, {"items": checked}).all() if checked else []
    for lease in held:
        if lease.id in release:
            item = None
        elif lease.purpose:
            item = next((row for row in in_use if row.id == lease.item_id), None)
        else:
            item = wanted.pop(key_of(lease), None)
        if item and (item.question, _document_ids(item)) == (lease.question, lease.document_ids):
            kept.append(lease)
            if lease.expires_at < now + 0.95 * holder.seconds:
                change(db, lease.id, expires_at=now + holder.seconds)
        else:
            change(db, lease.id, state="lapsed")
    return kept


def release_all(db: Connection, queue: Queue, author: str) -> None:
    held = update(leases).filter_by(author=author, queue=queue.name, state="held")
    db.execute(held.values(state="lapsed"))


def reissue(db: Connection, old: Lease, holder: Holder) -> Lease:
    """A new lease in place of one whose card the tab lacks, after a reload or a lost reply."""
    change(db, old.id, state="lapsed")
    lease = old._replace(id=_new_id(), tab=holder.tab, action_keys=None)
    return _insert(db, lease._replace(expires_at=time.time() + holder.seconds))


def take(db: Connection, queue: Queue, holder: Holder, target: int | str | None) -> Lease | None:
    """Lease the best free item of `target`. Without one: a second opinion, or an audit's card."""
    is_second = target is None and queue.kind == "label"
    query = _queries(queue).second if is_second else _queries(queue).follow
    item = db.execute(query, {"target": target, "me": holder.author, "now": time.time()}).first()
    if item is None:
        return None
    lease = new_lease(queue, item, holder)
    # A second opinion gets no suggestion, or the two would agree only by following it.
    if queue.kind == "label" and item.split == "train" and target is not None:
        hint = suggestion_for(db, lease)
        lease = lease._replace(suggestion=hint.suggestion if hint else None)
    return grant(db, lease, item)


def grant(db: Connection, lease: Lease, item: Row[Any]) -> Lease:
    # An imported item's first lease may add it to other queues.
    with nullcontext() if item.origin == "nq" else tracking(db, item.id):
        return _insert(db, lease, is_labelled=item.is_labelled)


def _insert(db: Connection, lease: Lease, *, is_labelled: bool = True) -> Lease:
    seen = tuple(row.key for row in replaceable_rows(db, lease, is_labelled=is_labelled))
    lease = lease._replace(seen=seen or None)
    db.execute(_INSERT, lease._asdict())
    return lease


def _new_id() -> str:
    return secrets.token_hex(16)


def new_lease(queue: Queue, item: Row[Any], holder: Holder) -> Lease:
    now = time.time()
    shown = (item.question, _document_ids(item), None, item.key if queue.kind == "audit" else None)
    times = (now, now + holder.seconds)
    return Lease(
        _new_id(), queue.name, item.id, holder.author, "held", *shown, *times, tab=holder.tab
    )


def suggestion_for(db: Connection, lease: Lease) -> Row[Any] | None:
    """The item's hint, unless it points into other text than the lease's."""
    values = {"target": lease.item_id, "task": QUEUES[lease.queue].task}
    hint = db.execute(_HINT, values).first()
    return hint if hint and hint.document_ids == lease.document_ids else None


def _skipped(queue: Queue, author: str) -> Condition:
    return and_(
        leases.c.author == author, leases.c.queue == queue.name, leases.c.state == "skipped"
    )


def count_skipped(db: Connection, queue: Queue, author: str) -> int:
    """How many of the items that the person skipped still need doing."""
    key = func.coalesce(leases.c.card_id, leases.c.item_id)
    skipped = select(key).where(_skipped(queue, author)).correlate(None)
    query = queue.select(func.count()).where(queue.key.in_(skipped), queue.wanted)
    as_check = items.c.id.in_(skipped.where(leases.c.purpose.is_not(None)))
    checked = queue.select(func.count()).where(as_check, is_check(queue.task))
    return sum(db.execute(one).scalar_one() for one in (query, checked))


def unskip(db: Connection, queue: Queue, author: str) -> None:
    db.execute(update(leases).where(_skipped(queue, author)).values(state="lapsed"))


def reserve(db: Connection, queue: Queue, keys: Sequence[str], days: float) -> None:
    """Keep items, or an audit's cards, out of the app while they are away in an offline batch."""
    holder = Holder("offline", None, days * 86_400)
    for batch in batched(keys):
        found = db.execute(select_shown(queue).where(queue.key.in_(batch))).all()
        if found:
            db.execute(_INSERT, [new_lease(queue, item, holder)._asdict() for item in found])
