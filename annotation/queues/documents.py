"""Frozen documents as the browser gets them. They never change, so they are cached."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, select

from bnqa.bangla.text import Span
from bnqa.errors import UserError
from bnqa.records import Document
from bnqa.store.database import Store
from bnqa.store.pages import load_documents
from bnqa.store.schema.core import documents

CACHE_SIZE = 256

Texts = Callable[[str], str]  # a document's text, by its id


def texts_of(db: Connection) -> Texts:
    """For reading many documents' text alone, within one transaction."""
    query = select(documents.c.text).where(documents.c.id == bindparam("id"))
    return lru_cache(CACHE_SIZE)(lambda one: db.execute(query, {"id": one}).scalar_one())


class CachedDocument(NamedTuple):
    document: Document
    sentences: frozenset[Span]
    json: msgspec.Raw

    def has_sentence(self, span: Span) -> bool:
        """A browser may still hold unsent work that was done on the sentences of release 0.3.0."""
        return span in self.sentences or span in self.document.sentence_pieces()


class DocumentCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.get = lru_cache(CACHE_SIZE)(self._load)

    def _load(self, document_id: str) -> CachedDocument:
        with self._store.read() as db:
            document = load_documents(db, [document_id]).get(document_id)
        if document is None:
            raise UserError(f"The store has no document {document_id}.")
        sentences = document.sentences()
        shown = {
            "title": document.title,
            "text": document.text,
            "blocks": document.blocks,
            "sentences": sentences,
        }
        return CachedDocument(
            document, frozenset(sentences), msgspec.Raw(msgspec.json.encode(shown))
        )
