"""The predictions and translations that a new batch may take."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Exists, Select, exists, func, literal, null, select

from annotation.audit.parts import AuditTask, kind_of, part_key
from annotation.audit.rules import target_of
from bnqa.keys import draw
from bnqa.records import READER, Label
from bnqa.settings import Settings
from bnqa.store.examples import in_pool, is_askable, is_current, select_items
from bnqa.store.retractions.reader import is_reader_distrusted
from bnqa.store.schema.audit import Subject, audit_batches, audit_rows
from bnqa.store.schema.core import flags, items, pages, predictions


class Source(NamedTuple):
    task: AuditTask
    predictor: str
    model: str
    size: int


class Candidate(NamedTuple):
    """The fields of a row of `audit_rows` that do not depend on its batch."""

    key: str
    item_id: str
    question: str
    document_id: str
    document_ids: tuple[str, ...]
    label: Label | None
    confidence: float
    round: int | None


def sources(db: Connection, settings: Settings) -> list[Source]:
    """In the order in which they get the items. Our reader is the weakest, so it comes last."""
    columns = predictions.c["task", "predictor", "model"]
    found = list(map(Source._make, db.execute(select(*columns, func.count()).group_by(*columns))))
    if is_reader_distrusted(db):
        found = [one for one in found if one.predictor != READER]
    found.sort(key=lambda one: (one.predictor == READER, one))
    if settings.translate.verify == "sample":
        size = db.execute(select(func.count()).select_from(flags)).scalar_one()
        found.insert(0, Source("translation", "translator", "translator", size))
    return found


def candidates(
    db: Connection, settings: Settings, source: Source, subject: Subject, judged: set[str]
) -> dict[str, list[Candidate]]:
    """By kind. Parts that have a verdict are left out, since their outcome is known."""
    target = target_of(source.task, settings)
    # A model gets one test on each of its rows. Otherwise a failed batch would come back at once.
    same_model = select(audit_batches.c.id).where(
        audit_batches.c.model == source.model, audit_batches.c.target.is_not_distinct_from(target)
    )
    is_taken = audit_rows.c.state.is_not(None) | audit_rows.c.batch_id.in_(same_model)
    # This condition comes first, since it alone rules out every row where nothing is new.
    free = select_items("single" if source.task == "translation" else source.task)
    free = free.where(~_frozen(subject, is_taken)).order_by(None)
    is_wording = subject == "translation"
    query = _translations(free) if is_wording else _predictions(free, settings, source, subject)
    is_random = settings.label.strategy == "random" and target is None
    found: dict[str, list[Candidate]] = {}
    for item_id, question, document_id, texts, label, *rest in db.execute(query):
        texts = texts or (document_id,)
        key = part_key(subject, item_id, question, texts, label)
        is_drawn = not is_random or draw("random", item_id) < settings.label.random_share
        if (kind := kind_of(subject, label)) and is_drawn and key not in judged:
            one = Candidate(key, item_id, question, document_id, texts, label, *rest)
            found.setdefault(kind if target else subject, []).append(one)
    return found


def _frozen(subject: Subject, condition: Any) -> Exists:
    same = audit_rows.c.item_id == items.c.id, audit_rows.c.subject == subject
    return exists().where(*same, is_current(audit_rows, subject), condition).correlate(items)


def _predictions(
    free: Select[Any], settings: Settings, source: Source, subject: Subject
) -> Select[*tuple[Any, ...]]:
    assert source.task != "translation"
    confidence = predictions.c["confidence" if subject == "qa" else "summary_confidence"]
    columns = predictions.c["item_id", "question", "document_id", "document_ids", "label"]
    own = (predictions.c[name] == getattr(source, name) for name in ("task", "predictor", "model"))
    return (
        free.add_columns(*columns, confidence, predictions.c.round)
        .join(predictions, predictions.c.item_id == items.c.id)
        .where(*own, is_current(predictions, subject), in_pool(source.task, settings))
    )


def _translations(free: Select[Any]) -> Select[*tuple[Any, ...]]:
    """Unverified translations of training questions, in which the flag stage found no fault."""
    columns = (*items.c["id", "question", "document_id"], null(), null(), literal(1.0), null())
    return (
        free.add_columns(*columns)
        .join(flags, (flags.c.item_id == items.c.id) & (flags.c.question == items.c.question))
        .where(is_askable, items.c.verified_by.is_(None), items.c.question_source == "translated")
        .where(items.c.origin == "nq", pages.c.split == "train", flags.c.flags == ())
    )
