"""Checks: settled items that people answer again, to measure their accuracy."""

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text

from bnqa.records import Label
from bnqa.store.schema.columns import Json, Name, metadata
from bnqa.store.schema.core import Names, label_columns

# Append-only: a label that an admin has approved. An item's latest row for a task counts.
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

# Append-only, and apart from `labels`, so that no query mistakes an answer for a label.
check_answers = Table(
    "check_answers",
    metadata,
    *label_columns(),
    Index(None, "author", "item_id"),
)
