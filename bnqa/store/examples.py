"""Items as examples, and the conditions that every stage selects them by."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Select, and_, exists, or_, select

from bnqa.batching import batched
from bnqa.records import WRITTEN, Example, Task
from bnqa.settings import Settings
from bnqa.store.pages import load_documents
from bnqa.store.schema.audit import Subject, audit_rows
from bnqa.store.schema.core import document_sets, gold, items, labels, pages
from bnqa.store.schema.related import leaking_sets

# It has an article and a Bangla question that nobody turned down.
is_askable = and_(
    items.c.document_id.is_not(None),
    items.c.question.is_not(None),
    items.c.dropped.is_(None),
    items.c.rejected.is_(None),
)
is_verified = and_(is_askable, items.c.verified_by.is_not(None))


def has_labels(task: Task | None = None) -> ColumnElement[bool]:
    """Somebody has labelled the item, so it keeps its text."""
    found = exists().where(gold.c.item_id == items.c.id).correlate(items)
    return found if task is None else found.where(gold.c.task == task)


def is_current(rows: FromClause, subject: Subject | Task) -> ColumnElement[bool]:
    """A prediction or a row of an audit was made on the item's present question and documents."""
    same = [rows.c.question == items.c.question]
    if subject != "translation":
        same.append(rows.c.document_id == items.c.document_id)
    if subject in ("multi", "md-qbsum"):
        own = document_sets.alias()
        has_set = exists().where(
            own.c.item_id == items.c.id, own.c.document_ids == rows.c.document_ids
        )
        same.append(has_set.correlate(items, rows))
    return and_(*same)


def is_audited_as(subject: Subject, *states: str) -> ColumnElement[bool]:
    """An audit has certified, or reserves, the item's translation or its row of a dataset."""
    own = audit_rows.alias()
    same = own.c.item_id == items.c.id, own.c.subject == subject, is_current(own, subject)
    return exists().where(*same, or_(*(own.c.state == one for one in states))).correlate(items)


# Its question is good enough to be answered: by a person's word, or by a certificate.
is_accepted = is_verified | (is_askable & is_audited_as("translation", "certified"))
is_checked = is_accepted | (is_askable & (items.c.question_source == "native"))

# Needs `items` in the query. A pseudo-label yields to any label, and lapses with its inputs.
is_pseudo_label = and_(
    audit_rows.c.item_id == items.c.id,
    audit_rows.c.state == "certified",
    is_askable,
    is_current(audit_rows, "single"),
    ((audit_rows.c.subject == "qa") | (audit_rows.c.subject == "sd-qbsum")) & ~has_labels("single")
    | (audit_rows.c.subject == "md-qbsum") & ~has_labels("multi") & is_current(audit_rows, "multi"),
)


def in_pool(task: Task, settings: Settings) -> ColumnElement[bool]:
    """The item may get a pseudo-label. Needs `pages` in the query."""
    has_question = is_askable if settings.release.unverified_translations else is_checked
    return and_(
        pages.c.split == "train", has_question, ~has_labels(task), items.c.origin != WRITTEN
    )


def select_items(task: Task, *columns: Any) -> Select[Any]:
    """A query, in id order, over the items of a task with their page and any settled label.

    Columns and conditions may name `items`, `pages`, `gold`, `labels` and, for the task `multi`,
    `document_sets`.
    """
    source = items.join(pages, pages.c.id == items.c.page_id)
    if task == "multi":
        is_leaking = exists().where(leaking_sets.c.item_id == items.c.id).correlate(items)
        is_usable = and_(document_sets.c.size > 1, ~is_leaking)
        source = source.join(document_sets, (document_sets.c.item_id == items.c.id) & is_usable)
    source = source.outerjoin(gold, and_(gold.c.item_id == items.c.id, gold.c.task == task))
    source = source.outerjoin(labels, labels.c.id == gold.c.label_id)
    return select(*columns).select_from(source).order_by(items.c.id)


def load_examples(db: Connection, task: Task, ids: Sequence[str]) -> list[Example]:
    """The askable items among `ids`, in that order, each with its settled label if it has one."""
    texts = document_sets.c.document_ids if task == "multi" else items.c.document_id
    query = select_items(
        task,
        *items.c["id", "question", "question_en", "evidence"],
        pages.c.title,
        labels.c.label,
        texts.label("texts"),
    ).where(is_askable)
    rows = {
        row.id: row
        for batch in batched(ids)
        for row in db.execute(query.where(items.c.id.in_(batch)))
    }
    wanted = {row.id: row.texts if task == "multi" else (row.texts,) for row in rows.values()}
    found = load_documents(db, (one for several in wanted.values() for one in several))
    return [
        Example(
            id=row.id,
            question=row.question,
            documents=tuple(found[one] for one in wanted[row.id]),
            page=row.title,
            label=row.label,
            question_en=row.question_en,
            evidence=row.evidence,
        )
        for row in (rows[item_id] for item_id in ids if item_id in rows)
    ]
