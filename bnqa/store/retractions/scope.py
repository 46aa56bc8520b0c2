"""The part of a person's work that a retraction is about: where it is, and how much it is."""

from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Select, Table, false, func, select

from bnqa.store.retractions.conditions import (
    Condition,
    has_content,
    is_replaced,
    is_retracted,
    is_standing,
    starts_with,
)
from bnqa.store.schema.app import ratings
from bnqa.store.schema.audit import audit_cards, audit_verdicts
from bnqa.store.schema.core import items, labels, wordings
from bnqa.store.schema.imports import imports


class Scope(Struct, frozen=True):
    """One person's work that was saved at `since`, in Unix seconds, or later."""

    author: str
    since: float = 0.0

    def has(self, table: Table) -> Condition:
        """The person's own rows, without those that only take something back."""
        is_own = (table.c.author == self.author) & (table.c.created_at >= self.since)
        return is_own & has_content(table, table)

    def reopened_rulings(self, db: Connection) -> list[Any]:
        """The retractions of rulings that the person's imported labels made, with `--replace`."""
        own = select(imports.c.import_id).where(imports.c.author == self.author).distinct()
        ranges = [starts_with(labels, f"import:{one}:") for one in db.scalars(own)]
        query = select(*labels.c["key", "item_id"]).where(labels.c.created_at >= self.since)
        query = query.where(labels.c.adjudicates, labels.c.retracts.is_not(None))
        return [row for one in ranges for row in db.execute(query.where(one))]


def count_work(db: Connection, scope: Scope, *, retracted: bool = False) -> dict[str, int]:
    """The work in force, or `retracted`, by kind. Work that was corrected counts once."""
    is_written = select(items.c.question_source == "native").where(items.c.id == wordings.c.item_id)
    found: dict[str, int] = {}
    for table, (kind, is_other, other) in {
        labels: ("labels", labels.c.adjudicates, "rulings"),
        wordings: ("translation_verdicts", is_written.scalar_subquery(), "questions"),
        audit_verdicts: ("audit_verdicts", false(), ""),
        ratings: ("ratings", false(), ""),
    }.items():
        query = select(func.count(), func.count().filter(is_other)).where(scope.has(table))
        if retracted:
            query = query.where(
                is_retracted(table, table, with_person=True),
                ~is_retracted(table, table, with_person=False),
                ~is_replaced(table, with_person=False),
            )
        total, others = db.execute(query if retracted else query.where(is_standing(table))).one()
        found |= {kind: total - others, other: others}
    return {kind: count for kind, count in found.items() if count}


def items_to_change(db: Connection, scope: Scope, *, undo: bool) -> list[str]:
    def select_from(table: Table, item_id: Any) -> Select[Any]:
        is_out = is_retracted(table, table, with_person=True)
        return select(item_id).where(scope.has(table), is_out if undo else ~is_out)

    queries = [select_from(table, table.c.item_id) for table in (labels, wordings, ratings)]
    on_cards = select_from(audit_verdicts, audit_cards.c.item_id)
    queries.append(on_cards.select_from(audit_verdicts.join(audit_cards)))
    found = {one for query in queries for one in db.scalars(query)}
    return sorted(found | {row.item_id for row in scope.reopened_rulings(db)})
