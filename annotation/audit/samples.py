"""Reading a batch and its verdicts from the store."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, exists, select

from annotation.audit.auditors import counted_verdicts
from annotation.audit.parts import QUEUE_OF, UNCERTIFIED
from annotation.audit.verdicts import CONFIRMED
from bnqa.audit.sample import Sample, Verdict
from bnqa.batching import batched
from bnqa.metrics import RIGHT_AT, is_right, sentence_f1
from bnqa.store.schema.app import leases
from bnqa.store.schema.audit import audit_rows
from bnqa.store.schema.core import documents, gold, items, labels, pages

# Whether a part was judged right, by its key and by whether the card was planted.
Marks = Mapping[tuple[str, bool], bool]


def read_marks(db: Connection) -> Marks:
    return marks_of(counted_verdicts(db))


def marks_of(verdicts: Iterable[Row[Any]]) -> Marks:
    """Where people differ, the verdict that counts against the batch stands."""
    marks: dict[tuple[str, bool], bool] = {}
    for verdict in verdicts:
        for subject, key in verdict.parts.items():
            part = key, verdict.planted
            if marks.get(part) != verdict.planted:
                marks[part] = verdict.marks[subject]
    return marks


def ranks_of(db: Connection, batch: Row[Any], keys: Collection[str]) -> Iterator[tuple[int, str]]:
    """The batch's rows that have one of these keys."""
    for some in batched(keys):
        query = select(*audit_rows.c["batch_id", "rank", "key"]).where(audit_rows.c.key.in_(some))
        yield from ((rank, key) for own, rank, key in db.execute(query) if own == batch.id)


def load_sample(db: Connection, batch: Row[Any], marks: Marks) -> Sample:
    own = audit_rows.c.batch_id == batch.id
    rows = db.execute(select(*audit_rows.c["place", "role"]).where(own).order_by(audit_rows.c.rank))
    places, roles = (np.array(column) for column in zip(*rows, strict=True))
    verdicts, on_planted = np.zeros((2, batch.size), np.int8)
    for rank, key in ranks_of(db, batch, {key for key, _ in marks}):
        for column, is_planted in ((verdicts, False), (on_planted, True)):
            if (key, is_planted) in marks:
                column[rank] = Verdict.RIGHT if marks[key, is_planted] else Verdict.WRONG
    _apply_labels(db, batch, verdicts)
    _apply_withdrawals(db, batch, verdicts)
    # Nothing is planted on an item whose real prediction has been judged.
    is_unused = (roles == "unused") | ((roles == "planted") & (verdicts > 0) & (on_planted == 0))
    is_unused |= verdicts == Verdict.WITHDRAWN
    order = np.argsort(places)
    planted = roles != "real"
    return Sample(order[~is_unused[order]], planted, verdicts, on_planted * planted, batch.ranked)


def _apply_withdrawals(db: Connection, batch: Row[Any], verdicts: np.ndarray) -> None:
    """Rows that may not be shown now. One that somebody has seen is wrong, as a skipped one is."""
    queues = QUEUE_OF[batch.task], *([UNCERTIFIED] if batch.task == "single" else [])
    was_shown = exists().where(leases.c.item_id == items.c.id, leases.c.queue.in_(queues))
    is_hidden = (pages.c.split != "train") | items.c.rejected.is_not(None)
    query = select(audit_rows.c.rank, was_shown).select_from(audit_rows.join(items).join(pages))
    for rank, is_wrong in db.execute(query.where(audit_rows.c.batch_id == batch.id, is_hidden)):
        verdicts[rank] = verdicts[rank] or (Verdict.WRONG if is_wrong else Verdict.WITHDRAWN)


def _apply_labels(db: Connection, batch: Row[Any], verdicts: np.ndarray) -> None:
    """A label stands in for a missing verdict and corrects a right one. A ruling corrects any."""
    if batch.task == "translation":
        return
    query = (
        select(*audit_rows.c["rank", "label", "document_id"], labels.c.label.label("gold"))
        .add_columns(labels.c.adjudicates)
        .join(gold, (gold.c.item_id == audit_rows.c.item_id) & (gold.c.task == batch.task))
        .join(labels, labels.c.id == gold.c.label_id)
        .where(audit_rows.c.batch_id == batch.id, labels.c.made_by != "model")
        .where(labels.c.question == audit_rows.c.question, ~labels.c.key.startswith(CONFIRMED))
        .where(labels.c.document_ids == audit_rows.c.document_ids)
    )
    for row in db.execute(query).all():
        if verdicts[row.rank] == Verdict.WRONG and not row.adjudicates:
            continue
        if (is_confirmed := _agrees(db, batch.subject, row)) is not None:
            verdicts[row.rank] = Verdict.RIGHT if is_confirmed else Verdict.WRONG


def _agrees(db: Connection, subject: str, row: Row[Any]) -> bool | None:
    """None where the gold label cannot tell."""
    predicted, wanted = row.label, row.gold
    if subject != "qa":
        if not wanted.summary and wanted.kind in ("span", "yes", "no"):
            return None
        return sentence_f1(predicted.summary, wanted.summary) >= RIGHT_AT
    if predicted.kind != wanted.kind or predicted.answers == wanted.answers:
        return predicted.kind == wanted.kind
    text = db.execute(
        select(documents.c.text).where(documents.c.id == row.document_id)
    ).scalar_one()
    return is_right(text[slice(*predicted.answers[0])], [text[a:b] for a, b in wanted.answers])
