"""People's work: append-only wordings and labels, and what each item's labels come to."""

import time
from collections.abc import Sequence
from itertools import combinations
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, Row, Table, bindparam, delete, insert, select, update

from bnqa.errors import UserError
from bnqa.metrics import RIGHT_AT, sentence_f1, token_f1
from bnqa.records import TRUSTED, Label, MadeBy, Task
from bnqa.store.database import upsert
from bnqa.store.tables import document_sets, documents, gold, items, labels, wordings


class Wording(Struct, frozen=True, kw_only=True):
    """A Bangla wording of a question, or a verdict on one. A repeated `key` changes nothing.

    `proposed` awaits checking, `verified` accepts or edits, `rejected` gives a `reason`, and
    `retracted` takes back the author's last verdict.
    """

    key: str
    item_id: str
    action: Literal["proposed", "verified", "rejected", "retracted"]
    text: str
    made_by: MadeBy
    author: str
    reason: str | None = None
    seconds: float | None = None


class Judgement(Struct, frozen=True, kw_only=True):
    """A label on the exact question and documents shown. A repeated `key` changes nothing."""

    key: str
    item_id: str
    task: Task
    question: str
    document_ids: tuple[str, ...]
    label: Label | None  # None takes back the author's earlier label
    made_by: MadeBy
    author: str
    adjudicates: bool = False
    suggestion_shown: bool = False
    seconds: float | None = None


def _append(db: Connection, table: Table, row: dict[str, Any]) -> bool:
    if db.scalar(select(table.c.id).where(table.c.key == row["key"])) is not None:
        return False
    db.execute(insert(table), row | {"created_at": time.time()})
    return True


def record_wording(db: Connection, wording: Wording) -> bool:
    """Append a wording; False if it was there already. A changed question unsettles its labels."""
    if not _append(db, wordings, asdict(wording)):
        return False
    history = db.execute(_WORDINGS, {"item": wording.item_id}).all()
    standing: list[Row[Any]] = []
    for row in history:
        if row.action != "retracted":
            standing.append(row)
        elif own := [earlier for earlier in standing if earlier.author == row.author]:
            standing.remove(own[-1])
    current = max(standing, key=_authority, default=None)
    values: dict[str, Any] = {"question": None, "verified_by": None, "rejected": None}
    if current is not None:
        values["question"] = current.text
        if current.action == "rejected":
            values["rejected"] = current.reason or "rejected"
        elif current.action == "verified" and current.made_by in TRUSTED:
            values["verified_by"] = current.made_by
    db.execute(_UPDATE_ITEM, values | {"item": wording.item_id})
    for task in db.scalars(_LABELLED_TASKS, {"item": wording.item_id}).all():
        settle(db, wording.item_id, task)
    return True


def _authority(wording: Row[Any]) -> tuple[bool, bool, int]:
    """A verdict outranks a proposal and a person a model; among equals the latest stands."""
    is_verdict = wording.action != "proposed" and wording.made_by in TRUSTED
    return is_verdict, wording.made_by == "human", wording.id


def check_label(label: Label, texts: Sequence[str]) -> None:
    """Refuse a label that does not fit its kind, or the frozen texts that it points into."""
    if bool(label.answers) != (label.kind == "span"):
        raise UserError(f"A label of kind {label.kind} cannot have {len(label.answers)} answers.")
    if label.kind == "summary_only" and not label.summary:
        raise UserError("A summary-only label needs at least one sentence.")
    if label.summary and label.kind not in ("span", "yes", "no", "summary_only"):
        raise UserError(f"A label of kind {label.kind} cannot have a summary.")
    for at, start, end in [*((0, *span) for span in label.answers), *label.summary]:
        if not 0 <= at < len(texts):
            raise UserError(f"The item has {len(texts)} documents, so none is number {at}.")
        if not 0 <= start < end <= len(texts[at]) or texts[at][start:end].isspace():
            raise UserError(f"The span {start}-{end} holds no text of document {at}.")


def record_label(db: Connection, judgement: Judgement) -> bool:
    """Check and append a label; False if it was there already."""
    label = judgement.label
    if label is not None:
        check_label(label, [_text(db, document_id) for document_id in judgement.document_ids])
    if not _append(db, labels, asdict(judgement) | {"kind": label.kind if label else None}):
        return False
    settle(db, judgement.item_id, judgement.task)
    return True


def _text(db: Connection, document_id: str) -> str:
    text = db.scalar(_TEXT, {"document": document_id})
    if text is None:
        raise UserError(f"The store has no document {document_id}.")
    return text


def agree(first: Label, second: Label, text: str) -> bool:
    """Whether two labels on one article say the same, so that nobody need adjudicate."""
    if first.kind != second.kind:
        return False
    if first.kind == "span":
        others = [text[start:end] for start, end in second.answers]
        return any(token_f1(text[start:end], others) >= RIGHT_AT for start, end in first.answers)
    return first.kind != "summary_only" or sentence_f1(first.summary, second.summary) >= RIGHT_AT


def standing_labels(db: Connection, item_id: str, task: Task) -> list[Row[Any]]:
    """Each author's latest label, oldest first, unless it was taken back."""
    history = db.execute(_LABELS, {"item": item_id, "task": task})
    latest = {(row.author, row.adjudicates): row for row in history}
    return sorted((row for row in latest.values() if row.label), key=lambda row: row.id)


def settle(db: Connection, item_id: str, task: Task) -> None:
    """Work out an item's gold row from its labels."""
    standing = standing_labels(db, item_id, task)
    if not standing:
        db.execute(delete(gold).where(gold.c.item_id == item_id, gold.c.task == task))
        return
    question = db.scalar(_QUESTION, {"item": item_id})
    state, chosen = _verdict(db, [row for row in standing if row.question == question])
    row = {"item_id": item_id, "task": task, "state": state, "label_id": chosen and chosen.id}
    upsert(db, gold, [row])
    if chosen is not None:
        _pin_text(db, item_id, task, chosen.document_ids)


def _verdict(db: Connection, current: list[Row[Any]]) -> tuple[str, Row[Any] | None]:
    if not current:
        return "stale", None
    ranks = ("human", "simulated", "model")
    best = min(ranks.index(row.made_by) for row in current)
    sure = [row for row in current if row.made_by == ranks[best] and row.kind != "unsure"]
    if not sure:
        return "unsure", None
    if rulings := [row for row in sure if row.adjudicates]:
        return "settled", rulings[-1]
    for first, second in combinations(sure, 2):
        if first.document_ids != second.document_ids or not agree(
            first.label, second.label, _text(db, first.document_ids[0])
        ):
            return "disputed", None
    return "settled", sure[0]


def _pin_text(db: Connection, item_id: str, task: Task, document_ids: tuple[str, ...]) -> None:
    """A build may have moved the item to a newer revision while it was on someone's screen."""
    if task == "single":
        db.execute(_UPDATE_ITEM, {"item": item_id, "document_id": document_ids[0]})
    else:
        row = {"item_id": item_id, "key": "labelled", "size": len(document_ids)}
        upsert(db, document_sets, [row | {"document_ids": document_ids}])


# Built once, because every submission runs them.
_ITEM = bindparam("item")
_WORDINGS = select(wordings).where(wordings.c.item_id == _ITEM).order_by(wordings.c.id)
_LABELS = (
    select(labels)
    .where(labels.c.item_id == _ITEM, labels.c.task == bindparam("task"))
    .order_by(labels.c.id)
)
_LABELLED_TASKS = select(gold.c.task).where(gold.c.item_id == _ITEM)
_QUESTION = select(items.c.question).where(items.c.id == _ITEM)
_TEXT = select(documents.c.text).where(documents.c.id == bindparam("document"))
_UPDATE_ITEM = update(items).where(items.c.id == _ITEM)
