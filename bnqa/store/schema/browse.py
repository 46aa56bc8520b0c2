"""What browsing records: work that an admin sent back, and whose answers an admin has seen."""

from sqlalchemy import Column, Double, ForeignKey, Integer, Table, Text

from bnqa.store.schema.columns import Name, metadata

# Append-only. The work itself is taken out of force by retractions in its own table.
send_backs = Table(
    "send_backs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("item_id", ForeignKey("items.id"), nullable=False, index=True),
    Column("queue", Name, nullable=False),  # in which the work is done again
    Column("recipient", Name, nullable=False, index=True),
    Column("author", Name, nullable=False),
    Column("note", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("retracts", Name),  # the key of the row that this one withdraws
)

# `author` has seen answers of others to the item, and so can no longer label it blind.
views = Table(
    "views",
    metadata,
    Column("item_id", ForeignKey("items.id"), primary_key=True),
    Column("author", Name, primary_key=True),
)
