"""Items with their states and histories."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, bindparam, case, func, select

from annotation.browse.events import Event, read_events
from annotation.exchange.audits.rows import ROW_ID
from bnqa.bangla.text import one_line
from bnqa.formats.squad import ID_MARK
from bnqa.records import Task
from bnqa.store.examples import is_accepted, is_askable, is_audited_as
from bnqa.store.schema.app import leases
from bnqa.store.schema.core import documents, gold, items, pages

State = Literal[
    "incomplete", "dropped", "rejected", "unverified", "verified",
    "unlabelled", "certified", "settled", "disputed", "unsure", "stale", "sent_back",
]  # fmt: skip


class Item(Struct, kw_only=True, omit_defaults=True):
    id: str
    question: str | None
    question_en: str | None
    title: str | None
    title_en: str | None = None
    split: str | None = None
    document: str | None = None
    states: list[State] = []
    events: list[Event] = []
    hidden: int = 0  # answers of models, on a held-out item


def _gold_state(task: Task) -> ColumnElement[str]:
    own = gold.c.item_id == items.c.id, gold.c.task == task
    return select(gold.c.state).where(*own).correlate(items).scalar_subquery()


_QUESTION_STATE = case(
    (items.c.dropped.is_not(None), "dropped"),
    (items.c.rejected.is_not(None), "rejected"),
    (is_accepted, "verified"),
    (is_askable, "unverified"),
    else_="incomplete",
)
_IS_CERTIFIED = is_audited_as("qa", "certified") | is_audited_as("sd-qbsum", "certified")
_NO_LABEL = case((~is_askable, None), (_IS_CERTIFIED, "certified"), else_="unlabelled")

# All that an item has besides its events.
FACTS = select(
    *items.c["id", "question", "question_en", "en_title", "document_id"],
    *pages.c["title", "split"],
    _QUESTION_STATE.label("question_state"),
    func.coalesce(_gold_state("single"), _NO_LABEL).label("answer_state"),
    _gold_state("multi").label("multi_state"),
).select_from(items.outerjoin(pages, pages.c.id == items.c.page_id))

_IDS: Any = bindparam("ids", expanding=True)
_SOME = FACTS.where(items.c.id.in_(_IDS))
_TEXTS = select(*documents.c["id", "text"]).where(documents.c.id.in_(_IDS))


def resolve_id(db: Connection, given: str) -> str | None:
    """The item with an id as a release or a sheet shows it."""
    given = one_line(given)
    for one in (given, given.removeprefix(ID_MARK).strip()):
        if found := db.scalar(select(items.c.id).where(items.c.id == one)):
            return found
    row = ROW_ID.search(given)  # of an audit's sheet
    return row and db.scalar(select(leases.c.item_id).where(leases.c.id == row[1]))


def read_items(db: Connection, ids: Sequence[str], *, summaries: bool = True) -> list[Item]:
    """Those of a batch of ids that exist, in that order."""
    rows = {row.id: row for row in db.execute(_SOME, {"ids": ids})}
    events = read_events(db, list(rows))
    _add_texts(db, [one for own in events.values() for one in own], summaries)
    return [_item(rows[item_id], events[item_id]) for item_id in ids if item_id in rows]


def _add_texts(db: Connection, events: list[Event], summaries: bool) -> None:
    spanned = [
        (one, one.label)
        for one in events
        # A verdict of format 1 does not record its documents.
        if one.label and one.documents and (summaries or one.label.answers)
    ]
    ids = {document for one, _ in spanned for document in one.documents}
    texts = {row.id: row.text for row in db.execute(_TEXTS, {"ids": list(ids)})}
    for one, label in spanned:
        own = [texts.get(document, "") for document in one.documents]
        one.answers = [own[0][start:end] for start, end in label.answers]
        one.summary = [own[at][start:end] for at, start, end in label.summary] if summaries else []


def _item(row: Any, events: list[Event]) -> Item:
    is_sent_back = any(one.action == "sent_back" and one.stands for one in events)
    states = [row.question_state, row.answer_state, row.multi_state] + ["sent_back"] * is_sent_back
    return Item(
        id=row.id,
        question=row.question,
        question_en=row.question_en,
        title=row.title,
        title_en=row.en_title,
        split=row.split,
        document=row.document_id,
        states=list(dict.fromkeys(filter(None, states))),
        events=events,
    )
