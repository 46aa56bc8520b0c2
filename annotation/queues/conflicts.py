"""Optimistic concurrency control: an action may replace only work that its author was shown.

A lease records the keys of the rows that stood when it was given out, and its card shows them.
"""

from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from annotation.audit.auditors import standing, verdict_history
from annotation.errors import BilingualError
from annotation.queues.definitions import QUEUES
from annotation.queues.messages import Accept, Action, Reject, Undo
from annotation.team.checks.answers import answer_history
from bnqa.bangla.text import one_line
from bnqa.records import TRUSTED, Task
from bnqa.store.history import current_wording, latest_labels, wording_histories
from bnqa.store.retractions.conditions import is_standing
from bnqa.store.schema.app import Lease, ratings
from bnqa.store.schema.audit import audit_verdicts
from bnqa.store.schema.core import items
from bnqa.store.work import standing_labels

Rows = list[Row[Any]]

_QUESTION = select(items.c.question).where(items.c.id == bindparam("item"))
_RATING = select(ratings).where(
    ratings.c.item_id == bindparam("item"),
    ratings.c.author == bindparam("author"),
    is_standing(ratings),
)


class ConflictError(BilingualError):
    def __init__(self) -> None:
        super().__init__(
            "The item has changed since it was shown. Reload the page to see how.",
            "আপনি খোলার পরে প্রশ্নটিতে পরিবর্তন হয়েছে। পাতাটি আবার খুলে দেখুন।",
            status=409,
        )


def row_key(lease: Lease, action_key: str) -> str:
    """The key of the row that an action writes."""
    return f"app:{lease.id}:{action_key}"


def replaceable_rows(db: Connection, lease: Lease, *, is_labelled: bool = True) -> Rows:
    """People's standing work that saving this lease could replace or make stale.

    Another person's label, rating or audit is independent, so only a ruling can replace it.
    """
    queue = QUEUES[lease.queue]
    if queue.kind == "audit":
        on_card = audit_verdicts.c.card_id == lease.card_id
        return standing(verdict_history(db, on_card, audit_verdicts.c.author == lease.author))
    if queue.kind == "rate":
        return list(db.execute(_RATING, {"item": lease.item_id, "author": lease.author}))
    if queue.kind == "verify":
        answers = _labels(db, lease, "single", "multi") if is_labelled else []
        return _trusted([_current_wording(db, lease)]) + answers
    if lease.purpose:
        return latest_labels(answer_history(db, lease.author, lease.item_id, queue.task))
    labels = _labels(db, lease, queue.task) if is_labelled else []
    if queue.kind == "review":
        return labels
    return [row for row in labels if row.author == lease.author and not row.adjudicates]


def has_conflict(db: Connection, lease: Lease, action: Action) -> bool:
    """Whether the action would overrule unseen work, or answer a question that has changed."""
    kind = QUEUES[lease.queue].kind
    if kind == "verify":
        return _verdict_conflicts(db, lease, action)
    if kind not in ("rate", "audit") and not isinstance(action, Undo):
        question = db.scalar(_QUESTION, {"item": lease.item_id})
        if question not in (None, lease.question):
            return True
    return bool(_unseen(lease, action, replaceable_rows(db, lease)))


def _verdict_conflicts(db: Connection, lease: Lease, action: Action) -> bool:
    current = _current_wording(db, lease)
    if current is not None:
        if isinstance(action, Reject) and action.reason == current.reason:
            return False
        is_same_text = isinstance(action, Accept) and one_line(action.text) == current.text
        if is_same_text and current.action != "rejected":
            return False
    rows = _trusted([current]) + _labels(db, lease, "single", "multi")
    return bool(_unseen(lease, action, rows))


def _unseen(lease: Lease, action: Action, rows: Rows) -> Rows:
    unseen = [row for row in rows if row.key not in (lease.seen or ())]
    # A page undoes before it saves again. Release 0.3.0 gave one lease to several pages.
    if lease.state == "done" and not isinstance(action, Undo):
        return unseen
    return [row for row in unseen if not row.key.startswith(row_key(lease, ""))]


def _current_wording(db: Connection, lease: Lease) -> Any:
    return current_wording(wording_histories(db, [lease.item_id])[lease.item_id])


def _labels(db: Connection, lease: Lease, *tasks: Task) -> Rows:
    return _trusted([row for task in tasks for row in standing_labels(db, lease.item_id, task)])


def _trusted(rows: Rows) -> Rows:
    return [row for row in rows if row is not None and row.made_by in TRUSTED]
