"""Marking items as checks, and which checks are in use.

A mark approves one exact label. It is in use only while that is the item's settled label,
so nobody is ever measured against a label that no admin has approved.
"""

import secrets
import time
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    and_,
    delete,
    exists,
    func,
    insert,
    select,
    tuple_,
)

from annotation.errors import BilingualError
from annotation.queues.tally import tracking
from bnqa.bangla.text import normalize
from bnqa.records import TRUSTED, Task
from bnqa.store.examples import is_askable
from bnqa.store.history import oldest_first
from bnqa.store.schema.app import second_opinions
from bnqa.store.schema.checks import checks
from bnqa.store.schema.core import gold, items, labels, pages

MAX_NOTE = 2_000

_later = checks.alias()
_is_replaced = exists().where(
    _later.c.item_id == checks.c.item_id,
    _later.c.task == checks.c.task,
    tuple_(*oldest_first(_later)) > tuple_(*oldest_first(checks)),
)
is_marked = and_(checks.c.label.is_not(None), ~_is_replaced)


def select_markable(*columns: Any) -> Select[*tuple[Any, ...]]:
    """Training items with a settled label by a person. Columns may name `items` and `labels`."""
    source = gold.join(labels, labels.c.id == gold.c.label_id)
    source = source.join(items, items.c.id == gold.c.item_id)
    is_training = exists().where(pages.c.id == items.c.page_id, pages.c.split == "train")
    query = select(*columns).select_from(source)
    return query.where(labels.c.made_by.in_(TRUSTED), is_askable, is_training.correlate(items))


has_same_label = (
    select_markable(gold.c.item_id)
    .where(gold.c.item_id == checks.c.item_id, gold.c.task == checks.c.task)
    .where(*(labels.c[name] == checks.c[name] for name in ("label", "question", "document_ids")))
    .correlate(checks)
    .exists()
)
is_in_use = and_(is_marked, has_same_label)


def is_check(task: Task) -> ColumnElement[bool]:
    """The item is a check in use. Needs `items` in the query."""
    own = checks.c.item_id == items.c.id, checks.c.task == task
    return exists().where(*own, is_in_use).correlate(items)


def settled_label(db: Connection, item_id: str, task: Task) -> Row[Any] | None:
    """The label that a mark would approve. None if the item cannot be a check."""
    query = select_markable(labels).where(gold.c.item_id == item_id, gold.c.task == task)
    return db.execute(query).first()


def mark(
    db: Connection, item_id: str, task: Task, author: str, note: str = "", seen: str | None = None
) -> None:
    """Make the item a check, or change its note. `seen` is the key of the label that was shown."""
    label = settled_label(db, item_id, task)
    if label is None:
        raise BilingualError(
            "Only a training item with a settled label by a person can be a check.",
            "শুধু মানুষের দেওয়া মীমাংসিত উত্তরসহ ট্রেনিংয়ের প্রশ্নই পরখের প্রশ্ন হতে পারে।",
        )
    if seen not in (None, label.key):
        raise BilingualError(
            "The label has changed since it was shown. Look at it again.",
            "দেখানোর পরে উত্তরটি বদলেছে। আবার দেখে নিন।",
            status=409,
        )
    if len(note) > MAX_NOTE:
        raise BilingualError(
            f"A note can have at most {MAX_NOTE:,} characters.", "মন্তব্যটি খুব বড়। ছোট করে লিখুন।"
        )
    _append(db, label, author, label=label.label, note=normalize(note).strip())
    # The admin has given the second opinion, and nobody should get the item as both.
    with tracking(db, item_id):
        db.execute(delete(second_opinions).filter_by(item_id=item_id, task=task))


def unmark(db: Connection, item_id: str, task: Task, author: str) -> None:
    own = select(checks).filter_by(item_id=item_id, task=task).where(is_marked)
    if row := db.execute(own).first():
        _append(db, row, author, label=None, note="")


def _append(db: Connection, about: Row[Any], author: str, **values: Any) -> None:
    row = {name: getattr(about, name) for name in ("item_id", "task", "question", "document_ids")}
    latest = db.scalar(select(func.max(checks.c.created_at)).filter_by(item_id=about.item_id))
    row |= {"key": secrets.token_hex(16), "created_at": max(time.time(), latest or 0)}
    db.execute(insert(checks), row | values | {"author": author})
