"""One request of a tab in the Write queue. It follows the protocol of the other queues."""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from sqlalchemy import Connection, insert, select, update

from annotation.queues.leases import Holder
from annotation.queues.messages import Card, Reply, Turn
from annotation.writing import actions
from annotation.writing.articles import choose, count_held, count_skipped, count_wanted, lead_of
from bnqa.store.pages import load_documents
from bnqa.store.schema.writing import article_leases
from bnqa.workspace import Workspace

_LAPSE = update(article_leases).values(state="lapsed")


class WritingService:
    def __init__(
        self, workspace: Workspace, write: Callable[[], AbstractContextManager[Connection]]
    ) -> None:
        self._settings, self._write = workspace.settings.annotation, write

    def turn(self, author: str, turn: Turn) -> Reply:
        holder, reply = Holder(author, turn.tab, self._settings.lease_minutes * 60), Reply()
        with self._write() as db:
            if turn.action is not None:
                actions.apply(db, author, turn.action)
            if turn.unskip:
                db.execute(_LAPSE.filter_by(author=author, state="skipped"))
            if turn.reopen:
                reply.reopened = _reopen(db, holder, turn.reopen)
            held = _renew(db, holder, turn.release)
            in_page = {*turn.holding, reply.reopened and reply.reopened.lease}
            # After a reload or a lost reply, the same articles come back.
            missing = [lease for lease in held if lease not in in_page][: turn.want]
            reply.cards = [_grant(db, holder, held.pop(lease)) for lease in missing]
            if lacking := turn.want - len(missing):
                wanted, taken = count_wanted(db, self._settings), count_held(db)
                chosen = choose(db, author, min(lacking, wanted - taken))
                reply.cards += [_grant(db, holder, one) for one in chosen]
                if not (held or reply.cards):
                    reply.state = "done" if not wanted else "taken" if taken else "others"
                    reply.skipped = count_skipped(db, author) if wanted else 0
        reply.held = [*held, *(card.lease for card in reply.cards)]
        return reply


def _renew(db: Connection, holder: Holder, release: Sequence[str]) -> dict[str, str]:
    """The article of each of the tab's leases, oldest first."""
    own = {"author": holder.author, "tab": holder.tab, "state": "held"}
    if release:
        db.execute(_LAPSE.filter_by(**own).where(article_leases.c.id.in_(release)))
    db.execute(
        update(article_leases).filter_by(**own), {"expires_at": time.time() + holder.seconds}
    )
    query = select(*article_leases.c["id", "document_id"]).filter_by(**own)
    return {row.id: row.document_id for row in db.execute(query.order_by("taken_at"))}


def _reopen(db: Connection, holder: Holder, document_id: str) -> Card | None:
    """Only an article that the person has had."""
    earlier = select(article_leases.c.id).filter_by(author=holder.author, document_id=document_id)
    return _grant(db, holder, document_id) if db.scalar(earlier.limit(1)) else None


def _grant(db: Connection, holder: Holder, document_id: str) -> Card:
    """A new lease, in place of any that the tab has on the article. Its card is sent once."""
    own = {"author": holder.author, "tab": holder.tab, "state": "held", "document_id": document_id}
    db.execute(_LAPSE.filter_by(**own))
    lease, now = secrets.token_hex(16), time.time()
    times = {"taken_at": now, "expires_at": now + holder.seconds}
    db.execute(insert(article_leases), own | times | {"id": lease, "action_keys": ()})
    document = load_documents(db, [document_id])[document_id]
    return Card(
        lease=lease,
        item=document_id,
        task="single",
        question=document.title,  # what a notice of unsaved work calls it
        question_en=None,
        title=document.title,
        lead=lead_of(document),
    )
