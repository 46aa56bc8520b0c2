"""Applying the verdicts: which rows are certified, and which labels are confirmed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, exists, func, select, update

from annotation.audit.auditors import records_of, standing, verdict_history
from annotation.audit.drawing import AHEAD, assess_and_queue
from annotation.audit.progress import Assessed
from annotation.audit.rules import ROWS_A_WRITE, all_batches, is_on_same_item
from annotation.audit.samples import read_marks
from annotation.audit.verdicts import CONFIRMED, confirm
from bnqa.batching import batched
from bnqa.keys import digest
from bnqa.store.database import get_metadata, set_metadata
from bnqa.store.history import in_force
from bnqa.store.retractions.reader import review_reader
from bnqa.store.schema.audit import audit_batches, audit_rows, audit_verdicts
from bnqa.store.schema.core import labels, pages, wordings
from bnqa.workspace import Workspace

_SETTLED = "audit.settled"


def settle(workspace: Workspace) -> None:
    """Test every batch again, unless nothing that the tests read has changed."""
    store = workspace.store
    with store.read() as db:
        if _inputs(db, workspace) == get_metadata(db, _SETTLED):
            return
    _confirm_labels(workspace)
    with store.read() as db:
        inputs, batches = _inputs(db, workspace), all_batches(db)
        last_verdict = db.scalar(select(func.max(audit_verdicts.c.id)))
    assessed = assess_and_queue(workspace, batches, AHEAD)
    # One batch may take rows that another gives up, so any change applies to all of its subject.
    keys = {
        subject: digest(
            last_verdict, [_key(one) for one in assessed if one.batch.subject == subject]
        )
        for subject in {batch.subject for batch in batches}
    }
    changed = [one for one in assessed if one.batch.applied != keys[one.batch.subject]]
    for state in (None, "certified", "reserved"):
        for one in changed:
            _set_states(workspace, one, state)
    review_reader(store)
    with store.write(keep_tally=True) as db:
        for one in changed:
            applied = update(audit_batches).values(applied=keys[one.batch.subject])
            db.execute(applied.where(audit_batches.c.id == one.batch.id))
        set_metadata(db, _SETTLED, inputs)


def _inputs(db: Connection, workspace: Workspace) -> str:
    settings = workspace.settings
    return digest(
        [(batch.id, batch.max_rows) for batch in all_batches(db)],
        [db.scalar(select(func.max(table.c.id))) for table in (audit_verdicts, labels, wordings)],
        db.scalar(select(func.count()).where(pages.c.split != "train")),
        settings.label.model_dump(include={"precision", "strategy"}),
        settings.translate.verify,
        settings.annotation.model_dump(include={"audit_size"}, exclude_unset=True),
    )


def _key(assessed: Assessed) -> str:
    progress, audited = assessed.progress, np.flatnonzero(assessed.sample.verdicts).tolist()
    return digest(assessed.batch.id, progress.certified, progress.reach, audited)


def _confirm_labels(workspace: Workspace) -> None:
    """An auditor's labels go out of force, or come back, with the trust in them."""
    with workspace.store.read() as db:
        history, confirmed, marks = verdict_history(db), _confirmed_keys(db), read_marks(db)
    verdicts = standing(history)
    trusted = {author: record.confirms_labels for author, record in records_of(history).items()}
    counted = [one for one in verdicts if trusted.get(one.author, True)]
    right = ((one, [one.parts[part] for part in one.parts if one.marks[part]]) for one in counted)
    # Where two auditors differ, neither decides: the item goes to its ordinary queue.
    wanted = {
        one.key
        for one, keys in right
        if keys and not one.planted and all(marks.get((key, False)) for key in keys)
    }
    # A retracted verdict's label was retracted with it, and comes back with it.
    due = [one for one in in_force(history) if (one.key in wanted) != (one.key in confirmed)]
    for some in batched(sorted(due, key=lambda one: one.key in wanted), 50):
        with workspace.store.write() as db:
            confirm(db, some, [one for one in some if one.key in wanted])


def _confirmed_keys(db: Connection) -> set[str]:
    """The verdicts whose label or wording has been written, and is not retracted by `confirm`."""
    rows: Sequence[Row[Any]] = [
        row
        for table in (labels, wordings)
        for row in db.execute(
            select(*table.c["key", "retracts"])
            .where(table.c.key > CONFIRMED, table.c.key < CONFIRMED[:-1] + ";")
            .order_by(*table.c["created_at", "id"])
        )
    ]
    return {row.key.removeprefix(CONFIRMED) for row in in_force(rows)}


def _set_states(workspace: Workspace, assessed: Assessed, state: str | None) -> None:
    """Give this state to the rows that should have it and that no other batch holds."""
    progress, own = assessed.progress, audit_rows.c.batch_id == assessed.batch.id
    ranks = np.arange(assessed.batch.size)
    is_unaudited = assessed.sample.verdicts == 0
    is_certified = is_unaudited & (ranks < progress.certified)
    is_reserved = is_unaudited & ~is_certified & (ranks < progress.reach)
    is_due = {"certified": is_certified, "reserved": is_reserved}.get(
        state or "", ~is_certified & ~is_reserved
    )
    other = audit_rows.alias()
    is_held = exists().where(
        is_on_same_item(other),
        other.c.batch_id != audit_rows.c.batch_id,
        other.c.state.is_not(None),
    )
    with workspace.store.read() as db:
        query = select(audit_rows.c.rank).where(own, audit_rows.c.state.is_distinct_from(state))
        due = [rank for rank in db.scalars(query) if is_due[rank]]
    change = update(audit_rows).where(own, *([~is_held] if state else [])).values(state=state)
    for some in batched(due, ROWS_A_WRITE):
        with workspace.store.write() as db:
            db.execute(change.where(audit_rows.c.rank.in_(some)))
