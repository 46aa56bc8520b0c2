"""Sending a label or a verdict on a question back to its author, with a note.

The work is retracted, so it is in no release while it waits, and its item is open to others too.
"""

import time
from typing import Annotated, Any

from msgspec import Meta, Struct
from sqlalchemy import Connection, insert, select

from annotation.browse.events import Event
from annotation.browse.items import Item, read_items
from annotation.browse.visibility import for_admin, for_author
from annotation.errors import BilingualError
from annotation.queues.conflicts import ConflictError
from annotation.queues.messages import Id, ItemId
from annotation.queues.tally import tracking
from bnqa.bangla.text import normalize
from bnqa.batching import batched
from bnqa.keys import digest
from bnqa.records import Task
from bnqa.store.double_labelling import ask_second
from bnqa.store.history import in_force, label_histories, wording_histories
from bnqa.store.retractions import retract_label, retract_wording
from bnqa.store.retractions.conditions import SENT_BACK
from bnqa.store.schema.app import LABEL_QUEUES, people
from bnqa.store.schema.browse import send_backs
from bnqa.store.schema.core import items
from bnqa.store.work import append_labels, record_wordings

_TASK_OF: dict[str, Task] = {queue: task for task, queue in LABEL_QUEUES.items()}


class SendBack(Struct, frozen=True, forbid_unknown_fields=True):
    """`event` is the key of the work, or of a send-back to withdraw. A `key` counts once."""

    key: Id
    item: ItemId
    event: ItemId
    seen: int  # how many events the page showed
    note: Annotated[str, Meta(max_length=2_000)] = ""


class Returned(Struct, frozen=True):
    item: str
    question: str | None
    queue: str
    note: str | None


def returnable(db: Connection, item: Item) -> list[str]:
    """The keys of the work that its author can be asked to do again."""
    active = set(db.scalars(select(people.c.author).where(people.c.token_hash.is_not(None))))

    def leaves_a_question(event: Event) -> bool:
        others = (one for one in item.events if one.author != event.author)
        return any(one.stands and one.action in ("proposed", "verified") for one in others)

    latest = {
        (one.author, one.queue): one.key
        for one in item.events
        if one.stands and one.made_by == "human" and one.author in active
        if one.action == "labelled"
        or (one.action in ("verified", "rejected") and leaves_a_question(one))
    }
    return list(latest.values())


def apply(db: Connection, admin: str, asked: SendBack, double_share: float) -> None:
    key = digest(admin, asked.key)
    if db.scalar(select(send_backs.c.id).where(send_backs.c.key == key)):
        return
    found = read_items(db, [asked.item])
    events = (one for item in found for one in item.events)
    event = next((one for one in events if one.key == asked.event and one.stands), None)
    if event is None or asked.seen != len(for_admin(found[0]).events):
        raise ConflictError
    history = _history(db, asked.item, event.queue)
    note = normalize(asked.note).strip()
    row = {"key": key, "item_id": asked.item, "queue": event.queue, "author": admin, "note": note}
    if event.action == "sent_back":
        row |= {"recipient": event.recipient or "", "retracts": event.key}
        taken = [one for one in history if one.key.startswith(_key_start(one, event.key))]
    else:
        _check(db, found[0], event, note)
        row |= {"recipient": event.author}
        # All of them, or the label that this one corrected would count again.
        taken = [one for one in history if _is_own(one, event) and not one.retracts]
    latest = max(one.at or 0 for one in found[0].events)
    with tracking(db, asked.item):
        db.execute(insert(send_backs), row | {"created_at": max(time.time(), latest)})
        _retract(db, asked.item, event.queue, taken, key, double_share)


def _check(db: Connection, item: Item, event: Event, note: str) -> None:
    if event.key not in returnable(db, item):
        raise ConflictError
    if not note:
        raise BilingualError("Write a note that says what to change.", "কী বদলাতে হবে, তা লিখুন।")


def _history(db: Connection, item_id: str, queue: str) -> list[Any]:
    if queue in _TASK_OF:
        return in_force(label_histories(db, [item_id], _TASK_OF[queue])[item_id])
    return in_force(wording_histories(db, [item_id])[item_id])


def _is_own(row: Any, event: Event) -> bool:
    is_ruling = event.queue in _TASK_OF and row.adjudicates
    return (row.author, row.made_by) == (event.author, "human") and not is_ruling


def _key_start(row: Any, send_back_key: str) -> str:
    """Of a send-back's retractions. The queues find them by their author."""
    return f"{SENT_BACK}{row.author}:{send_back_key}:"


def _retract(
    db: Connection, item_id: str, queue: str, rows: list[Any], key: str, double_share: float
) -> None:
    keyed = [(row, f"{_key_start(row, key)}{at}") for at, row in enumerate(rows)]
    if queue not in _TASK_OF:
        record_wordings(db, [retract_wording(*one) for one in keyed])
        return
    append_labels(db, [retract_label(*one) for one in keyed])
    question = db.scalar(select(items.c.question).where(items.c.id == item_id))
    ask_second(db, _TASK_OF[queue], item_id, question or "", double_share)


def waiting_for(db: Connection, author: str) -> list[Returned]:
    """What was sent back to a person, and not yet done again. Oldest first."""
    sent = select(send_backs.c.item_id).where(send_backs.c.recipient == author)
    ids = dict.fromkeys(db.scalars(sent.order_by(send_backs.c.id)))
    found = (item for some in batched(ids) for item in read_items(db, some, summaries=False))
    return [
        Returned(own.id, own.question, one.queue, one.note)
        for own in filter(None, (for_author(item, author) for item in found))
        for one in own.events
        if one.action == "sent_back" and one.stands
    ]
