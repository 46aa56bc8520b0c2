"""Add a backup's rows to a store without overwriting anything."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, exists, select, update

from bnqa.batching import batched
from bnqa.store.backups.copying import Changes, Computed, Copier
from bnqa.store.backups.histories import Histories
from bnqa.store.backups.name_clashes import Renaming
from bnqa.store.backups.rows import stored_rows
from bnqa.store.database import Store, get_metadata, set_metadata, upsert
from bnqa.store.history import label_histories, latest_labels
from bnqa.store.pages import merge_pages
from bnqa.store.schema.app import leases, people, ratings, second_opinions
from bnqa.store.schema.audit import audit_batches, audit_cards, audit_rows, audit_verdicts
from bnqa.store.schema.browse import send_backs, views
from bnqa.store.schema.chat import CHAT_TOKENS, chat_prompts, chat_replies
from bnqa.store.schema.checks import check_answers, checks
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
from bnqa.store.schema.writing import article_leases
from bnqa.store.splits import merge_shares, read_shares

# In an order that foreign keys allow. HTML and hints are left for a build to remake.
_BY_PRIMARY_KEY = (
    *(documents, items, document_sets, leaking_sets, leases, second_opinions, article_leases),
    *(views, predictions, audit_batches, audit_rows, audit_cards),
    *(shards, translations, links, imports, chat_replies, chat_prompts),
)
_BY_KEY = (wordings, labels, ratings, audit_verdicts, checks, check_answers, send_backs)
MERGED = (pages, page_titles, *_BY_PRIMARY_KEY, *_BY_KEY, people, notes)

# What follows from the verdicts of both stores, and is worked out again when audits are settled.
_DERIVED = {audit_batches: "applied", audit_rows: "state", audit_cards: "position"}

_ATTACH = update(items).where(items.c.id == bindparam("item"))


def merge(source: Connection, store: Store) -> dict[str, int]:
    """Add what the store lacks, and count the new work by kind. If stopped, it can be run again."""
    with store.read() as db:
        is_in_use = db.scalar(select(exists().where(people.c.token_hash.is_not(None))))
        renaming, histories = Renaming(source, db), Histories(source, db)
    size = 200 if is_in_use else 10_000  # people wait for each transaction
    with closing(Copier(source, store, size if is_in_use else 50_000)) as copier:
        page_ids = _add_pages(source, store, size)

        def changes(table: Table) -> Changes:
            derived = {_DERIVED[table]: None} if table in _DERIVED else {}
            moved = {"page_id": Computed(page_ids.get, ("page_id",))}
            return {**renaming.changes(table), **moved, **derived}

        for table in _BY_PRIMARY_KEY:
            if table is items:
                _attach(source, store, renaming, page_ids, size)
                histories.add_items(copier, changes(table))
            else:
                copier.add_missing(table, changes(table))
        added = {table.name: histories.add(copier, table, changes(table)) for table in _BY_KEY}
    histories.divergence.warn()
    _drop_answered_calls(store, size)
    with store.write() as db:
        _add_people(db, source.execute(select(people)).all())
        if spent := get_metadata(source, SPENT):
            set_metadata(db, SPENT, max(spent, get_metadata(db, SPENT, 0)))
        if by_run := get_metadata(source, CHAT_TOKENS):
            set_metadata(db, CHAT_TOKENS, Counter(by_run) | Counter(get_metadata(db, CHAT_TOKENS)))
    return added


def _add_pages(source: Connection, store: Store, size: int) -> dict[int, int]:
    """Returns the store's id for each of the backup's pages."""
    titles = defaultdict(list)
    for title, page_id in source.execute(select(page_titles)):
        titles[page_id].append(title)
    if titles:
        with store.write() as db:
            merge_shares(db, read_shares(source))
    page_ids: dict[int, int] = {}
    for rows in stored_rows(source, pages, size):
        with store.write() as db:
            page_ids |= merge_pages(db, [row._asdict() for row in rows], titles)
    return page_ids


def _attach(
    source: Connection, store: Store, renaming: Renaming, page_ids: dict[int, int], size: int
) -> None:
    """A question that the store has scanned but not yet given an article needs the backup's."""
    with store.read() as db:
        bare = set(db.scalars(select(items.c.id).where(items.c.document_id.is_(None))))
    saved = select(*items.c["id", "page_id", "document_id", "dropped"])
    rows = source.execute(saved.where(items.c.document_id.is_not(None))) if bare else ()
    attached = (
        {"item": item, "page_id": page_ids.get(page), "document_id": document, "dropped": dropped}
        for old, page, document, dropped in rows
        if (item := renaming.item_id(old)) in bare
    )
    for batch in batched(attached, size):
        with store.write() as db:
            db.execute(_ATTACH.where(items.c.document_id.is_(None)), batch)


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
