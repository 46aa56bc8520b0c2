"""Articles that are handed to people, for them to write a question on."""

from sqlalchemy import Column, Double, ForeignKey, Index, Table

from bnqa.store.schema.columns import Name, metadata
from bnqa.store.schema.core import Names

# As `leases`, but the item does not exist until the question is saved.
article_leases = Table(
    "article_leases",
    metadata,
    Column("id", Name, primary_key=True),
    Column("document_id", ForeignKey("documents.id"), nullable=False),
    Column("author", Name, nullable=False),
    Column("tab", Name),
    Column("state", Name, nullable=False),  # held, lapsed, skipped or done
    Column("taken_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("item_id", ForeignKey("items.id")),  # the question, while the state is done
    Column("action_keys", Names, nullable=False),
    Index(None, "state", "author"),
)
