"""Which articles need a question, and how much of one its writer sees."""

import random
import time
from itertools import product

from sqlalchemy import ColumnElement, Connection, exists, func, select

from bnqa.bangla.text import snap
from bnqa.records import Document
from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.schema.core import items, pages
from bnqa.store.schema.writing import article_leases
from bnqa.store.written import all_written, is_written

LEAD_CHARACTERS = 200

_stands = items.c.question.is_not(None) & items.c.rejected.is_(None)
_written_on = select(items.c.page_id).where(all_written).correlate(None)
# Only fetched articles have a `document_id`. Each gets one written question.
_is_open = pages.c.document_id.is_not(None) & pages.c.id.not_in(_written_on.where(_stands))
_has_item = exists().where(items.c.page_id == pages.c.id).correlate(pages)
# The first test reads only an index. The second finds questions that were taken back.
_has_no_question = ~_has_item | (pages.c.id.in_(_written_on) & ~_has_item.where(~is_written))


def lead_of(document: Document) -> str:
    """The first sentences of the first paragraph. Never all of an article that has several."""
    sentences = document.sentences()
    first = next((block for block in document.blocks if block.kind == "paragraph"), None)
    if first is None:
        return ""
    limit = first.start + LEAD_CHARACTERS
    ends = [end for _, end in sentences[:-1] or sentences if first.start < end <= first.end]
    if fitting := [end for end in ends if end <= limit]:
        return document.text[first.start : fitting[-1]]
    cut = min(limit, (first.start + first.end) // 2 if not ends else limit)
    space = document.text.rfind(" ", first.start, cut + 1)
    start, end = snap(document.text, first.start, space if space > first.start else cut)
    return f"{document.text[start:end]}…"


def count_wanted(db: Connection, settings: AnnotationSettings) -> int:
    """How many more questions people are asked to write."""
    written = db.execute(select(func.count()).where(all_written, _stands)).scalar_one()
    enough = select(pages.c.id).where(_is_open).limit(max(settings.write_size - written, 0))
    return db.execute(select(func.count()).select_from(enough.subquery())).scalar_one()


def _is_held() -> ColumnElement[bool]:
    return (article_leases.c.state == "held") & (article_leases.c.expires_at > time.time())


def _skipped_by(author: str) -> ColumnElement[bool]:
    return (article_leases.c.state == "skipped") & (article_leases.c.author == author)


def _leased(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return pages.c.document_id.in_(select(article_leases.c.document_id).where(condition))


def count_held(db: Connection) -> int:
    return db.execute(select(func.count()).where(_is_held())).scalar_one()


def count_skipped(db: Connection, author: str) -> int:
    query = select(func.count()).select_from(pages).where(_is_open, _leased(_skipped_by(author)))
    return db.execute(query).scalar_one()


def choose(db: Connection, author: str, count: int) -> list[str]:
    """The ids of random free articles, first of those that have no question of any origin."""
    free = select(pages.c.document_id).where(_is_open, ~_leased(_is_held() | _skipped_by(author)))
    found: list[str] = []
    # From a random page on, since sorting all pages at random would read them all.
    start = random.randint(0, db.scalar(select(func.max(pages.c.id))) or 0)
    sides = pages.c.id >= start, pages.c.id < start
    for wanted, side in product((free.where(_has_no_question), free), sides):
        if len(found) < count:
            query = wanted.where(side, pages.c.document_id.not_in(found)).order_by(pages.c.id)
            found += db.scalars(query.limit(count - len(found)))
    return found
