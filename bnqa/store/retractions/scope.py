"""The part of a person's work that a retraction is about: where it is, and how much it is."""

from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Select, Table, case, false, func, select

from bnqa.store.retractions.conditions import (
    SUBJECT,
    Condition,
    has_content,
    is_retracted,
    key_prefix,
    starts_with,
)
from bnqa.store.schema.app import ratings
from bnqa.store.schema.audit import audit_cards, audit_verdicts
from bnqa.store.schema.checks import check_answers
from bnqa.store.schema.core import labels, wordings
from bnqa.store.schema.imports import imports

# Each table's kind of work, and the condition and name of any other kind in it.
_KINDS: dict[Table, tuple[str, Condition, str]] = {
    labels: ("labels", labels.c.adjudicates, "rulings"),
    # A written question's first wording has its item's id as key.
    wordings: ("translation_verdicts", wordings.c.key == wordings.c.item_id, "questions"),
    audit_verdicts: ("audit_verdicts", false(), ""),
    ratings: ("ratings", false(), ""),
}


class Scope(Struct, frozen=True):
    """One person's work that was saved at `since`, in Unix seconds, or later."""

    author: str
    since: float = 0.0

    def has_row(self, table: Table) -> Condition:
        return (table.c.author == self.author) & (table.c.created_at >= self.since)

    def retracted_keys(self, table: Table) -> Select[Any]:
        """Of the rows that `bnqa retract` keeps out of force, whatever their dates."""
        # Two ranges of indexes, so retractions that were undone cost no lookups.
        prefix, rows = key_prefix(self.author), table.alias()
        made = select(rows.c.key).where(starts_with(rows, prefix))
        undone = select(rows.c.retracts).where(starts_with(rows, prefix, "retracts"))
        live = table.alias()
        return select(live.c.retracts).where(live.c.key.in_(made.except_(undone)))

    def reopened_rulings(self, db: Connection) -> list[Any]:
        """The retractions of rulings that the person's imported labels made, with `--replace`."""
        own = select(imports.c.import_id).where(imports.c.author == self.author).distinct()
        ranges = [starts_with(labels, f"import:{one}:") for one in db.scalars(own)]
        query = select(*labels.c["key", "item_id"]).where(labels.c.created_at >= self.since)
        query = query.where(labels.c.adjudicates, labels.c.retracts.is_not(None))
        return [row for one in ranges for row in db.execute(query.where(one))]


def count_work(db: Connection, scope: Scope, *, retracted: bool = False) -> dict[str, int]:
    """The work in force, or `retracted`, by kind. Work that was corrected counts once."""
    found: dict[str, int] = {}
    for table, (kind, is_other, other) in _KINDS.items():
        keys, says = scope.retracted_keys(table), has_content(table, table)
        if retracted and not db.scalar(keys.limit(1)):
            continue
        is_out = table.c.key.in_(keys)
        counted = is_out | ~says if retracted else ~is_out
        counted &= ~is_retracted(table, table, with_person=False)
        latest = func.max(table.c.created_at)
        each = select(func.max(case((is_other, 1), else_=0)).label("is_other"))
        each = each.where(scope.has_row(table), table.c.retracts.is_(None), counted)
        # Not where the author's last row on the subject takes it back.
        each = each.group_by(*table.c[SUBJECT[table]]).having(latest.filter(says) == latest)
        rows = each.subquery()
        total, others = db.execute(select(func.count(), func.sum(rows.c.is_other))).one()
        found |= {kind: total - (others or 0), other: others}
    return {kind: count for kind, count in found.items() if count}


def items_to_change(db: Connection, scope: Scope, *, undo: bool) -> list[str]:
    def select_from(table: Table, item_id: Any) -> Select[Any]:
        is_out = is_retracted(table, table, with_person=True)
        is_own = scope.has_row(table) & has_content(table, table)
        return select(item_id).where(is_own, is_out if undo else ~is_out)

    queries = [select_from(table, table.c.item_id) for table in (labels, wordings, ratings)]
    on_cards = select_from(audit_verdicts, audit_cards.c.item_id)
    queries.append(on_cards.select_from(audit_verdicts.join(audit_cards)))
    queries.append(select(check_answers.c.item_id).filter_by(author=scope.author))
    found = {one for query in queries for one in db.scalars(query)}
    return sorted(found | {row.item_id for row in scope.reopened_rulings(db)})
