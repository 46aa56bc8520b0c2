"""Which pages are held out. A page never moves to a less held-out split."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, delete, exists, select, update

from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.keys import HELD_OUT_RANK, Shares, Split
from bnqa.records import OWN_ORIGINS
from bnqa.store.database import Store, get_metadata, set_metadata
from bnqa.store.schema.audit import audit_cards, audit_rows
from bnqa.store.schema.core import documents, hints, items, page_titles, pages, predictions

_MOVES = "pages held out late"
_SHARES = "split shares"


def read_shares(db: Connection) -> Shares:
    return Shares(**get_metadata(db, _SHARES, {}))


def _has_pages(db: Connection) -> bool:
    return db.scalar(select(pages.c.id).limit(1)) is not None


def apply_shares(store: Store, given: Mapping[str, float]) -> None:
    """Store the shares that the settings give. Once there are pages, refuse a change."""
    with store.read() as db:
        stored, is_fixed = get_metadata(db, _SHARES), _has_pages(db)
    if not is_fixed and stored != (wanted := Shares(**given)._asdict()):
        with store.write() as db:
            set_metadata(db, _SHARES, wanted)
    for name, share in stored.items() if is_fixed and stored else ():
        if given.get(name, share) != share:
            raise UserError(
                f"splits.{name} is {given[name]}, but this workspace's pages were split with "
                f"{share}, which cannot change. Remove the setting, or use a new workspace."
            )


def merge_shares(db: Connection, restored: Shares) -> None:
    """A store with no pages takes a backup's shares. Otherwise the larger share wins."""
    shares = Shares(*map(max, read_shares(db), restored)) if _has_pages(db) else restored
    set_metadata(db, _SHARES, shares._asdict())


def count_moves(db: Connection) -> int:
    """How often a page with text has moved. A model trained before a move may have seen it."""
    return int(get_metadata(db, _MOVES, 0))


def hold_out(db: Connection, stated: Iterable[tuple[int, Split]]) -> None:
    """Move each (page id, split) that is in a less held-out split, and delete its model output."""
    by_split = defaultdict(list)
    for page_id, split in stated:
        by_split[split].append(page_id)
    for split, ids in by_split.items():
        lower = [other for other, rank in HELD_OUT_RANK.items() if rank < HELD_OUT_RANK[split]]
        for batch in batched(ids if lower else ()):
            move = update(pages).where(pages.c.id.in_(batch), pages.c.split.in_(lower))
            if moved := db.scalars(move.values(split=split).returning(pages.c.id)).all():
                on_pages = select(items.c.id).where(items.c.page_id.in_(moved))
                for table in (predictions, hints):
                    db.execute(delete(table).where(table.c.item_id.in_(on_pages)))
                for table, column in ((audit_rows, "state"), (audit_cards, "position")):
                    db.execute(update(table).where(table.c.item_id.in_(on_pages)), {column: None})
                if db.scalar(select(exists().where(documents.c.page_id.in_(moved)))):
                    set_metadata(db, _MOVES, count_moves(db) + 1)


def held_out_rows(db: Connection) -> list[list[Any]]:
    """The questions, titles and documents of the held-out pages, each row with its split first."""
    imported = items.c.document_id == documents.c.id, items.c.origin.not_in(OWN_ORIGINS)
    texts = select(pages.c.split, *documents.c["id", "title", "url"], ~exists().where(*imported))
    queries = (
        select(pages.c.split, items.c.question).join(items).where(items.c.question.is_not(None)),
        select(pages.c.split, page_titles.c.title).join(page_titles),
        texts.join_from(pages, documents, pages.c.id == documents.c.page_id),
    )
    # Sorted here, since databases order text differently.
    found = (db.execute(one.where(pages.c.split != "train")).all() for one in queries)
    return [sorted(map(tuple, rows)) for rows in found]
