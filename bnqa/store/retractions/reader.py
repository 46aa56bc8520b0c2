"""Whether our reader has learnt from work that is now retracted with its author."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace
from sqlalchemy import Connection, Table, delete, exists, literal, select

from bnqa.keys import digest
from bnqa.records import CHAT, READER, Label
from bnqa.store.database import Store, get_metadata, set_metadata
from bnqa.store.examples import has_labels
from bnqa.store.retractions.conditions import RETRACTING, Condition, is_retracted, starts_with
from bnqa.store.schema.audit import audit_batches, audit_cards, audit_rows, audit_verdicts
from bnqa.store.schema.columns import Json
from bnqa.store.schema.core import hints, items, labels, notes, predictions, wordings

LABELLER = "labeller.state"  # the metadata entry with the reader, and the marks of what it learnt
_DISTRUSTED = "labeller.distrusted"  # and the one that is true until such a reader is replaced

_is_distrusted = exists().where(notes.c.name == _DISTRUSTED, notes.c.value == literal(True, Json()))
is_trusted_prediction = ~_is_distrusted | (predictions.c.predictor != READER)
is_trusted_hint = ~_is_distrusted | exists().where(
    *(predictions.c[name] == hints.c[name] for name in ("item_id", "task")),
    predictions.c.predictor != READER,
    predictions.c.label == hints.c.suggestion,
)


def label_mark(key: str) -> str:
    return digest(key)[:12]


def certified_mark(item_id: str, label: Label) -> str:
    return digest(item_id, label)[:12]


def has_learnt_retracted_work(db: Connection, marks: Iterable[Iterable[str]]) -> bool:
    """`marks` has those of a model's training and validation labels."""
    lost = set(_lost_marks(db))
    return any(not lost.isdisjoint(some) for some in marks)


def is_reader_distrusted(db: Connection) -> bool:
    return bool(get_metadata(db, _DISTRUSTED))


def review_reader(store: Store) -> None:
    """After a change to the retractions, the certificates or the reader."""
    with store.read() as db:
        model = get_metadata(db, LABELLER, {}).get("model")
        is_due = model and has_learnt_retracted_work(db, model["marks"].values())
        if not model or is_due == is_reader_distrusted(db):
            return
    with store.write() as db:
        set_metadata(db, _DISTRUSTED, is_due)


def forget_distrusted_reader(db: Connection) -> None:
    """Called when the reader is replaced. Deletes the suggestions that it may have made."""
    if is_reader_distrusted(db):
        db.execute(delete(hints).where(~is_trusted_hint))
        set_metadata(db, _DISTRUSTED, False)


def _retractions(table: Table) -> Condition:
    return starts_with(table, RETRACTING) & ~is_retracted(table, table, depth=1)


def _lost_marks(db: Connection) -> Iterator[str]:
    """Of retracted labels, answers to retracted wordings, and rows that lost a certificate."""
    yield from map(label_mark, db.scalars(select(labels.c.retracts).where(_retractions(labels))))
    answers = select(labels.c.key).select_from(wordings.join(items).join(labels))
    answers = answers.where(_retractions(wordings), labels.c.question == wordings.c.text)
    is_reworded = items.c.question.is_distinct_from(labels.c.question)
    yield from map(label_mark, db.scalars(answers.where(is_reworded)))
    verdicts = select(audit_cards.c.id).join(audit_verdicts).where(_retractions(audit_verdicts))
    if db.scalar(verdicts.where(audit_cards.c.predictor == CHAT).limit(1)):
        rows = select(*audit_rows.c["item_id", "subject", "label"])
        rows = rows.select_from(audit_rows.join(audit_batches).join(items))
        rows = rows.where(audit_batches.c.predictor == CHAT, audit_batches.c.task == "single")
        is_lost = audit_rows.c.state.is_distinct_from("certified") & ~has_labels("single")
        for item_id, subject, label in db.execute(rows.where(is_lost)).all():
            yield certified_mark(item_id, label)
            if subject == "qa":
                yield certified_mark(item_id, replace(label, summary=()))
