"""Retracting one person's work on some items, and undoing that.

What to append is decided under the write lock, so it takes account of every save before it.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Table, insert, select

from bnqa.records import TRUSTED, Task
from bnqa.store.double_labelling import ask_second
from bnqa.store.history import (
    current_wording,
    in_force,
    label_histories,
    latest_labels,
    oldest_first,
    standing_wordings,
    wording_histories,
)
from bnqa.store.retractions import retract_label, retract_wording
from bnqa.store.retractions.conditions import UNDOING, key_prefix
from bnqa.store.retractions.scope import Scope
from bnqa.store.schema.app import LABEL_QUEUES, leases, ratings
from bnqa.store.schema.audit import audit_cards, audit_verdicts
from bnqa.store.schema.checks import check_answers
from bnqa.store.schema.core import items
from bnqa.store.work import append_labels, record_wordings


class Retraction(Struct, frozen=True, kw_only=True):
    """One batch of `bnqa retract`."""

    scope: Scope
    undo: bool
    items: list[str]
    also: frozenset[str] = frozenset()  # the keys of the scope's reopened rulings
    double_share: float

    def due(self, history: Sequence[Any], own: Sequence[Any]) -> list[Any]:
        """The rows to retract: those of `own` in the scope, or for an undo their retractions."""
        author, since = self.scope.author, self.scope.since
        keys = {row.key for row in own if row.author == author and row.created_at >= since}
        keys |= self.also
        made = [row for row in in_force(history) if row.key.startswith(key_prefix(author))]
        if self.undo:
            return [row for row in made if row.retracts in keys]
        # Even a row that is out of force already, since what retracted it may be undone.
        keys -= {row.retracts for row in made}
        return [row for row in history if row.key in keys]

    def new_key(self) -> str:
        return (UNDOING if self.undo else key_prefix(self.scope.author)) + secrets.token_hex(12)


def apply_retraction(db: Connection, batch: Retraction) -> None:
    labelled = {task: label_histories(db, batch.items, task) for task in LABEL_QUEUES}
    worded, judged = [], []
    for item_id, history in wording_histories(db, batch.items).items():
        if due := batch.due(history, _stated_wordings(history)):
            answers = [
                row for task in LABEL_QUEUES for row in latest_labels(labelled[task][item_id])
            ]
            if not (batch.undo and _unsettles_newer_answers(history, due, answers)):
                worded += due
    for history in (one for by_item in labelled.values() for one in by_item.values()):
        due = batch.due(history, [row for row in history if row.label])
        judged += [row for row in due if not (batch.undo and _rules_on_newer_labels(history, row))]
    append_labels(db, [retract_label(row, batch.new_key()) for row in judged])
    record_wordings(db, [retract_wording(row, batch.new_key()) for row in worded])
    _ask_seconds(db, {(row.task, row.item_id) for row in judged}, batch.double_share)

    cards = select(audit_cards.c.id).where(audit_cards.c.item_id.in_(batch.items))
    on_cards = audit_verdicts.c.card_id.in_(cards)
    _retract_marks(db, batch, audit_verdicts, on_cards, "marks", ("card_id", "made_by"))
    on_items = ratings.c.item_id.in_(batch.items)
    _retract_marks(db, batch, ratings, on_items, "grammar", ("item_id", "question"))
    # Otherwise the person could tell their checks: only those would still be in force.
    own = (check_answers.c.author == batch.scope.author) & check_answers.c.item_id.in_(batch.items)
    shown = "item_id", "task", "question", "document_ids", "suggestion_shown"
    _retract_marks(db, batch, check_answers, own, "label", (*shown, "made_by", "adjudicates"))


def _stated_wordings(history: Sequence[Any]) -> list[Any]:
    """Without those that format 1 took back, whose retraction would pass to an earlier one."""
    live = {row.key for row in in_force(history)}
    gone = live - {row.key for row in standing_wordings(history)}
    return [row for row in history if row.action != "retracted" and row.key not in gone]


def _saved_since(retraction: Any, rows: Sequence[Any]) -> Iterator[Any]:
    return (
        row for row in rows if row.made_by in TRUSTED and row.created_at > retraction.created_at
    )


def _unsettles_newer_answers(history: list[Any], due: list[Any], answers: list[Any]) -> bool:
    """Whether undoing `due` would change or reject a question that was answered meanwhile."""
    now = current_wording(history)
    undone = [retract_wording(row, f"{UNDOING}{row.key}") for row in due]
    then = current_wording([*history, *undone])
    if not (now and then) or (then.text == now.text and then.action != "rejected"):
        return False
    return any(row.question == now.text for row in _saved_since(due[0], answers))


def _rules_on_newer_labels(history: list[Any], retraction: Any) -> bool:
    """Whether it retracts a ruling that would overrule labels given meanwhile, unseen."""
    if not retraction.adjudicates:
        return False
    newer = list(_saved_since(retraction, latest_labels(history)))
    return bool(newer) and not any(row.adjudicates for row in newer)


def _ask_seconds(db: Connection, changed: set[tuple[Task, str]], share: float) -> None:
    """As after a save, on the items that were given out in the app or in a batch."""
    query = select(leases.c.queue, *items.c["id", "question"]).join_from(leases, items).distinct()
    query = query.where(leases.c.item_id.in_({item_id for _, item_id in changed}))
    for queue, item_id, question in db.execute(query).all() if changed else ():
        for task in LABEL_QUEUES:
            if queue == LABEL_QUEUES[task] and (task, item_id) in changed:
                ask_second(db, task, item_id, question, share)


def _retract_marks(
    db: Connection, batch: Retraction, table: Table, where: Any, mark: str, copied: Sequence[str]
) -> None:
    history = db.execute(select(table).where(where).order_by(*oldest_first(table))).all()
    if due := batch.due(history, [row for row in history if getattr(row, mark)]):
        now = max(time.time(), history[-1].created_at)
        rows = [
            {name: getattr(row, name) for name in (*copied, "author")}
            | {"key": batch.new_key(), "retracts": row.key, "created_at": now}
            for row in due
        ]
        db.execute(insert(table), rows)
