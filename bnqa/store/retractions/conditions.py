"""Which rows of people's work are retracted, in SQL and in a history that has been read."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Table, and_, exists, tuple_

from bnqa.store.history import in_force, oldest_first
from bnqa.store.schema.app import ratings
from bnqa.store.schema.audit import audit_verdicts
from bnqa.store.schema.checks import check_answers
from bnqa.store.schema.columns import unindexed
from bnqa.store.schema.core import labels, wordings

Condition = ColumnElement[bool]

# These start the keys of the rows that `bnqa retract` and its `--undo` append.
RETRACTING, UNDOING = "person:", "person-undo:"
SENT_BACK = "send-back:"  # and of those that sending work back to its author appends

_LONGEST_CHAIN = 3  # an import retracts a ruling, its author is retracted, and that is undone
# What a row is about. An author's later row on the same subject replaces it.
SUBJECT = {
    wordings: ("item_id",),
    labels: ("item_id", "task", "adjudicates"),
    audit_verdicts: ("card_id",),
    ratings: ("item_id",),
    check_answers: ("item_id", "task"),
}


def key_prefix(author: str) -> str:
    return f"{RETRACTING}{author}:"


def starts_with(rows: FromClause, prefix: str, column: str = "key") -> Condition:
    """A range of keys, so that their index is used. `prefix` ends with a colon."""
    return (rows.c[column] > prefix) & (rows.c[column] < f"{prefix[:-1]};")


def has_content(table: Table, rows: FromClause) -> Condition:
    """The row of `table`, or of its alias `rows`, is a piece of work, not a retraction."""
    if table is wordings:
        return rows.c.action != "retracted"
    return rows.c[{audit_verdicts: "marks", ratings: "grammar"}.get(table, "kind")].is_not(None)


def is_retracted(
    table: Table, rows: FromClause, *, with_person: bool | None = None, depth: int = _LONGEST_CHAIN
) -> Condition:
    """A retraction in force names the row. `with_person` asks for `bnqa retract`'s, or others."""
    other = table.alias()
    if with_person or table is not labels:  # nothing retracts an undo there
        depth = min(depth, 2)
    found = exists().where(other.c.retracts == rows.c.key).correlate_except(other)
    if with_person is not None:
        # Not a range, which SQLite might prefer to the index of `retracts`.
        is_personal = other.c.key.startswith(RETRACTING)
        found = found.where(is_personal if with_person else ~is_personal)
    return found.where(~is_retracted(table, other, depth=depth - 1)) if depth > 1 else found


def _is_replaced(table: Table) -> Condition:
    """Its author has since corrected the row or taken it back, in a row that is not retracted."""
    later = table.alias()
    return (
        exists()
        .where(*(later.c[name] == table.c[name] for name in SUBJECT[table]))
        .where(unindexed(later.c.author) == table.c.author)
        .where(tuple_(*oldest_first(later)) > tuple_(*oldest_first(table)))
        .where(later.c.retracts.is_(None), ~is_retracted(table, later))
        .correlate_except(later)
    )


def is_standing(table: Table) -> Condition:
    """The row is its author's latest on its subject, and is in force."""
    return and_(has_content(table, table), ~is_retracted(table, table), ~_is_replaced(table))


def ignoring_people(history: Sequence[Any]) -> list[Any]:
    """A history as it would be if nobody had run `bnqa retract`."""
    return [row for row in history if not row.key.startswith((RETRACTING, UNDOING))]


def retracted_with_person(history: Sequence[Any]) -> list[Any]:
    """The rows of a history that `bnqa retract` keeps out of force."""
    if not any(row.retracts for row in history):
        return []
    named = {row.retracts for row in in_force(history) if row.key.startswith(RETRACTING)}
    return [row for row in history if row.key in named]
