"""Opening a chosen item again: after a save was refused, or to correct it."""

from typing import Any

from sqlalchemy import Connection, Select, exists, select

from annotation.audit.verdicts import CONFIRMED
from annotation.queues import leases
from annotation.queues.definitions import Queue, may_be_audited, work_table
from annotation.queues.leases import Holder
from annotation.queues.messages import Ruling
from bnqa.bangla.text import one_line
from bnqa.store.history import oldest_first
from bnqa.store.schema import app
from bnqa.store.schema.app import Lease
from bnqa.store.schema.core import gold, items, labels
from bnqa.store.views import record_views
from bnqa.store.written import is_writer

RULINGS_LISTED = 100

_is_ruled = (gold.c.item_id == items.c.id) & (labels.c.id == gold.c.label_id) & labels.c.adjudicates


def reopen(db: Connection, queue: Queue, holder: Holder, key: str) -> Lease | None:
    """A new lease on the item as it is now, for an admin or for somebody who had it before."""
    query = leases.select_shown(queue).where(queue.key == key)
    query = query.where(queue.question.is_not(None), queue.documents.is_not(None))
    item = db.execute(query.where(may_be_audited) if queue.kind == "audit" else query).first()
    if item is None or (queue.kind != "verify" and is_writer(db, item.id, holder.author)):
        return None
    own = (Lease(*row) for row in db.execute(_own_leases(queue, holder.author, item.id)))
    earlier = [lease for lease in own if leases.key_of(lease) == key]
    if not (earlier or _may_correct(db, queue, holder.author, key)):
        return None
    for old in earlier:
        if (old.state, old.tab) == ("held", holder.tab):
            leases.change(db, old.id, state="lapsed")
    lease = leases.new_lease(queue, item, holder)
    if earlier and queue.kind != "review":
        # The person's draft points into these documents, and may come from this suggestion.
        last = earlier[-1]
        lease = lease._replace(document_ids=last.document_ids, suggestion=last.suggestion)
        lease = lease._replace(purpose=last.purpose, slot=last.slot)
    lease = leases.grant(db, lease, item)
    if queue.kind == "review" and lease.seen:
        record_views(db, holder.author, [item.id])
    return lease


def _may_correct(db: Connection, queue: Queue, author: str, key: str) -> bool:
    """An admin corrects any question or answer, and anybody what they did outside a lease."""
    is_admin = exists().where(app.people.c.author == author, app.people.c.role == "admin")
    if queue.kind in ("verify", "review") and db.scalar(select(is_admin)):
        return True
    table = work_table(queue.kind)
    query = select(table).where(table.c["card_id" if queue.kind == "audit" else "item_id"] == key)
    rows = db.execute(query.where(table.c.task == queue.task) if table is labels else query)
    # A label that an audit's verdict gave would show that its card was not planted.
    return any(row.author == author and not row.key.startswith(CONFIRMED) for row in rows.all())


def _own_leases(queue: Queue, author: str, item_id: str) -> Select[*tuple[Any, ...]]:
    table = app.leases
    query = select(table).filter_by(item_id=item_id, queue=queue.name, author=author)
    return query.order_by(table.c.taken_at)


def find_rulings(db: Connection, search: str) -> list[Ruling]:
    """The newest rulings in force. `search` is a part of the question, or an item's id."""
    query = select(*labels.c["item_id", "task", "question", "kind", "author", "created_at"])
    query = query.where(_is_ruled)
    if search := one_line(search):
        query = query.where(
            labels.c.question.icontains(search, autoescape=True)
            | items.c.question_en.icontains(search, autoescape=True)
            | (items.c.id == search)
        )
    query = query.order_by(*(column.desc() for column in oldest_first(labels)))
    name = select(app.people.c.name).where(app.people.c.author == labels.c.author)
    query = query.add_columns(name.scalar_subquery())
    return [Ruling(*row) for row in db.execute(query.limit(RULINGS_LISTED))]
