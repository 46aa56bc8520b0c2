"""What gathering reads from the store: the items, their sets, and the articles to choose from."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, exists, func, select

from bnqa.keys import digest
from bnqa.records import WRITTEN
from bnqa.settings import Settings
from bnqa.store.examples import has_labels, is_askable
from bnqa.store.schema.core import document_sets, documents, items, page_titles, pages
from bnqa.store.schema.wiki import snapshots

_is_fetched = exists().where(snapshots.c.title == pages.c.title)


class Item(NamedTuple):
    id: str
    question: str
    document_id: str
    page_document_id: str | None  # newer than `document_id` if the item keeps a labelled text
    split: str
    is_labelled: bool
    key: str | None
    document_ids: tuple[str, ...] | None

    @property
    def others(self) -> tuple[str, ...]:
        return (self.document_ids or ())[1:]


class Article(NamedTuple):
    title: str
    document_id: str
    split: str


def is_open(settings: Settings) -> ColumnElement[bool]:
    """Gathering may give the item a set, or change the one it has.

    A set is of use only to a question that is released or pseudo-labelled, and is not generated.
    """
    return and_(
        is_askable,
        items.c.origin.in_(["nq", WRITTEN, settings.label.source, *settings.release.imports]),
        items.c.question_source != "generated",
        ~has_labels("multi"),
    )


def read_items(db: Connection, settings: Settings) -> list[Item]:
    """The open items and those with a labelled set, those of one article together."""
    query = (
        select(
            *items.c["id", "question", "document_id"],
            *pages.c["document_id", "split"],
            has_labels("multi"),
            *document_sets.c["key", "document_ids"],
        )
        .join(pages, pages.c.id == items.c.page_id)
        .outerjoin(document_sets, document_sets.c.item_id == items.c.id)
        .where(is_open(settings) | (is_askable & has_labels("multi")))
        .order_by(items.c.document_id, items.c.id)
    )
    return list(map(Item._make, db.execute(query)))


def read_articles(db: Connection) -> dict[int, Article]:
    """The newest text of each fetched page. Imported text has its own licence, and stays out."""
    query = select(*pages.c["id", "title", "document_id", "split"]).where(
        pages.c.document_id.is_not(None), _is_fetched
    )
    return {page_id: Article(*rest) for page_id, *rest in db.execute(query)}


def newer_texts(db: Connection, articles: Mapping[int, Article]) -> dict[str, str | None]:
    """Each outdated text with its page's newest, or None where the page is gone."""
    query = select(*documents.c["id", "page_id"]).where(documents.c.page_id.is_not(None))
    newest = {page_id: article.document_id for page_id, article in articles.items()}
    current = set(newest.values())
    return {one: newest.get(page_id) for one, page_id in db.execute(query) if one not in current}


def state_key(db: Connection, settings: Settings) -> str:
    """Changes whenever the store may have new work for gathering, and is quick to find."""
    queries = (
        select(*items.c["id", "question", "document_id", "page_id"])
        .where(is_open(settings))
        .order_by("id"),
        select(*pages.c["document_id", "split"]).order_by(pages.c.id),
        *(select(func.count()).select_from(table) for table in (page_titles, snapshots)),
        select(func.count(documents.c.page_id)),
    )
    return digest([list(map(tuple, db.execute(query).all())) for query in queries])


def all_have_sets(db: Connection, settings: Settings) -> bool:
    lacks_set = ~exists().where(document_sets.c.item_id == items.c.id)
    return db.scalar(select(items.c.id).where(lacks_set, is_open(settings)).limit(1)) is None
