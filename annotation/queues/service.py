"""One request of a tab: save its action and lease its next items, in one transaction."""

import threading
import time

from sqlalchemy import Connection

from annotation.audit.auditors import Record, record_of
from annotation.queues import actions, leases
from annotation.queues.auditing import LiveAudits
from annotation.queues.cards import make_card
from annotation.queues.definitions import QUEUES, Queue
from annotation.queues.documents import DocumentCache
from annotation.queues.leases import Holder
from annotation.queues.messages import Action, Answer, Feedback, Reply, State, Turn
from annotation.queues.reopening import reopen
from annotation.queues.shortlist import Shortlist
from annotation.queues.tally import has_work
from annotation.queues.writer import Writer
from annotation.team.checks.answers import feedback_on
from annotation.team.checks.serving import checks_ahead, take_check
from bnqa.store.schema.app import Lease
from bnqa.store.schema.core import items
from bnqa.workspace import Workspace

_REFILLS = 3  # others may take all the entries between a refill and this request


class AnnotationService:
    def __init__(self, workspace: Workspace) -> None:
        store, settings = workspace.store, workspace.settings.annotation
        self._workspace, self._store, self._settings = workspace, store, settings
        self._seconds = settings.lease_minutes * 60
        self.documents = DocumentCache(store)
        # Held by long background work that can wait, so that a core is left for the requests.
        self.one_at_a_time = lock = threading.Lock()
        self._shortlists = {one: Shortlist(store, one, settings, lock) for one in QUEUES.values()}
        self._pages: dict[tuple[Queue, str], int | str] = {}  # the article that each person is on
        self._was_suggested: dict[tuple[Queue, str], bool] = {}  # on each one's last real item
        self._audits = LiveAudits(workspace)
        self.write = Writer(store).write

    def warm_up(self) -> None:
        for queue, shortlist in self._shortlists.items():
            if queue.done is not None:
                shortlist.refresh("")
        self._audits.refresh()

    def with_checks(self, db: Connection, author: str, waiting: dict[str, int]) -> dict[str, int]:
        """The queues' counts as this person will find them."""
        return waiting | {
            name: waiting[name] + checks_ahead(db, queue, author, waiting[name], self._settings)
            for name, queue in QUEUES.items()
        }

    def reassess_audits(self) -> None:
        self._audits.reassess()

    def turn(self, queue: Queue, author: str, turn: Turn) -> Reply:
        """Returns only once the action is on disk. If the action is refused, nothing changes."""
        holder, is_audit = Holder(author, turn.tab, self._seconds), queue.kind == "audit"
        with self.write() as db:
            feedback = self._save(db, queue, author, turn.action) if turn.action else None
            record = record_of(db, author) if is_audit else Record()
            if is_barred := record.is_disqualified:
                leases.release_all(db, queue, author)
                turn = Turn()
            if turn.unskip:
                leases.unskip(db, queue, author)
            reopened = reopen(db, queue, holder, turn.reopen) if turn.reopen else None
            held = leases.renew(db, queue, holder, release=turn.release)
            in_page = {*turn.holding, reopened and reopened.id}
            # After a reload or a lost reply, the same items come back.
            missing = [lease for lease in held if lease.id not in in_page][: turn.want]
            held = [lease for lease in held if lease not in missing]
            new = [leases.reissue(db, lease, holder) for lease in missing]
            new += self._take(db, queue, holder, turn.want - len(new))
        if is_audit:
            self._audits.follow_trust(author, record)
        if is_barred:
            return Reply(state="disqualified")
        if queue.kind == "review" and turn.action:
            self._audits.after_ruling(turn.action.lease)
        is_empty = turn.want > 0 and not (held or new or reopened)
        if is_audit and not is_empty:
            self._audits.refresh(queue.name)
        elif is_audit and not self._audits.refill(queue.name):
            return Reply()  # still open, so the page asks again
        if is_empty:
            with self._store.read() as db:
                if not has_work(db, self._workspace, queue):
                    return Reply(state="done", feedback=feedback)
            if not (is_audit or self._shortlists[queue].is_ready(author)):
                return Reply(feedback=feedback)
        for _ in range(_REFILLS if is_empty else 0):
            if new or not (is_audit or self._shortlists[queue].refill(author)):
                break
            with self.write() as db:
                new = self._take(db, queue, holder, turn.want)
        if turn.want and not is_audit:
            self._shortlists[queue].refresh(author)

        reply = Reply(held=[lease.id for lease in held + new], feedback=feedback)
        with self._store.read() as db:
            reply.cards = [make_card(db, self.documents, lease) for lease in new]
            reply.reopened = make_card(db, self.documents, reopened) if reopened else None
            if is_empty and not new:
                reply.state = self._why_empty(db, queue, author)
                reply.skipped = leases.count_skipped(db, queue, author)
        needed = {one for card in (*reply.cards, reply.reopened) if card for one in card.documents}
        for one in needed.difference(turn.documents):
            reply.documents[one] = self.documents.get(one).json
        return reply

    def _save(self, db: Connection, queue: Queue, author: str, action: Action) -> Feedback | None:
        lease = actions.apply(db, self.documents, queue, author, action, self._settings)
        if lease.purpose != "practice" or not isinstance(action, Answer):
            return None
        texts = [self.documents.get(one).document.text for one in lease.document_ids]
        return feedback_on(db, lease, queue.task, texts)

    def _take(self, db: Connection, queue: Queue, holder: Holder, count: int) -> list[Lease]:
        taken: list[Lease] = []
        while len(taken) < count and (lease := self._take_one(db, queue, holder)):
            taken.append(lease)
            if not lease.purpose:
                self._was_suggested[queue, holder.author] = lease.suggestion is not None
        return taken

    def _take_one(self, db: Connection, queue: Queue, holder: Holder) -> Lease | None:
        """The article's next question, else a check, a second opinion or the shortlist's next."""
        if queue.kind == "audit":
            # A page of release 0.3.0 names no tab, and cannot show a card.
            return leases.take(db, queue, holder, None) if holder.tab else None
        if (page := self._pages.get((queue, holder.author))) is not None:
            if lease := leases.take(db, queue, holder, page):
                return lease
            del self._pages[queue, holder.author]
        like_real = self._was_suggested.get((queue, holder.author), True)
        if lease := take_check(db, queue, holder, self._settings, with_suggestion=like_real):
            return lease
        if queue.kind == "label" and (lease := leases.take(db, queue, holder, None)):
            return lease
        while entry := self._shortlists[queue].pop():
            if lease := leases.take(db, queue, holder, entry.target):
                if entry.stay:
                    self._pages[queue, holder.author] = entry.target
                return lease
        return None

    def _why_empty(self, db: Connection, queue: Queue, author: str) -> State:
        taken = queue.select(items.c.id).where(queue.on_screens, queue.wanted, queue.unseen)
        found = db.scalar(taken.limit(1), {"me": author, "now": time.time()})
        return "others" if found is None else "taken"
