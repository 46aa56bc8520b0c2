"""Add a backup's rows to a store without overwriting anything."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    MetaData,
    Table,
    Text,
    bindparam,
    delete,
    exists,
    insert,
    select,
    update,
)

from bnqa.batching import batched
from bnqa.store.backups.divergence import Divergence
from bnqa.store.backups.name_clashes import Renaming
from bnqa.store.backups.rows import stored_rows
from bnqa.store.database import Store, get_metadata, set_metadata, upsert
from bnqa.store.history import label_histories, latest_labels
from bnqa.store.pages import merge_pages
from bnqa.store.schema.app import leases, people, ratings, second_opinions
from bnqa.store.schema.audit import audit_batches, audit_cards, audit_rows, audit_verdicts
from bnqa.store.schema.chat import CHAT_TOKENS, chat_prompts, chat_replies
from bnqa.store.schema.checks import check_answers, checks
from bnqa.store.schema.columns import Json
from bnqa.store.schema.core import (
    SPENT,
    document_sets,
    documents,
    items,
    labels,
    notes,
    page_titles,
    pages,
    predictions,
    wordings,
)
from bnqa.store.schema.imports import imports
from bnqa.store.schema.nq import shards, translations
from bnqa.store.schema.related import leaking_sets
from bnqa.store.schema.wiki import links
from bnqa.store.splits import merge_shares, read_shares
from bnqa.store.work import aggregate_labels, reword

# In an order that foreign keys allow. HTML and hints are left for a build to remake.
_BY_PRIMARY_KEY = (
    *(documents, items, document_sets, leaking_sets, leases, second_opinions),
    *(predictions, audit_batches, audit_rows, audit_cards),
    *(shards, translations, links, imports, chat_replies, chat_prompts),
)
_BY_KEY = (wordings, labels, ratings, audit_verdicts, checks, check_answers)
MERGED = (pages, page_titles, *_BY_PRIMARY_KEY, *_BY_KEY, people, notes)

# What follows from the verdicts of both stores, and is worked out again when audits are settled.
_DERIVED = {audit_batches: "applied", audit_rows: "state", audit_cards: "position"}

Rows = list[dict[str, Any]]

# A question that the store has scanned but not yet given an article. Its labels need the backup's.
_ATTACH = update(items).where(items.c.id == bindparam("item"))
_UNATTACHED = select(items.c.id).where(
    items.c.id.in_(bindparam("ids", expanding=True)), items.c.document_id.is_(None)
)


def merge(source: Connection, store: Store) -> dict[str, int]:
    """Add what the store lacks, and count the new work by kind. If stopped, it can be run again."""
    with store.read() as db:
        is_in_use = db.scalar(select(exists().where(people.c.token_hash.is_not(None))))
        renaming, divergence = Renaming(source, db), Divergence(source, db)
    size = 200 if is_in_use else 10_000  # people wait for each transaction

    def batches(table: Table) -> Iterator[Rows]:
        names = table.c.keys()
        for rows in stored_rows(source, table, min(size, 200) if table is documents else size):
            batch = [dict(zip(names, row, strict=True)) for row in rows]
            renaming.apply(table, batch)
            yield batch

    titles = defaultdict(list)
    page_ids: dict[int, int] = {}
    for title, page_id in source.execute(select(page_titles)):
        titles[page_id].append(title)
    if titles:
        with store.write() as db:
            merge_shares(db, read_shares(source))
    for rows in batches(pages):
        with _roomy_write(store) as db:
            page_ids |= merge_pages(db, rows, titles)
    for table in _BY_PRIMARY_KEY:
        for rows in batches(table):
            for row in rows if table in _DERIVED else ():
                row[_DERIVED[table]] = None
            for row in rows if "page_id" in table.c else ():
                row["page_id"] = page_ids.get(row["page_id"])
            with _roomy_write(store) as db:
                if table is items:
                    _attach(db, rows)
                upsert(db, _as_stored(table), rows, replace=False)
    added = dict.fromkeys((table.name for table in _BY_KEY), 0)
    for table in _BY_KEY:
        for rows in batches(table):
            with _roomy_write(store) as db:
                new = _add_history(db, table, rows)
            added[table.name] += len(new)
            divergence.add(new if table in (wordings, labels) else ())
    divergence.warn()
    _drop_answered_calls(store, size)
    with store.write() as db:
        _add_people(db, source.execute(select(people)).all())
        if spent := get_metadata(source, SPENT):
            set_metadata(db, SPENT, max(spent, get_metadata(db, SPENT, 0)))
        if by_run := get_metadata(source, CHAT_TOKENS):
            set_metadata(db, CHAT_TOKENS, Counter(by_run) | Counter(get_metadata(db, CHAT_TOKENS)))
    return added


@contextmanager
def _roomy_write(store: Store) -> Iterator[Connection]:
    """With room for the indexes, into which the rows go in scattered order."""
    with store.write() as db:
        if store.is_sqlite:
            db.exec_driver_sql("PRAGMA cache_size = -300000")
        yield db


@cache
def _as_stored(table: Table) -> Table:
    """The table, taking its JSON as text."""
    columns: Iterator[Column[Any]] = (
        Column(
            one.name, Text if isinstance(one.type, Json) else one.type, primary_key=one.primary_key
        )
        for one in table.c
    )
    return Table(table.name, MetaData(), *columns)


def _attach(db: Connection, rows: Rows) -> None:
    attached = {row["id"]: row for row in rows if row["document_id"]}
    if bare := db.scalars(_UNATTACHED, {"ids": list(attached)}).all():
        names = ("page_id", "document_id", "dropped")
        db.execute(
            _ATTACH, [{"item": one} | {name: attached[one][name] for name in names} for one in bare]
        )


def _add_history(db: Connection, table: Table, rows: Rows) -> Rows:
    keys = [row["key"] for row in rows]
    known = set(db.scalars(select(table.c.key).where(table.c.key.in_(keys))))
    new = [row for row in rows if row["key"] not in known]
    for row in new:
        del row["id"]
    if new:
        db.execute(insert(_as_stored(table)), new)
    if new and table is wordings:
        reword(db, list({row["item_id"] for row in new}))
    for task in {row["task"] for row in new} if table is labels else ():
        aggregate_labels(db, list({row["item_id"] for row in new if row["task"] == task}), task)
    return new


def _drop_answered_calls(store: Store, size: int) -> None:
    """One side's call for a second opinion may have been answered on the other."""
    with store.read() as db:
        calls = db.execute(select(second_opinions, items.c.question).join(items)).all()
    for batch in batched(calls, size):
        with store.write() as db:
            ids = [call.item_id for call in batch]
            histories = {task: label_histories(db, ids, task) for task in ("single", "multi")}
            for item_id, task, author, question in batch:
                if any(
                    (row.made_by, row.question) == ("human", question) and row.author != author
                    for row in latest_labels(histories[task][item_id])
                ):
                    db.execute(delete(second_opinions).filter_by(item_id=item_id, task=task))


def _add_people(db: Connection, saved: Sequence[Any]) -> None:
    """Without their links, which may have been revoked since."""
    taken = {name.casefold() for name in db.scalars(select(people.c.name))}
    for author, name, role, _ in saved:
        # Somebody of that name was invited here under another pseudonym.
        name = f"{name} ({author})" if name.casefold() in taken else name
        upsert(db, people, [{"author": author, "name": name, "role": role}], replace=False)
