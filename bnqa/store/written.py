"""Questions that people wrote in the app. The first wording of each has its item's id as key."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, exists, insert, select

from bnqa.keys import digest
from bnqa.records import WRITTEN
from bnqa.store.schema.core import documents, items, wordings
from bnqa.store.work import Wording, record_wording

is_written = items.c.origin == WRITTEN
# The same items as a range of ids, for a search of the whole store: `origin` has no index.
all_written = and_(items.c.id > f"{WRITTEN}:", items.c.id < f"{WRITTEN};")


def written_by(author: Any) -> ColumnElement[bool]:
    """The person wrote the item's question, even if somebody has corrected it since."""
    first = wordings.alias()
    return is_written & exists().where(
        first.c.key == items.c.id, first.c.author == author
    ).correlate(items)


def is_writer(db: Connection, item_id: str, author: str) -> bool:
    if not item_id.startswith(WRITTEN):
        return False
    return bool(db.scalar(select(written_by(author)).where(items.c.id == item_id)))


def written_id(*parts: str) -> str:
    return f"{WRITTEN}:{digest(*parts)}"


def add_written(
    db: Connection, item_id: str, document_id: str, text: str, author: str, seconds: float | None
) -> None:
    """The item takes its page's split. Its writer's wording needs no verifying."""
    page_id = db.scalar(select(documents.c.page_id).where(documents.c.id == document_id))
    row = {"id": item_id, "origin": WRITTEN, "question_source": "native"}
    db.execute(insert(items), row | {"page_id": page_id, "document_id": document_id})
    wording = Wording(
        key=item_id,
        item_id=item_id,
        action="verified",
        text=text,
        made_by="human",
        author=author,
        seconds=seconds,
    )
    record_wording(db, wording)
