"""Opening a chosen item again: after a save was refused, or to change a ruling."""

from typing import Any

from sqlalchemy import Connection, Select, select

from annotation.queues import leases
from annotation.queues.definitions import Queue, may_be_audited
from annotation.queues.leases import Holder
from annotation.queues.messages import Ruling
from bnqa.bangla.text import one_line
from bnqa.store.history import oldest_first
from bnqa.store.schema import app
from bnqa.store.schema.app import Lease
from bnqa.store.schema.core import gold, items, labels
from bnqa.store.work import standing_labels
from bnqa.store.written import is_writer

RULINGS_LISTED = 100

_is_ruled = (gold.c.item_id == items.c.id) & (labels.c.id == gold.c.label_id) & labels.c.adjudicates


def reopen(db: Connection, queue: Queue, holder: Holder, key: str) -> Lease | None:
    """A new lease on the item as it is now, if it has a ruling or the person had it before."""
    query = leases.select_shown(queue).where(queue.key == key)
    query = query.where(queue.question.is_not(None), queue.documents.is_not(None))
    item = db.execute(query.where(may_be_audited) if queue.kind == "audit" else query).first()
    if item is None or is_writer(db, item.id, holder.author):
        return None
    own = (Lease(*row) for row in db.execute(_own_leases(queue, holder.author, item.id)))
    earlier = [lease for lease in own if leases.key_of(lease) == key]
    is_ruled = queue.kind == "review" and any(
        row.adjudicates for row in standing_labels(db, item.id, queue.task)
    )
    if not (earlier or is_ruled):
        return None
    for old in earlier:
        if (old.state, old.tab) == ("held", holder.tab):
            leases.change(db, old.id, state="lapsed")
    lease = leases.new_lease(queue, item, holder)
    if queue.kind != "review":
        # The person's draft points into these documents, and may come from this suggestion.
        last = earlier[-1]
        lease = lease._replace(document_ids=last.document_ids, suggestion=last.suggestion)
        lease = lease._replace(purpose=last.purpose, slot=last.slot)
    return leases.grant(db, lease, item)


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
