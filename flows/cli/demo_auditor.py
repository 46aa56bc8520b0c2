"""The demo's simulated auditor, who compares each card with a model-made answer key."""

import secrets
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from annotation.audit.batches import open_audits
from annotation.audit.drawing import draw
from annotation.audit.verdicts import record_verdict
from bnqa.files import read_jsonl
from bnqa.metrics import same_answer
from bnqa.store.pages import load_documents
from bnqa.store.schema.audit import audit_cards, is_sample_waiting
from bnqa.workspace import Workspace

_record = partial(record_verdict, author="simulated auditor", made_by="simulated")
_CARDS_A_DRAW = 5  # few, so that the audit stops soon after it passes


def simulate_audit(workspace: Workspace, predictor: str, answer_key: Path) -> int:
    """Judge a predictor's cards until its audit ends, and count them. It needs the lock."""
    expected = {row["id"]: row for _, row in read_jsonl(answer_key)}
    # It is not told which cards are planted.
    waiting = (
        select(*audit_cards.c["id", "item_id", "document_ids", "label", "parts"])
        .where(audit_cards.c.predictor == predictor, is_sample_waiting)
        .order_by(audit_cards.c.position)
        .limit(_CARDS_A_DRAW)
    )
    open_audits(workspace, seed="demo")
    judged = 0
    while True:
        with workspace.store.write() as db:
            cards = db.execute(waiting).all()
            for card in cards:
                marks = _marks(db, card, expected[card.item_id])
                _record(db, key=secrets.token_hex(), card_id=card.id, marks=marks)
        if not cards:
            return judged
        judged += len(cards)
        draw(workspace, _CARDS_A_DRAW)


def _marks(db: Connection, card: Row[Any], expected: dict[str, Any]) -> dict[str, bool]:
    (article,) = load_documents(db, card.document_ids).values()
    answer = article.text[slice(*card.label.answers[0])]
    summary = [article.text[start:end] for _, start, end in card.label.summary]
    return {
        "qa": same_answer(answer, expected["answer"]),
        "sd-qbsum": summary == expected["summary"],
    }
