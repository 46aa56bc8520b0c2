"""Saving, skipping and undoing on an article's lease. Each action counts once."""

import time
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from annotation.errors import BilingualError
from annotation.queues.conflicts import ConflictError
from annotation.queues.messages import Action, Skip, Undo, Write
from annotation.queues.refusals import NotGivenError, WrongActionError
from annotation.queues.tally import tracking
from annotation.writing import WRITE
from annotation.writing.questions import checked_question
from bnqa.store.history import standing_wordings, wording_histories
from bnqa.store.pages import load_documents
from bnqa.store.retractions import retract_wording
from bnqa.store.schema.app import Lease, leases
from bnqa.store.schema.core import gold
from bnqa.store.schema.writing import article_leases
from bnqa.store.work import record_wording
from bnqa.store.written import add_written, written_id


def apply(db: Connection, author: str, action: Action) -> None:
    """A question on an expired lease is still saved."""
    lease = db.execute(select(article_leases).filter_by(id=action.lease, author=author)).first()
    if lease is None:
        raise NotGivenError
    if not isinstance(action, (Write, Skip, Undo)):
        raise WrongActionError(WRITE, action)
    is_done = lease.state == "done"
    if action.key in lease.action_keys or (is_done and isinstance(action, Skip)):
        return
    changes: dict[str, Any] = {"action_keys": (*lease.action_keys, action.key)}
    if isinstance(action, Write):
        if is_done:  # a page undoes before it saves again, so that undo was refused
            raise ConflictError
        changes |= {"state": "done", "item_id": _save(db, lease, action)}
    elif isinstance(action, Skip):
        changes["state"] = "skipped"
    else:
        if is_done:
            _take_back(db, lease.item_id)
        changes |= {"state": "held", "item_id": None}
    db.execute(update(article_leases).filter_by(id=lease.id), changes)


def _save(db: Connection, lease: Row[Any], action: Write) -> str:
    item_id, now = written_id(lease.id, action.key), time.time()
    if db.scalar(select(leases.c.id).filter_by(id=item_id)):  # it came in a restored backup
        return item_id
    document = load_documents(db, [lease.document_id])[lease.document_id]
    text = checked_question(db, action.text, document)
    # A finished lease on the new item is the record from which the pace is measured.
    shown = (text, (lease.document_id,), None, None)
    times = (lease.taken_at, now, now, action.seconds)
    finished = Lease(item_id, WRITE, item_id, lease.author, "done", *shown, *times)
    with tracking(db, item_id):
        add_written(db, item_id, lease.document_id, text, lease.author, action.seconds)
        db.execute(insert(leases), finished._asdict())
    return item_id


def _take_back(db: Connection, item_id: str) -> None:
    history = wording_histories(db, [item_id])[item_id]
    standing = standing_wordings(history)
    if any(row.key != item_id for row in standing):
        raise ConflictError
    if standing and db.scalar(select(gold.c.item_id).filter_by(item_id=item_id).limit(1)):
        raise BilingualError(
            "Somebody has answered this question already, so it stays.",
            "একজন এর মধ্যেই প্রশ্নটির উত্তর দিয়েছেন, তাই এটি থেকে যাবে।",
        )
    # Written even if an admin has retracted the question, or undoing that would bring it back.
    with tracking(db, item_id):
        record_wording(db, retract_wording(history[0], f"{item_id}:undone"))
    db.execute(update(leases).filter_by(id=item_id), {"state": "lapsed", "finished_at": None})
