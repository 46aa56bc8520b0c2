"""Checks: settled items that people answer again, to measure their accuracy."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from bnqa.records import Label
from bnqa.store.schema.columns import Json, Name, metadata
from bnqa.store.schema.core import Names

# Append-only: an admin's word that a label is right. An item's latest row for a task stands.
checks = Table(
    "checks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("item_id", ForeignKey("items.id"), nullable=False),
    Column("task", Name, nullable=False),
    Column("question", Text, nullable=False),
    Column("document_ids", Names, nullable=False),
    Column("label", Json(Label)),  # null unmarks the item
    Column("note", Text, nullable=False),
    Column("author", Name, nullable=False),
    Column("created_at", Double, nullable=False),
    Index(None, "item_id", "task"),
)

# Append-only, with the columns of `labels`. Kept apart, so that nothing takes one for a label.
check_answers = Table(
    "check_answers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("item_id", ForeignKey("items.id"), nullable=False),
    Column("task", Name, nullable=False),
    Column("question", Text, nullable=False),
    Column("document_ids", Names, nullable=False),
    Column("kind", Name),
    Column("label", Json(Label)),
    Column("made_by", Name, nullable=False),
    Column("author", Name, nullable=False),
    Column("adjudicates", Boolean, nullable=False),
    Column("suggestion_shown", Boolean, nullable=False),
    Column("seconds", Double),
    Column("created_at", Double, nullable=False),
    Column("retracts", Name),
    Index(None, "author", "item_id"),
)
