"""Items that people worked on in both a store and a backup, without seeing each other's work."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, select

from bnqa.records import TRUSTED
from bnqa.store.schema.core import labels, wordings

_SHOWN = 20
_EVERYBODY = "*"


def _scope(row: Mapping[Any, Any]) -> str:
    """Whose work a row can replace: a label its author's, a wording or a ruling anybody's."""
    return _EVERYBODY if row.get("adjudicates", True) else row["author"]


class Divergence:
    def __init__(self, source: Connection, target: Connection) -> None:
        self._only_in_store: dict[str, set[str]] = defaultdict(set)
        self._items: set[str] = set()
        for table, *more in ((wordings,), (labels, labels.c.adjudicates)):
            by_people = table.c.made_by.in_(TRUSTED)
            query = select(*table.c["key", "item_id", "author"], *more).where(by_people)
            if rows := target.execute(query).all():
                shared = set(source.scalars(select(table.c.key).where(by_people)))
                for row in (row for row in rows if row.key not in shared):
                    self._only_in_store[row.item_id].add(_scope(row._mapping))

    def add(self, only_in_backup: Iterable[Mapping[Any, Any]]) -> None:
        for row in only_in_backup if self._only_in_store else ():
            scopes = self._only_in_store.get(row["item_id"], set())
            can_replace = _EVERYBODY in (*scopes, _scope(row)) or _scope(row) in scopes
            if scopes and can_replace and row["made_by"] in TRUSTED:
                self._items.add(row["item_id"])

    def warn(self) -> None:
        if ids := sorted(self._items):
            logging.getLogger("bnqa").warning(
                "People worked on %s items in both the workspace and the backup. All of the work "
                "is kept. Where it conflicts the later counts, so check these items: %s",
                f"{len(ids):,}",
                ", ".join(ids[:_SHOWN]) + (", ..." if len(ids) > _SHOWN else ""),
            )
