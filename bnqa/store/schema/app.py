"""The web app's own tables. People appear in all but `people` by pseudonym, as `author`."""

from typing import NamedTuple

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text

from bnqa.records import Label, Task
from bnqa.store.schema.columns import Json, Name, metadata, partial_index, retractions_index
from bnqa.store.schema.core import Names

people = Table(
    "people",
    metadata,
    Column("author", Name, primary_key=True),
    Column("name", Name, nullable=False, unique=True),
    Column("role", Name, nullable=False),  # annotator or admin
    Column("token_hash", Name, unique=True),  # null once revoked
)

OFFLINE = "offline"  # the author of the leases on exported items
LABEL_QUEUES: dict[Task, str] = {"single": "answer", "multi": "multi"}  # as in `leases.queue`

# An item handed to a person, with exactly what they were shown.
leases = Table(
    "leases",
    metadata,
    Column("id", Name, primary_key=True),
    Column("queue", Name, nullable=False),
    Column("item_id", ForeignKey("items.id"), nullable=False),
    Column("author", Name, nullable=False),
    Column("state", Name, nullable=False),  # held, lapsed, skipped or done
    Column("question", Text, nullable=False),
    Column("document_ids", Names, nullable=False),
    Column("suggestion", Json(Label)),
    Column("card_id", Name),  # in the audit queues
    Column("taken_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("seconds", Double),
    Column("tab", Name),  # the browser tab that holds it; any of the author's if null
    Column("seen", Names),  # the keys of the rows that a save may replace
    Column("action_keys", Names),  # of the actions received, so that a repeat is ignored
    Column("purpose", Name),  # practice or check; null for real work
    Column("slot", Integer),  # a check's number in its author's schedule
    Index(None, "item_id", "queue"),
    Index(None, "author", "queue", "state", "finished_at", "seconds"),
    partial_index("ix_leases_checks", "author", not_null="purpose"),
)


class Lease(NamedTuple):
    """A row of `leases`."""

    id: str
    queue: str
    item_id: str
    author: str
    state: str
    question: str
    document_ids: tuple[str, ...]
    suggestion: Label | None
    card_id: str | None
    taken_at: float
    expires_at: float
    finished_at: float | None = None
    seconds: float | None = None
    tab: str | None = None
    seen: tuple[str, ...] | None = None
    action_keys: tuple[str, ...] | None = None
    purpose: str | None = None
    slot: int | None = None


# Items that `author` has labelled, and that somebody else must now label too.
second_opinions = Table(
    "second_opinions",
    metadata,
    Column("item_id", ForeignKey("items.id"), primary_key=True),
    Column("task", Name, primary_key=True),
    Column("author", Name, nullable=False),
)

# Append-only: marks from 1 to 5 for a generated question. Nulls take the author's marks back.
ratings = Table(
    "ratings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("item_id", ForeignKey("items.id"), nullable=False, index=True),
    Column("question", Text, nullable=False),
    Column("grammar", Integer),
    Column("relevance", Integer),
    Column("answerability", Integer),
    Column("author", Name, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("retracts", Name),  # the key of the rating that this row takes out of force
    retractions_index(),
)
