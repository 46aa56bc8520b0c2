"""Whose answers a person has seen outside the queues. Their own label is then not blind."""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select

from bnqa.store.database import upsert
from bnqa.store.schema.browse import views

_VIEW = select(views.c.author).filter_by(item_id=bindparam("item"), author=bindparam("author"))


def record_views(db: Connection, author: str, ids: Iterable[str]) -> None:
    upsert(db, views, [{"item_id": one, "author": author} for one in ids], replace=False)


def has_viewed(db: Connection, author: str, item_id: str) -> bool:
    return db.scalar(_VIEW, {"item": item_id, "author": author}) is not None
