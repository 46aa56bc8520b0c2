"""Bring a store to the current format."""

from typing import TYPE_CHECKING

from bnqa.store import app_tables, nq_tables, related_tables, tables, wiki_tables  # noqa: F401
from bnqa.store.columns import metadata

if TYPE_CHECKING:
    from bnqa.store.database import Store


def migrate(store: "Store") -> None:
    with store.write() as db:
        metadata.create_all(db)
