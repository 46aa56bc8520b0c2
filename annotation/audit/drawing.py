"""Keeping the audit queue filled with the cards that are drawn next."""

import time
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, exists, func, select, update

from annotation.audit.parts import AuditTask, parts_of
from annotation.audit.planting import plant
from annotation.audit.progress import Assessed, assess
from annotation.audit.rules import all_batches
from bnqa.batching import batched
from bnqa.keys import digest
from bnqa.store.database import upsert
from bnqa.store.schema.app import leases
from bnqa.store.schema.audit import (
    audit_batches,
    audit_cards,
    audit_rows,
    audit_verdicts,
    is_sample_waiting,
)
from bnqa.store.schema.browse import views
from bnqa.workspace import Workspace

AHEAD = 40  # more cards would be drawn before the verdicts that should steer them

_SHOWN = ("item_id", "question", "document_ids", "label")
# Most summaries are judged beside their answers, so they come second. "None" is slow to judge.
_KIND_ORDER = ("translation", "span", "qa", "yes_no", "sd-qbsum", "md-qbsum", "none")


def draw(workspace: Workspace, count: int = AHEAD) -> None:
    """Test the open audits again, and queue `count` cards of each beyond those handed out."""
    with workspace.store.read() as db:
        batches = [batch for batch in all_batches(db) if batch.progress.reach]
    assess_and_queue(workspace, batches, count)


def assess_and_queue(
    workspace: Workspace, batches: Sequence[Row[Any]], count: int
) -> list[Assessed]:
    """`batches` must include every open one, since all other cards leave the queue."""
    with workspace.store.read() as db:
        last_verdict = db.scalar(select(func.max(audit_verdicts.c.id))) or 0
        assessed = list(assess(db, workspace.settings, batches, count + handed_out(db)))
        cards: dict[str, dict[str, Any]] = {}
        unused = []
        for one in sorted(assessed, key=lambda one: _KIND_ORDER.index(one.batch.kind)):
            for row, card in _cards(db, one):
                if card is None:
                    unused.append({"batch": row.batch_id, "at": row.rank})
                else:
                    cards.setdefault(card["id"], card | {"position": len(cards) + 1})
    with workspace.store.write(keep_tally=True) as db:
        for one in assessed:
            same = audit_batches.c.id == one.batch.id, audit_batches.c.progress.is_not(None)
            db.execute(update(audit_batches).where(*same).values(progress=one.progress))
        if unused:
            at = audit_rows.c.batch_id == bindparam("batch"), audit_rows.c.rank == bindparam("at")
            db.execute(update(audit_rows).where(*at).values(role="unused"), unused)
        # A card that was judged, or taken back, meanwhile keeps its position.
        since = select(audit_verdicts.c.card_id).where(audit_verdicts.c.id > last_verdict)
        changed = set(db.scalars(since))
        waiting = is_sample_waiting, audit_cards.c.id.not_in(since)
        db.execute(update(audit_cards).where(*waiting).values(position=None))
        queue_cards(db, [card for key, card in cards.items() if key not in changed])
    return assessed


def queue_cards(db: Connection, cards: Sequence[dict[str, Any]]) -> None:
    """A card that is stored already gets only its position."""
    if cards:
        upsert(db, audit_cards, cards, replace=False)
        positions = [{"card": card["id"], "position": card["position"]} for card in cards]
        db.execute(update(audit_cards).where(audit_cards.c.id == bindparam("card")), positions)


def is_handed_out() -> ColumnElement[bool]:
    """A card is on a screen or in a sheet, or was skipped or browsed."""
    is_held = (leases.c.state == "held") & (leases.c.expires_at > time.time())
    is_own = (leases.c.item_id == audit_cards.c.item_id) & (leases.c.card_id == audit_cards.c.id)
    is_out = exists().where(is_own, is_held | (leases.c.state == "skipped"))
    return is_out | exists().where(views.c.item_id == audit_cards.c.item_id)


def handed_out(db: Connection) -> int:
    return db.execute(select(func.count()).where(is_sample_waiting, is_handed_out())).scalar_one()


def card_of(row: Row[Any], task: AuditTask, predictor: str, card_id: str) -> dict[str, Any]:
    """The card that shows a real prediction."""
    shown = {name: getattr(row, name) for name in _SHOWN}
    own = {"id": card_id, "task": task, "predictor": predictor, "planted": False}
    return shown | own | {"parts": parts_of(task, *shown.values())}


def _cards(db: Connection, assessed: Assessed) -> Iterator[tuple[Row[Any], dict[str, Any] | None]]:
    """Each next row with its card. None for a planted row that no wrong answer can be made for."""
    batch = assessed.batch
    query = select(audit_rows).where(audit_rows.c.batch_id == batch.id).order_by(audit_rows.c.place)
    for ranks in batched(assessed.next_ranks):
        for row in db.execute(query.where(audit_rows.c.rank.in_(ranks))).all():
            card = card_of(row, batch.task, batch.predictor, digest(batch.seed, row.item_id))
            is_stored = select(audit_cards.c.id).where(audit_cards.c.id == card["id"])
            if row.role == "planted" and not db.scalar(is_stored):
                wrong = plant(db, batch, row, Random(card["id"]))
                yield row, wrong and card | wrong | {"planted": True}
            else:
                yield row, card
