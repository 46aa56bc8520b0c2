"""Keeping the queue filled with the most confident of those answers, and some planted ones."""

import secrets
from random import SystemRandom
from typing import Any

from sqlalchemy import Connection, Row, exists, func, select, update

from annotation.audit.decoys import wrong_label
from annotation.audit.drawing import card_of, is_handed_out, queue_cards
from annotation.audit.uncertified.conditions import (
    PLANTED_SHARE,
    expected_share_right,
    is_answer,
    is_waiting,
    wants_verdict,
)
from annotation.audit.verdicts import CONFIRMED
from bnqa.keys import digest
from bnqa.store.pages import load_documents
from bnqa.store.schema.audit import audit_batches, audit_cards, audit_rows, is_queued
from bnqa.store.schema.core import gold, items, labels, pages
from bnqa.workspace import Workspace

AHEAD = 100
_TRIES_TO_PLANT = 3  # not every article has a wrong answer of the right form

_rng = SystemRandom()
_WAITING = select(audit_cards.c.id).join(items).where(is_waiting)


def top_up(workspace: Workspace, count: int = AHEAD) -> None:
    """Queue `count` more answers, unless half as many are still free."""
    with workspace.store.read() as db:
        is_worthwhile = bool(expected_share_right(db))
        free = db.scalars(_WAITING.where(~is_handed_out())).all()
        if is_worthwhile and 2 * len(free) > count:
            return
        cards = _real_cards(db, count) if is_worthwhile else []
        for card in _planted_cards(db, sum(_rng.random() < PLANTED_SHARE for _ in cards)):
            cards.insert(_rng.randrange(len(cards)), card)
    with workspace.store.write(keep_tally=True) as db:
        own = is_queued, audit_cards.c.uncertified
        kept = db.scalars(_WAITING).all() if is_worthwhile else []
        outdated = update(audit_cards).where(*own, audit_cards.c.id.not_in(kept))
        db.execute(outdated.values(position=None))
        last = db.scalar(select(func.max(audit_cards.c.position)).where(*own)) or 0
        same = {"uncertified": True}
        queue_cards(db, [one | same | {"position": at} for at, one in enumerate(cards, last + 1)])


def _real_cards(db: Connection, count: int) -> list[dict[str, Any]]:
    """Where several models answered a question, the most confident answer."""
    queued = select(audit_cards.c.item_id).join(items).where(is_waiting).correlate(None)
    rows = db.execute(
        select(audit_rows, audit_batches.c.predictor)
        .select_from(audit_rows.join(audit_batches).join(items))
        .where(is_answer(audit_rows), wants_verdict, items.c.id.not_in(queued))
        .order_by(audit_rows.c.confidence.desc(), audit_rows.c.key)
        .limit(count)
    )
    best: dict[str, Row[Any]] = {}
    for row in rows:
        best.setdefault(row.item_id, row)
    return [card_of(row, "single", row.predictor, _id_of(row)) for row in best.values()]


def _id_of(row: Row[Any]) -> str:
    return digest("uncertified", row.key, row.label)


def _planted_cards(db: Connection, count: int) -> list[dict[str, Any]]:
    """Wrong answers to questions whose prediction was confirmed.

    Beside an unjudged prediction, which is often wrong, a decoy could be the right answer.
    """
    other = audit_cards.alias()
    is_used = exists().where(other.c.item_id == labels.c.item_id, other.c.planted)
    predictor = select(other.c.predictor).where(other.c.item_id == labels.c.item_id).limit(1)
    confirmed = db.execute(
        select(*labels.c["item_id", "question", "document_ids", "label"])
        .add_columns(predictor.correlate(labels).label("predictor"))
        .select_from(gold.join(labels, labels.c.id == gold.c.label_id).join(items).join(pages))
        .where(gold.c.task == "single", gold.c.state == "settled", pages.c.split == "train")
        .where(labels.c.key.startswith(CONFIRMED), labels.c.kind == "span")
        .where(~is_used.correlate(labels))
        .order_by(func.random())
        .limit(_TRIES_TO_PLANT * count)
    )
    cards: list[dict[str, Any]] = []
    for row in confirmed.all():
        documents = [*load_documents(db, row.document_ids).values()]
        if len(cards) < count and (wrong := wrong_label(row.question, documents, row.label, _rng)):
            card = card_of(row, "single", row.predictor, digest(secrets.token_hex()))
            # With keys of its own, its verdict counts for the auditor but in no batch's sample.
            parts = dict.fromkeys(card["parts"], card["id"])
            cards.append(card | {"label": wrong, "parts": parts, "planted": True})
    return cards
