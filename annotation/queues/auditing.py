"""Drawing an audit's next cards while people work, and settling it when it ends.

Testing a large batch takes seconds, so both happen in the background.
"""

import threading
import time
from dataclasses import replace
from itertools import count
from math import inf
from typing import NamedTuple

from sqlalchemy import func, select

from annotation.audit.auditors import Record
from annotation.audit.drawing import AHEAD, draw, handed_out
from annotation.audit.parts import QUEUE_OF, UNCERTIFIED
from annotation.audit.rules import all_batches
from annotation.audit.settling import settle
from annotation.audit.uncertified.cards import top_up
from annotation.background import Job, is_large
from annotation.queues.tally import count_ahead
from bnqa.settings import load_settings
from bnqa.store.schema.app import leases
from bnqa.store.schema.audit import audit_cards, audit_verdicts
from bnqa.workspace import SETTINGS_FILE, Workspace

_CARDS_A_DRAW = AHEAD // 4  # the rest last until the draw has ended
_WAIT_FOR_DRAW = 0.15  # seconds
_ASKING_AGAIN = 3  # seconds, after which a page that waited for a draw has gone


class _State(NamedTuple):
    """What a draw depends on."""

    has_batches: bool
    open_batches: frozenset[str]
    last_verdict: int
    handed_out: int


class LiveAudits:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._drawn: _State | None = None
        self._drawing = Job(lambda: self._draw(_CARDS_A_DRAW), "draw the audits' cards")
        self._refilling = Job(lambda: self._draw(1), "draw the audits' cards")
        self._settling = Job(self._settle, "settle the audits")
        self._topping_up = Job(lambda: top_up(workspace), "queue the uncertified answers")
        self._turns = count()
        self._awaited = threading.Event(), -inf
        self._is_trusted: dict[str, bool] = {}

    def refresh(self, queue: str = "") -> None:
        """Draw in the background, if enough cards have been used."""
        if queue != UNCERTIFIED:
            self._drawing.request()
        elif next(self._turns) % _CARDS_A_DRAW == 0:
            self._topping_up.request()

    def follow_trust(self, author: str, record: Record) -> None:
        """A person's confirmed labels are withheld, or come back, as their record changes."""
        was_trusted, self._is_trusted[author] = self._is_trusted.get(author), record.confirms_labels
        if record.is_disqualified or was_trusted not in (None, record.confirms_labels):
            self.reassess()

    def reassess(self) -> None:
        """After a disqualification or a ruling, which also affect the audits that have ended."""
        self._settling.request()

    def after_ruling(self, lease_id: str) -> None:
        """A ruling on an audited item corrects its verdict."""
        audited = select(audit_cards.c.id).join(leases, leases.c.item_id == audit_cards.c.item_id)
        with self._workspace.store.read() as db:
            if db.scalar(audited.where(leases.c.id == lease_id).limit(1)) and all_batches(db):
                self.reassess()

    def refill(self, queue: str) -> bool:
        """Draw, unless nothing has changed since the last. False if the draw is still running."""
        with self._workspace.store.read() as db:
            in_background = is_large(db)
            is_open = any(
                one.progress.reach and QUEUE_OF[one.task] == queue for one in all_batches(db)
            )
        if queue == UNCERTIFIED:
            return self._top_up(in_background=in_background)
        if in_background:
            ended = self._refilling.request()
            return not is_open or ended.wait(_WAIT_FOR_DRAW)
        self._draw(1)
        return True

    def _top_up(self, *, in_background: bool) -> bool:
        """A page that asks again waits for the same draw, since every draw may be slow."""
        ended, asked_at = self._awaited
        if time.monotonic() - asked_at > _ASKING_AGAIN:
            ended = self._topping_up.request()
        has_ended = ended.wait(_WAIT_FOR_DRAW if in_background else None)
        self._awaited = ended, -inf if has_ended else time.monotonic()
        return has_ended

    def _state(self) -> _State:
        with self._workspace.store.read() as db:
            batches = all_batches(db)
            open_batches = frozenset(batch.id for batch in batches if batch.progress.reach)
            last_verdict = db.scalar(select(func.max(audit_verdicts.c.id))) or 0
            return _State(bool(batches), open_batches, last_verdict, handed_out(db))

    def _draw(self, after_cards: int) -> None:
        with self._lock:
            state, last = self._state(), self._drawn
            if last and last.open_batches == state.open_batches:
                judged = state.last_verdict - last.last_verdict
                used = max(judged, judged + state.handed_out - last.handed_out)
                if used < (after_cards if state.open_batches else 1):
                    return
            if state.open_batches:
                draw(self._with_current_settings())
            still_open = state.open_batches & self._state().open_batches
            self._drawn = state._replace(open_batches=still_open)
        # A verdict or an undo that comes after the last audit has ended may change its result.
        is_late = state.has_batches and state.last_verdict and not still_open
        if is_late or still_open != state.open_batches:
            self._settling.request()

    def _settle(self) -> None:
        with self._workspace.between_runs():
            settle(self._with_current_settings())
        count_ahead(self._workspace)

    def _with_current_settings(self) -> Workspace:
        """A build may have frozen a batch for a target that was set after the app started."""
        settings = load_settings(self._workspace.root / SETTINGS_FILE)
        return replace(self._workspace, settings=settings)
