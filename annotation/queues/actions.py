"""Saving what a person did with a lease. Each action is checked, and counts once."""

import time
from typing import Any

from sqlalchemy import Connection, Table, insert, select

from annotation.audit.auditors import record_of
from annotation.audit.verdicts import record_verdict
from annotation.errors import BilingualError
from annotation.queues import leases
from annotation.queues.conflicts import ConflictError, has_conflict, row_key
from annotation.queues.definitions import QUEUES, Queue, work_table
from annotation.queues.documents import DocumentCache
from annotation.queues.messages import Accept, Action, Answer, Judge, Rate, Reject, Skip, Undo
from annotation.queues.refusals import (
    NotBanglaError,
    NotGivenError,
    OwnQuestionError,
    WrongActionError,
)
from annotation.queues.tally import tracking
from annotation.team.checks.answers import record_answer
from annotation.team.checks.serving import double_share_of
from bnqa.bangla.text import bangla_share, one_line, snap
from bnqa.errors import UserError
from bnqa.records import Label
from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.agreement import CRITERIA
from bnqa.store.double_labelling import ask_second
from bnqa.store.retractions.conditions import is_retracted
from bnqa.store.schema.app import Lease, ratings
from bnqa.store.schema.audit import audit_verdicts
from bnqa.store.views import has_viewed
from bnqa.store.work import (
    Judgement,
    Wording,
    append_labels,
    check_label,
    record_wording,
)
from bnqa.store.written import is_writer

_ALLOWED: dict[str, tuple[type[Action], ...]] = {
    "verify": (Accept, Reject),
    "rate": (Rate,),
    "audit": (Judge,),
}
# A page of release 0.3.0 sends its audits, which are labels, to these queues.
_FORMER_QUEUES = {"answer": "audit", "multi": "audit-multi"}


def apply(
    db: Connection,
    document_cache: DocumentCache,
    queue: Queue,
    author: str,
    action: Action,
    settings: AnnotationSettings,
) -> Lease:
    """Work on an expired lease is still saved, unless it conflicts with newer work."""
    lease = leases.find(db, action.lease)
    if lease and _FORMER_QUEUES.get(lease.queue) == queue.name:
        queue = QUEUES[lease.queue]
    if lease is None or (lease.author, lease.queue) != (author, queue.name):
        raise NotGivenError
    if not isinstance(action, (Skip, Undo, *_ALLOWED.get(queue.kind, (Answer,)))):
        raise WrongActionError(queue.name, action)
    received, is_done = lease.action_keys or (), lease.state == "done"
    if action.key in received or (is_done and isinstance(action, Skip)):
        return lease
    # Being disqualified shows that the last card was planted, so its verdict must not change.
    if queue.kind == "audit" and record_of(db, author).is_disqualified:
        return lease
    changes: dict[str, Any] = {"action_keys": (*received, action.key)}
    if isinstance(action, (Skip, Undo)) and not is_done:
        if isinstance(action, Skip):
            changes["state"] = "skipped"
        elif lease.state == "skipped":
            changes["state"] = "held"
        leases.change(db, lease.id, **changes)
        return lease

    if isinstance(action, (Answer, Judge)) and is_writer(db, lease.item_id, author):
        raise OwnQuestionError
    key = row_key(lease, action.key)
    if has_conflict(db, lease, action) and not _is_stored(db, queue, key):
        raise ConflictError
    with tracking(db, lease.item_id):
        if queue.kind == "verify":
            is_new = record_wording(db, _wording(key, lease, action))
        elif queue.kind == "rate":
            is_new = _record_rating(db, key, lease, action)
        elif queue.kind == "audit":
            is_new = _record_verdict(db, key, lease, action)
        else:
            is_new = _record_answer(db, document_cache, key, lease, action)
            if is_new and not lease.purpose:
                share = double_share_of(db, lease, settings)
                ask_second(db, queue.task, lease.item_id, lease.question, share)
        if is_new and isinstance(action, Undo):
            changes |= {"state": "held", "finished_at": None}
        elif is_new:
            changes |= {"state": "done", "finished_at": time.time(), "seconds": action.seconds}
        leases.change(db, lease.id, **changes)
    return lease


def _is_stored(db: Connection, queue: Queue, key: str) -> bool:
    """A lease from release 0.3.0, or from before a restore, does not list all of its actions."""
    table = work_table(queue.kind)
    return db.scalar(select(table.c.id).where(table.c.key == key)) is not None


def _undone_key(lease: Lease, action: Action) -> str | None:
    """The row that an undo retracts. What that row replaced then counts again."""
    if isinstance(action, Undo) and lease.action_keys:
        return row_key(lease, lease.action_keys[-1])
    return None


def _wording(key: str, lease: Lease, action: Action) -> Wording:
    fields: dict[str, Any] = {"action": "retracted", "text": lease.question}
    if isinstance(action, Reject):
        fields |= {"action": "rejected", "reason": action.reason}
    elif isinstance(action, Accept):
        fields = {"action": "verified", "text": one_line(action.text)}
        if not bangla_share(fields["text"]):
            raise NotBanglaError
    return Wording(
        key=key,
        item_id=lease.item_id,
        made_by="human",
        author=lease.author,
        seconds=action.seconds,
        retracts=_undone_key(lease, action),
        **fields,
    )


def _replaced_row(db: Connection, table: Table, lease: Lease) -> Any:
    """The marks that stood when the lease was given out, unless they were retracted since."""
    was_seen = table.c.key.in_(lease.seen or ())
    return db.execute(select(table).where(was_seen, ~is_retracted(table, table))).first()


def _record_rating(db: Connection, key: str, lease: Lease, action: Action) -> bool:
    if _is_stored(db, QUEUES[lease.queue], key):
        return False
    row = {"key": key, "item_id": lease.item_id, "question": lease.question, "author": lease.author}
    source: object = action
    if isinstance(action, Undo):  # back to the marks that this lease replaced, if any
        source = _replaced_row(db, ratings, lease)
    marks = {name: getattr(source, name, None) for name in CRITERIA}
    db.execute(insert(ratings), row | marks | {"created_at": time.time()})
    return True


def _record_verdict(db: Connection, key: str, lease: Lease, action: Action) -> bool:
    marks: Any = action.marks if isinstance(action, Judge) else None
    if isinstance(action, Undo):  # back to the verdict that this lease replaced, if any
        marks = getattr(_replaced_row(db, audit_verdicts, lease), "marks", None)
    card_id, author = leases.key_of(lease), lease.author
    return record_verdict(
        db, key=key, card_id=card_id, marks=marks, author=author, seconds=action.seconds
    )


def _checked_label(document_cache: DocumentCache, lease: Lease, answer: Answer) -> Label:
    queue = QUEUES[lease.queue]
    if queue.task == "multi" and answer.kind not in ("summary_only", "none", "unsure"):
        raise UserError(f"A multi-document label cannot be of kind {answer.kind}.")
    if queue.kind == "review" and answer.kind == "unsure":
        raise BilingualError(
            "A ruling cannot be unsure. Skip the item instead.",
            "সিদ্ধান্তে “নিশ্চিত নই” দেওয়া যায় না। প্রশ্নটি এড়িয়ে যান।",
        )
    spans = tuple(dict.fromkeys((quote.start, quote.end) for quote in answer.answers))
    label = Label(answer.kind, spans, tuple(sorted(set(answer.summary))))
    shown = [document_cache.get(document_id) for document_id in lease.document_ids]
    check_label(label, [one.document.text for one in shown])
    text = shown[0].document.text
    for quote in answer.answers:
        span = (quote.start, quote.end)
        if text[quote.start : quote.end] != quote.text:
            raise UserError(f"The article does not have that answer at {span[0]}-{span[1]}.")
        if snap(text, *span) != span:
            raise BilingualError(
                f"The span {span[0]}-{span[1]} cuts a letter or a conjunct in two.",
                "উত্তরটি কোনো অক্ষর বা যুক্তাক্ষরের মাঝখানে কেটে গেছে। আবার সিলেক্ট করুন।",
            )
    for at, start, end in label.summary:
        if not shown[at].has_sentence((start, end)):
            raise UserError(f"The span {start}-{end} is not a sentence of document {at}.")
    return label


def _has_browsed_answers(db: Connection, lease: Lease) -> bool:
    """Such answers count as a suggestion. A ruling on people's labels is never blind."""
    if QUEUES[lease.queue].kind == "review" and lease.seen:
        return False
    return has_viewed(db, lease.author, lease.item_id)


def _record_answer(
    db: Connection, document_cache: DocumentCache, key: str, lease: Lease, action: Action
) -> bool:
    queue = QUEUES[lease.queue]
    label = _checked_label(document_cache, lease, action) if isinstance(action, Answer) else None
    judgement = Judgement(
        key=key,
        item_id=lease.item_id,
        task=queue.task,
        question=lease.question,
        document_ids=lease.document_ids,
        label=label,
        made_by="human",
        author=lease.author,
        adjudicates=queue.kind == "review",
        suggestion_shown=lease.suggestion is not None or _has_browsed_answers(db, lease),
        seconds=action.seconds,
        retracts=_undone_key(lease, action),
    )
    return record_answer(db, judgement) if lease.purpose else bool(append_labels(db, [judgement]))
