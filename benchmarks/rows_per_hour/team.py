"""People who make no mistakes, and the time that their work takes.

Audits go card by card through the app's service. The other work takes what the queues' conditions
select, in bulk.
"""

import secrets
import threading
import time
from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, insert, update

from annotation.audit.parts import UNCERTIFIED
from annotation.audit.settling import settle
from annotation.audit.uncertified.cards import top_up
from annotation.planning.pace import LABEL_SECONDS, VERDICT_SECONDS
from annotation.queues.definitions import QUEUES
from annotation.queues.messages import Judge, Turn
from annotation.queues.service import AnnotationService
from benchmarks.rows_per_hour.corpus import RIGHT, translation_of
from bnqa.records import Label
from bnqa.store.double_labelling import ask_second
from bnqa.store.schema.audit import audit_cards, audit_verdicts
from bnqa.store.schema.core import items
from bnqa.store.work import Judgement, Wording, append_labels, record_wordings
from bnqa.workspace import Workspace

_ANSWER = QUEUES["answer"]
_CARDS_AT_ONCE = 2000


class Team:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.seconds: Counter[str] = Counter()  # by purpose

    def verify(self) -> None:
        """Accept or correct everything in the verify queue."""
        queue = QUEUES["verify"]
        with self._workspace.store.write() as db:
            waiting = db.execute(queue.select(*items.c["id", "question_en"]).where(queue.open))
            by = {"action": "verified", "made_by": "human", "author": "first"}
            verified = [
                Wording(key=f"verify {one}", item_id=one, text=translation_of(english), **by)
                for one, english in waiting
            ]
            self.seconds["verifying"] += VERDICT_SECONDS * record_wordings(db, verified)

    def label(self, purpose: str, where: ColumnElement[bool], limit: int | None = None) -> None:
        """Label such items of the answer queue, and give the second opinions that they need."""
        share = self._workspace.settings.annotation.double_share
        query = _ANSWER.select(*items.c["id", "question", "document_id"]).order_by(items.c.id)
        first = query.where(_ANSWER.open, where).limit(limit)
        with self._workspace.store.write() as db:
            for author, wanted in (("first", first), ("second", query.where(_ANSWER.seconds()))):
                found = db.execute(wanted).all()
                same = {"task": "single", "label": RIGHT, "made_by": "human", "author": author}
                made = (
                    Judgement(
                        key=author + one, item_id=one, question=text, document_ids=(page,), **same
                    )
                    for one, text, page in found
                )
                self.seconds[purpose] += LABEL_SECONDS * append_labels(db, made)
                for one, text, _ in found:
                    ask_second(db, "single", one, text, share)

    def audit(self, queue: str) -> None:
        """Judge cards, planted ones too, until the queue asks for no more."""
        running = set(threading.enumerate())
        service, verdict = AnnotationService(self._workspace), None
        while cards := service.turn(QUEUES[queue], "first", Turn("tab", verdict, want=1)).cards:
            card = cards[0]
            marks = _marks(card, card.prediction)
            verdict = Judge(lease=card.lease, key=secrets.token_hex(8), marks=marks)
            if card.prediction and card.prediction.kind == "none":
                self.seconds["none audit"] += LABEL_SECONDS
            else:
                self.seconds["audit" if card.prediction else "verifying"] += VERDICT_SECONDS
            _wait_for_new_threads(running)
        _wait_for_new_threads(running)

    def judge_uncertified(self) -> None:
        """Judge that queue's cards, planted ones too, until it offers no more."""
        queue, store = QUEUES[UNCERTIFIED], self._workspace.store
        while True:
            top_up(self._workspace, _CARDS_AT_ONCE)
            with store.write() as db:
                waiting = queue.select(audit_cards, items.c.question_en).where(queue.open)
                # Mixed, or the many copies of one wrong outcome would close the queue.
                verdicts = [
                    {"key": card.id, "card_id": card.id, "author": "first", "made_by": "human"}
                    | {"marks": _marks(card, card.label), "created_at": time.time()}
                    for card in db.execute(waiting.order_by(audit_cards.c.id))
                ]
                if not verdicts:
                    return
                db.execute(insert(audit_verdicts), verdicts)
                db.execute(update(audit_cards).values(position=None))
            self.seconds["uncertified answers"] += VERDICT_SECONDS * len(verdicts)
            settle(self._workspace)
            self.audit("audit")  # those verdicts may have opened it again


def _marks(card: Any, prediction: Label | None) -> dict[str, bool]:
    is_right = card.question == translation_of(card.question_en) and prediction in (None, RIGHT)
    return dict.fromkeys(card.parts, is_right)


def _wait_for_new_threads(running: set[threading.Thread]) -> None:
    """The service draws and settles in the background, in less time than a person needs a card."""
    while started := set(threading.enumerate()) - running:
        if (thread := started.pop()).is_alive():
            thread.join()
