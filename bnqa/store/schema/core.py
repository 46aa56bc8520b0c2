"""Pages, questions, and what people and models said of them. Times are Unix seconds."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
)

from bnqa.records import Block, Evidence, Label
from bnqa.store.schema.columns import Json, Name, metadata, retractions_index

Names = Json(tuple[str, ...])

# A Bangla article, or an imported text. Its split never changes.
pages = Table(
    "pages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("wiki_id", BigInteger, unique=True),
    Column("title", Name, nullable=False),
    Column("split", Name, nullable=False),
    Column("document_id", Name),  # its newest cleaned text
    Column("dropped", Name),  # why it gives no text
)

# Every title that leads to a page: its own, earlier ones and redirects.
page_titles = Table(
    "page_titles",
    metadata,
    Column("title", Name, primary_key=True),
    Column("page_id", ForeignKey("pages.id"), nullable=False, index=True),
)

# Frozen text, keyed by its content. Text from a pool has no page.
documents = Table(
    "documents",
    metadata,
    Column("id", Name, primary_key=True),
    Column("page_id", ForeignKey("pages.id"), index=True),
    Column("title", Name, nullable=False),
    Column("url", Text),
    Column("revision_id", BigInteger),
    Column("license", Text),
    Column("see_also", Names, nullable=False),
    Column("blocks", Json(tuple[Block, ...]), nullable=False),
    Column("text", Text, nullable=False),
)

# One question. `question` and `verified_by` follow from its wordings.
items = Table(
    "items",
    metadata,
    Column("id", Name, primary_key=True),
    Column("origin", Name, nullable=False),  # nq, generated, or an import's name
    Column("question_source", Name, nullable=False),  # translated, native or generated
    Column("question_en", Text),
    Column("en_title", Name, index=True),
    Column("sidebar_title", Name),  # the Bangla link of NQ's own copy of the page
    Column("page_id", ForeignKey("pages.id"), index=True),
    Column("document_id", ForeignKey("documents.id"), index=True),
    Column("question", Text),
    Column("verified_by", Name),  # human or simulated; null until checked
    Column("rejected", Name),  # why its wording was turned down
    Column("dropped", Name),  # why link, fetch or clean gave it no article
    Column("evidence", Json(Evidence)),
)

# The documents of a multi-document item, its own article first. Fewer than two: not one.
document_sets = Table(
    "document_sets",
    metadata,
    Column("item_id", ForeignKey("items.id"), primary_key=True),
    Column("key", Name, nullable=False),  # of the inputs that they were gathered from
    Column("size", Integer, nullable=False),
    Column("document_ids", Names, nullable=False),
)

# Append-only: each translation of a question and each verdict on it.
wordings = Table(
    "wordings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("item_id", ForeignKey("items.id"), nullable=False, index=True),
    Column("action", Name, nullable=False),
    Column("text", Text, nullable=False),
    Column("reason", Text),
    Column("made_by", Name, nullable=False),
    Column("author", Name, nullable=False),
    Column("seconds", Double),
    Column("created_at", Double, nullable=False),
    Column("retracts", Name),  # the key of the wording that this row takes out of force
    Index(None, "author", "created_at"),
    retractions_index(),
)


def label_columns() -> list[Column[Any]]:
    return [
        Column("id", Integer, primary_key=True),
        Column("key", Name, nullable=False, unique=True),
        Column("item_id", ForeignKey("items.id"), nullable=False),
        Column("task", Name, nullable=False),
        Column("question", Text, nullable=False),
        Column("document_ids", Names, nullable=False),
        Column("kind", Name),
        Column("label", Json(Label)),  # null retracts the author's label, or `retracts`
        Column("made_by", Name, nullable=False),
        Column("author", Name, nullable=False),
        Column("adjudicates", Boolean, nullable=False),
        Column("suggestion_shown", Boolean, nullable=False),
        Column("seconds", Double),
        Column("created_at", Double, nullable=False),
        Column("retracts", Name),  # the key of the label that this row takes out of force
    ]


# Append-only: each label, with the exact question and text that it was made on.
labels = Table(
    "labels",
    metadata,
    *label_columns(),
    Index(None, "item_id", "task"),
    retractions_index(),
    Index(None, "author", "created_at"),
)

# What an item's labels come to. Only a settled item has a label that counts.
gold = Table(
    "gold",
    metadata,
    Column("item_id", ForeignKey("items.id"), primary_key=True),
    Column("task", Name, primary_key=True),
    Column("state", Name, nullable=False, index=True),  # settled, disputed, unsure or stale
    Column("label_id", ForeignKey("labels.id")),
)

# Each predictor's answers. One counts only while its question and documents are the item's.
predictions = Table(
    "predictions",
    metadata,
    Column("item_id", ForeignKey("items.id"), primary_key=True),
    Column("task", Name, primary_key=True),
    Column("predictor", Name, primary_key=True),
    Column("model", Name, nullable=False),  # the key of the predictor's version
    Column("question", Text, nullable=False),
    Column("document_id", Name, nullable=False),
    Column("document_ids", Names, nullable=False),
    Column("kind", Name, nullable=False),
    Column("label", Json(Label), nullable=False),
    Column("confidence", Double, nullable=False),
    Column("summary_confidence", Double, nullable=False),
    Column("round", Integer, nullable=False),  # of self-training
    Index(None, "task", "predictor", "model"),
)

# Help for annotators, on training items only.
hints = Table(
    "hints",
    metadata,
    Column("item_id", ForeignKey("items.id"), primary_key=True),
    Column("task", Name, primary_key=True),
    Column("key", Name, nullable=False),
    Column("document_ids", Names, nullable=False),
    Column("ranking", Json(tuple[tuple[int, int], ...]), nullable=False),  # (document, block)
    Column("suggestion", Json(Label)),
    Column("priority", Double, nullable=False),  # 0 to 1: what a label would teach the model
)

# Likely faults in a translation, for the person who verifies it.
flags = Table(
    "flags",
    metadata,
    Column("item_id", ForeignKey("items.id"), primary_key=True),
    Column("question", Text, nullable=False),
    Column("flags", Names, nullable=False),
)

# Small named values: a stage's key and report, money spent, the certification ledger.
notes = Table(
    "notes",
    metadata,
    Column("name", Name, primary_key=True),
    Column("value", Json(), nullable=False),
)
SPENT = "google characters"  # a restore never lowers it
