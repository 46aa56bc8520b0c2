"""Adding a backup's append-only rows, and working out again what follows from them."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select

from bnqa.batching import batched
from bnqa.store.backups.copying import Changes, Copier
from bnqa.store.backups.divergence import Divergence
from bnqa.store.schema.core import items, labels, wordings
from bnqa.store.work import aggregate_labels, reword

_MAKER = ("id", "item_id", "author", "made_by")
_RETURNED = {wordings: _MAKER, labels: (*_MAKER, "task", "adjudicates")}
_LAST_WORDING = select(func.coalesce(func.max(wordings.c.id), 0))


class Histories:
    def __init__(self, source: Connection, target: Connection) -> None:
        self.divergence = Divergence(source, target)
        # Such an item comes with the question that its wordings give, so it need not be reworded.
        self._only_from_backup: set[str] = set()
        self._last_wording = target.execute(_LAST_WORDING).scalar_one()

    def add_items(self, copier: Copier, changes: Changes) -> None:
        def note(_: Connection, new: Sequence[Row[Any]]) -> None:
            self._only_from_backup.update(item_id for (item_id,) in new)

        copier.add_missing(items, changes, [items.c.id], note)

    def add(self, copier: Copier, table: Table, changes: Changes) -> int:
        """Add the rows that the store lacks, and count them."""
        sizes = []

        def follow(db: Connection, new: Sequence[Row[Any]]) -> None:
            sizes.append(len(new))
            if new and table in _RETURNED:
                self.divergence.add(row._mapping for row in new)
                (self._reword if table is wordings else _aggregate)(db, new)

        copier.add_missing(table, changes, list(table.c[_RETURNED.get(table, ("key",))]), follow)
        return sum(sizes)

    def _reword(self, db: Connection, new: Sequence[Row[Any]]) -> None:
        numbers, ids, *_ = zip(*new, strict=True)
        is_between = wordings.c.id.between(self._last_wording + 1, min(numbers) - 1)
        saved_meanwhile = db.scalars(select(wordings.c.item_id).where(is_between))
        self._only_from_backup.difference_update(saved_meanwhile)
        self._last_wording = max(numbers)
        for batch in batched(set(ids) - self._only_from_backup):
            reword(db, batch)


def _aggregate(db: Connection, new: Sequence[Row[Any]]) -> None:
    for task in {row.task for row in new}:
        for batch in batched({row.item_id for row in new if row.task == task}):
            aggregate_labels(db, batch, task)
