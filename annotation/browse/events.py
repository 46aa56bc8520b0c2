"""Everything that people and models have said of an item, as one list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Connection, Row, Select, Table, bindparam, select

from annotation.audit.auditors import standing
from annotation.audit.parts import QUEUE_OF, UNCERTIFIED
from annotation.audit.verdicts import CONFIRMED
from bnqa.records import CHAT, WRITTEN, Label, Task
from bnqa.store.agreement import CRITERIA
from bnqa.store.history import in_force, latest_labels, oldest_first, standing_wordings
from bnqa.store.retractions.conditions import SENT_BACK
from bnqa.store.schema.app import LABEL_QUEUES, ratings
from bnqa.store.schema.audit import audit_batches, audit_cards, audit_rows, audit_verdicts
from bnqa.store.schema.browse import send_backs
from bnqa.store.schema.checks import check_answers
from bnqa.store.schema.core import labels, predictions, wordings

# Append-only, with growing ids.
HISTORY_TABLES = (wordings, labels, check_answers, audit_verdicts, ratings, send_backs)
IS_PSEUDO_LABEL = (audit_rows.c.state == "certified") & audit_rows.c.label.is_not(None)
REVIEW_QUEUES: dict[Task, str] = {"single": "review", "multi": "review-multi"}

Action = Literal[
    "proposed", "verified", "rejected", "labelled", "ruled", "checked", "predicted", "certified",
    "audited", "rated", "retracted", "restored", "sent_back", "withdrawn",
]  # fmt: skip
Rows = Sequence[Row[Any]]


class Event(Struct, kw_only=True, omit_defaults=True):
    action: Action
    author: str  # a pseudonym, or a predictor
    queue: str  # in which such work is done
    key: str = ""
    at: float | None = None  # predictions have no date
    made_by: str = "human"
    stands: bool = False  # neither retracted nor replaced; of a send-back, not yet dealt with
    question: str | None = None  # as it was written or shown
    label: Label | None = None
    documents: tuple[str, ...] = ()
    answers: list[str] = []  # the texts of the label's spans
    summary: list[str] = []
    marks: dict[str, int] | None = None  # an audit's verdict, or a rating
    card: str | None = None
    reason: str | None = None
    recipient: str | None = None
    note: str | None = None
    suggestion_shown: bool = False
    is_planted: bool = False
    is_from_audit: bool = False  # the label or wording that a verdict of "right" gives
    is_written: bool = False  # a question's first wording, from the Write screen


def select_rows(table: Table, *columns: Any) -> Select[Any]:
    """A query in which `item_id` is known. A verdict has it from its card."""
    source = table.join(audit_cards) if table is audit_verdicts else table
    return select(*columns).select_from(source)


def item_column(table: Table) -> Any:
    return (audit_cards if table is audit_verdicts else table).c.item_id


@cache
def _query(table: Table) -> Select[Any]:
    ids: Any = bindparam("items", expanding=True)
    if table is audit_rows:  # a pseudo-label may outlive the prediction that it was
        query = select(audit_rows, *audit_batches.c["predictor", "task"]).join(audit_batches)
        return query.where(audit_rows.c.item_id.in_(ids), IS_PSEUDO_LABEL)
    shown = audit_cards.c["item_id", "task", "question", "document_ids", "label", "planted"]
    of_card = (*shown, audit_cards.c.uncertified) if table is audit_verdicts else ()
    query = select_rows(table, table, *of_card)
    query = query.where(item_column(table).in_(ids))
    return query if table is predictions else query.order_by(*oldest_first(table))


def read_events(db: Connection, ids: Sequence[str]) -> dict[str, list[Event]]:
    """For a batch of items: oldest first, and then the predictions."""
    events: dict[str, list[Event]] = {item_id: [] for item_id in ids}
    for table, convert in _CONVERTERS.items():
        by_item = defaultdict(list)
        for row in db.execute(_query(table), {"items": ids}).all():
            by_item[row.item_id].append(row)
        for item_id, rows in by_item.items():
            events[item_id] += convert(rows)
    for own in events.values():
        own.sort(key=lambda event: (event.at is None, event.at))
        _close_send_backs(own)
    return events


def _keys(rows: Iterable[Row[Any]]) -> set[str]:
    return {row.key for row in rows}


def _event(row: Row[Any], action: Action, queue: str, live: set[str], **more: Any) -> Event:
    key = row.key
    return Event(
        action=action,
        author=row.author,
        queue=queue,
        key=key,
        at=row.created_at,
        stands=key in live,
        is_from_audit=key.startswith(CONFIRMED),
        **more,
    )


def _retraction(row: Row[Any], rows: Rows, queue: str) -> Iterator[Event]:
    """A send-back's retractions give no event, since the send-back has one."""
    if not row.key.startswith(SENT_BACK):
        action: Action = "retracted"
        retracted = {one.key: one.retracts for one in rows}
        target = row.retracts
        while target := retracted.get(target):
            action = "restored" if action == "retracted" else "retracted"
        yield _event(row, action, queue, set(), made_by=row.made_by)


def _of_wordings(rows: Rows) -> Iterator[Event]:
    live = _keys(standing_wordings(rows))
    for row in rows:
        if row.action == "retracted":
            yield from _retraction(row, rows, "verify")
        else:
            said = {"question": row.text, "reason": row.reason, "made_by": row.made_by}
            event = _event(row, row.action, "verify", live, **said)
            event.is_written = row.key == row.item_id and row.key.startswith(f"{WRITTEN}:")
            if row.author.startswith(f"{CHAT} "):  # the rest is a hash of its model and prompt
                event.author = CHAT
            yield event


def _answer(row: Row[Any]) -> dict[str, Any]:
    return {"question": row.question, "label": row.label, "documents": row.document_ids}


def _of_labels(rows: Rows, action: Action = "labelled") -> Iterator[Event]:
    for task in {row.task for row in rows}:
        own = [row for row in rows if row.task == task]
        live = _keys(latest_labels(own))
        for row in own:
            queue = (REVIEW_QUEUES if row.adjudicates else LABEL_QUEUES)[task]
            if row.label is None:
                yield from _retraction(row, own, queue)
            else:
                how = {"made_by": row.made_by, "suggestion_shown": row.suggestion_shown}
                done: Action = "ruled" if row.adjudicates else action
                yield _event(row, done, queue, live, **_answer(row), **how)


def _of_verdicts(rows: Rows) -> Iterator[Event]:
    live = _keys(standing(rows))
    for row in rows:
        queue = UNCERTIFIED if row.uncertified else QUEUE_OF[row.task]
        if row.marks is None:
            yield from _retraction(row, rows, queue)
        else:
            card = {"card": row.card_id, "is_planted": row.planted, "marks": row.marks}
            card |= _answer(row) | {"made_by": row.made_by}
            yield _event(row, "audited", queue, live, **card)


def _of_ratings(rows: Rows) -> Iterator[Event]:
    live = _keys({row.author: row for row in in_force(rows) if not row.retracts}.values())
    for row in rows:
        if row.grammar is None:
            yield from _retraction(row, rows, "rate")
        else:
            marks = {name: getattr(row, name) for name in CRITERIA}
            yield _event(row, "rated", "rate", live, question=row.question, marks=marks)


def _of_send_backs(rows: Rows) -> Iterator[Event]:
    live = _keys(row for row in in_force(rows) if not row.retracts)
    for row in rows:
        action: Action = "withdrawn" if row.retracts else "sent_back"
        yield _event(row, action, row.queue, live, recipient=row.recipient, note=row.note)


def _of_models(rows: Rows, action: Action = "predicted") -> Iterator[Event]:
    # An answer and its summary are certified in rows of their own.
    for row in {(row.predictor, row.task, row.label): row for row in rows}.values():
        who = {"author": row.predictor, "made_by": "model", "queue": LABEL_QUEUES[row.task]}
        yield Event(action=action, stands=True, **who, **_answer(row))


def _close_send_backs(events: list[Event]) -> None:
    """A send-back ends once its recipient has done the work again, or a later one replaces it."""
    ended = set()
    for one in reversed(events):
        work = one.recipient or one.author, one.queue
        if one.stands and one.at is not None:
            one.stands = one.action != "sent_back" or work not in ended
            ended.add(work)


_CONVERTERS: dict[Table, Any] = {
    wordings: _of_wordings,
    labels: _of_labels,
    check_answers: lambda rows: _of_labels(rows, "checked"),
    audit_verdicts: _of_verdicts,
    ratings: _of_ratings,
    send_backs: _of_send_backs,
    predictions: _of_models,
    audit_rows: lambda rows: _of_models(rows, "certified"),
}
