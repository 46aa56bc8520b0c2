"""What a person is shown of an item. Held-out items and translations come without hints."""

from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, Row, bindparam, select

from annotation.people import names_of
from annotation.queues.conflicts import replaceable_rows
from annotation.queues.definitions import QUEUES
from annotation.queues.documents import DocumentCache
from annotation.queues.leases import key_of, suggestion_for
from annotation.queues.messages import Card, Opinion, Verdict
from bnqa.bangla.text import snap, stem, words
from bnqa.records import TRUSTED, Label
from bnqa.store.agreement import CRITERIA
from bnqa.store.schema.app import Lease
from bnqa.store.schema.audit import audit_cards
from bnqa.store.schema.core import flags, items, labels, pages
from bnqa.store.work import standing_labels

_FLAGS = select(flags.c.flags).where(
    flags.c.item_id == items.c.id, flags.c.question == bindparam("question")
)
_ITEM = (
    select(*items.c["question_en", "evidence"], *pages.c["title", "split"], _FLAGS.label("flags"))
    .join_from(items, pages, pages.c.id == items.c.page_id)
    .where(items.c.id == bindparam("item"))
)
_PREDICTION = select(*audit_cards.c["label", "parts"]).where(audit_cards.c.id == bindparam("card"))


def make_card(db: Connection, document_cache: DocumentCache, lease: Lease) -> Card:
    queue = QUEUES[lease.queue]
    item = db.execute(_ITEM, {"item": lease.item_id, "question": lease.question}).one()
    card = Card(
        lease=lease.id,
        item=key_of(lease),
        task=queue.task,
        question=lease.question,
        question_en=item.question_en,
        title=item.title,
        is_practice=lease.purpose == "practice",
    )
    if lease.seen and queue.kind != "review":
        _add_replaceable_work(db, document_cache, card, lease)
    if queue.kind == "verify":
        card.flags = item.flags or ()
        return card
    if queue.kind == "rate":
        card.passage = _passage(db, document_cache, lease)
        return card
    if queue.kind == "audit":
        _add_prediction(db, card, lease)
        return card
    card.documents = lease.document_ids
    if queue.kind == "review":
        names = names_of(db)
        card.opinions = [
            replace(_opinion(document_cache, row, lease), name=names.get(row.author))
            for row in standing_labels(db, lease.item_id, queue.task)
            if row.question == lease.question and (row.made_by in TRUSTED or item.split == "train")
        ]
    if item.split == "train":
        card.english = item.evidence
        text = document_cache.get(lease.document_ids[0]).document.text
        card.terms = tuple(dict.fromkeys(_term(word, text) for word in words(lease.question)))
        if lease.suggestion is not None:
            card.suggestion = _snapped(document_cache, lease.suggestion, lease)
        if queue.kind == "label" and (hint := suggestion_for(db, lease)):
            card.ranking = hint.ranking
    return card


def _add_prediction(db: Connection, card: Card, lease: Lease) -> None:
    """No hint or flag goes with it, since those describe the real prediction of a planted card."""
    card.prediction, parts = db.execute(_PREDICTION, {"card": lease.card_id}).one()
    card.parts = tuple(parts)
    if card.prediction is not None:
        card.documents = lease.document_ids


def _add_replaceable_work(
    db: Connection, document_cache: DocumentCache, card: Card, lease: Lease
) -> None:
    """Other people's labels are only counted, since this person may yet label the item blind."""
    kind = QUEUES[lease.queue].kind
    rows = replaceable_rows(db, lease)
    if kind == "verify":
        for row in rows:
            if "action" in row._fields:
                card.verdict = Verdict(row.author, row.action, row.text, row.reason)
            else:
                card.answered += row.question == lease.question
    elif rows and kind == "audit":
        card.own_marks = rows[-1].marks
    elif rows and kind == "rate":
        card.own_marks = {name: getattr(rows[-1], name) for name in CRITERIA}
    elif rows and rows[-1].question == lease.question:
        card.own_label = _opinion(document_cache, rows[-1], lease)


def _term(word: str, text: str) -> str:
    """The stem where it finds more. Not every র is an ending: সাগর should not show as সাগ."""
    short = stem(word)
    return short if len(short) > 2 and text.count(short) > text.count(word) else word


def _snapped(document_cache: DocumentCache, label: Label, lease: Lease) -> Label:
    """A model's or an import's span may end inside a grapheme, which no label from here can."""
    if not label.answers:
        return label
    text = document_cache.get(lease.document_ids[0]).document.text
    return replace(label, answers=tuple(snap(text, *span) for span in label.answers))


def _opinion(document_cache: DocumentCache, row: Row[Any], lease: Lease) -> Opinion:
    texts = [document_cache.get(document_id).document.text for document_id in row.document_ids]
    same_text = row.document_ids == lease.document_ids
    return Opinion(
        author=row.author,
        kind=row.kind,
        answers=[texts[0][start:end] for start, end in row.label.answers],
        summary=[texts[at][start:end] for at, start, end in row.label.summary],
        label=_snapped(document_cache, row.label, lease) if same_text else None,
        is_ruling=row.adjudicates,
    )


def _passage(
    db: Connection, document_cache: DocumentCache, lease: Lease
) -> tuple[str, str, str] | None:
    """The block that a question was generated from, cut at its answer."""
    query = select(labels).where(labels.c.item_id == lease.item_id, labels.c.kind == "span")
    row = db.execute(query.order_by(labels.c.id).limit(1)).first()
    if row is None:
        return None
    document = document_cache.get(row.document_ids[0]).document
    text = document.text
    start, end = snap(text, *row.label.answers[0])
    block = next(block for block in document.blocks if block.end > start)
    return text[block.start : start], text[start:end], text[end : block.end]
