"""New names for a backup's imports, where the store has other imports under the same names."""

import logging

from sqlalchemy import Connection, Table, func, select

from bnqa.batching import batched
from bnqa.keys import digest
from bnqa.records import OWN_ORIGINS
from bnqa.store.backups.copying import Computed
from bnqa.store.history import oldest_first
from bnqa.store.schema.core import items, labels, wordings
from bnqa.store.schema.imports import imports

_SETS = select(items.c.origin).where(items.c.origin.not_in(OWN_ORIGINS)).distinct()
# Format 1 made an import's id, of 12 digits, and its pseudonym from the file's name alone.
_FIRST_OF_FORMAT_1 = select(*labels.c["author", "key", "created_at"]).where(
    labels.c.id.in_(
        select(func.min(labels.c.id))
        .where(labels.c.key.like(f"import:{'_' * 12}:%"), labels.c.author.like("import-%"))
        .group_by(labels.c.author)
    )
)


class Renaming:
    """The same backup gets the same names each time."""

    def __init__(self, source: Connection, target: Connection) -> None:
        self._authors = _clashing_authors(source, target)
        self._items: dict[str, tuple[str, str]] = {}  # the new origin and id of each
        self._sets: dict[str, str] = {}
        self._known = set(target.scalars(select(imports.c.import_id)))
        for origin in target.scalars(_SETS).all():
            if ids := _items_of_another_set(source, target, origin):
                first = select(wordings.c.key).join(items).where(items.c.origin == origin)
                key = source.scalar(first.order_by(*oldest_first(wordings)).limit(1))
                name = self._sets[origin] = f"{origin}-{digest(key)[:6]}"
                self._items |= {one: (name, name + one.removeprefix(origin)) for one in ids}
                message = "The backup has another set named “%s”. It is restored as “%s”."
                logging.getLogger("bnqa").warning(message, origin, name)

    def item_id(self, old: str) -> str:
        return self._items[old][1] if old in self._items else old

    def changes(self, table: Table) -> dict[str, Computed]:
        found = {}
        if self._authors:
            found["author"] = Computed(lambda old: self._authors.get(old, old), ("author",))
        if self._items:
            found["item_id"] = Computed(self.item_id, ("item_id",))
        if self._items and table is items:
            found["id"] = Computed(self.item_id, ("id",))
            found["origin"] = Computed(self._origin, ("id", "origin"))
        if self._items and table is imports:
            found["name"] = Computed(self._import_name, ("import_id", "name"))
        return found

    def _origin(self, item_id: str, old: str) -> str:
        return self._items[item_id][0] if item_id in self._items else old

    def _import_name(self, import_id: str, old: str) -> str:
        return old if import_id in self._known else self._sets.get(old, old)


def _clashing_authors(source: Connection, target: Connection) -> dict[str, str]:
    """A pseudonym is the same person's in both stores only if its first label is."""
    taken = {row.author for row in target.execute(_FIRST_OF_FORMAT_1)}
    renamed = {}
    for author, key, at in source.execute(_FIRST_OF_FORMAT_1).all() if taken else ():
        known = target.scalar(select(labels.c.author).filter_by(key=key, created_at=at))
        if author in taken and known != author:
            renamed[author] = known or f"import-{digest(author, key, at)[:8]}"
    return renamed


def _items_of_another_set(source: Connection, target: Connection, origin: str) -> set[str]:
    """The backup's own items of a set, if one of its ids names a different item in the store."""
    query = select(*items.c["id", "question", "document_id"]).where(items.c.origin == origin)
    ours = {row.id: row for row in target.execute(query)}
    differing = {row.id for row in source.execute(query) if row != ours.get(row.id)}
    for ids in batched(differing & ours.keys()):
        keys = select(wordings.c.item_id, wordings.c.key).where(wordings.c.item_id.in_(ids))
        shared = set(source.execute(keys)) & set(target.execute(keys))
        differing -= {row.item_id for row in shared}  # one item, corrected in one of the stores
    return differing if differing & ours.keys() else set()
