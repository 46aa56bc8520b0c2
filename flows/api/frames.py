"""A store's items and labels as DataFrames."""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import pandas as pd
from sqlalchemy import Connection, Select, and_, select

from bnqa.batching import batched
from bnqa.garbage import collector_paused
from bnqa.records import Label, Task
from bnqa.store.examples import is_askable, is_pseudo_label
from bnqa.store.funnel import stop
from bnqa.store.history import latest_labels, oldest_first
from bnqa.store.schema.audit import audit_batches, audit_rows
from bnqa.store.schema.core import documents, gold, items, labels, pages

Row = dict[str, Any]

_ON_PAGE = items.join(pages, pages.c.id == items.c.page_id)
_ITEM = (items.c.id, *pages.c["split", "title"])
_LABELLED = [
    *("id", "split", "title", "question", "answer_type", "answer", "answer_start", "answers"),
    *("summary", "summary_spans", "label_source", "author", "suggestion_shown", "seconds"),
    *("created_at", "predictor", "confidence", "summary_confidence"),
]
_NUMBERS = dict.fromkeys(("seconds", "created_at", "confidence", "summary_confidence"), "float64")


def _texts(db: Connection, ids: Iterable[str]) -> dict[str, str]:
    query = select(*documents.c["id", "text"])
    return {
        key: text
        for batch in batched(set(ids))
        for key, text in db.execute(query.where(documents.c.id.in_(batch)))
    }


def _shared(values: Iterable[Any]) -> pd.Series:
    """As objects, so that an article's text is in memory once for all of its rows."""
    return pd.Series(list(values), dtype=object)


@collector_paused()
def read_items(db: Connection, *, context: bool) -> pd.DataFrame:
    its_gold = and_(gold.c.item_id == items.c.id, gold.c.task == "single")
    query = select(
        *items.c["id", "origin"],
        *pages.c["split", "title"],
        *items.c["question", "question_en", "question_source", "verified_by", "rejected"],
        stop.label("stage"),
        items.c.dropped,
        gold.c.state.label("label_state"),
        items.c.document_id,
    ).select_from(items.outerjoin(pages, pages.c.id == items.c.page_id).outerjoin(gold, its_gold))
    rows = sorted(map(tuple, db.execute(query).all()), key=itemgetter(0))
    frame = pd.DataFrame(rows, columns=query.selected_columns.keys(), dtype=object)
    stops = {one: one.partition(":") for one in frame["stage"].dropna().unique()}
    reasons = frame["stage"].map({one: reason for one, (_, _, reason) in stops.items() if reason})
    frame["dropped"] = frame["dropped"].where(frame["stage"].isna(), reasons)
    frame["stage"] = frame["stage"].map({one: stage for one, (stage, _, _) in stops.items()})
    ids = frame.pop("document_id")
    frame = frame.infer_objects()
    if context:
        frame["context"] = _shared(map(_texts(db, ids.dropna()).get, ids))
    return frame


def _judged(task: Task, *more: Any) -> Select[Any]:
    own = ("question", "document_ids", "label", "author", "suggestion_shown", "seconds")
    source = labels.c.made_by.label("label_source")
    query = select(*_ITEM, *labels.c[own], labels.c.created_at, source, *more)
    return query.select_from(_ON_PAGE.join(gold)).where(gold.c.task == task)


def _as_dicts(query: Select[Any], rows: Iterable[Any]) -> list[Row]:
    names = query.selected_columns.keys()
    return [dict(zip(names, row, strict=True)) for row in rows]


def _settled(db: Connection, task: Task) -> list[Row]:
    query = _judged(task).join(labels, labels.c.id == gold.c.label_id).where(is_askable)
    return _as_dicts(query, db.execute(query).all())


def _everyones(db: Connection, task: Task) -> list[Row]:
    is_gold = (gold.c.label_id == labels.c.id).label("is_gold")
    query = _judged(task, is_gold, *labels.c["key", "retracts", "made_by", "adjudicates"])
    query = query.join(labels, and_(labels.c.item_id == items.c.id, labels.c.task == task))
    found = db.execute(query.order_by(items.c.id, *oldest_first(labels))).all()
    histories = (list(history) for _, history in groupby(found, itemgetter(0)))
    return _as_dicts(query, chain.from_iterable(map(latest_labels, histories)))


def _pseudo_labels(db: Connection, task: Task) -> Iterable[Row]:
    """An item's answer and its summary are certified apart. Its row has the parts that were."""
    subjects = ("qa", "sd-qbsum") if task == "single" else ("md-qbsum",)
    own = audit_rows.c["subject", "question", "document_ids", "label", "confidence"]
    query = select(*_ITEM, *own, audit_batches.c.predictor)
    query = query.select_from(_ON_PAGE.join(audit_rows, is_pseudo_label).join(audit_batches))
    query = query.where(pages.c.split == "train", audit_rows.c.subject.in_(subjects))
    rows: dict[str, Row] = {}
    for found in db.execute(query.order_by(audit_rows.c.subject)):  # answers come first
        blank = {"label_source": "pseudo", "label": None, "confidence": None}
        row = rows.setdefault(found.id, found._asdict() | blank)
        if found.subject == "qa":
            row["label"] = Label(found.label.kind, found.label.answers)
            row["confidence"] = found.confidence
        else:
            answer = row["label"] or Label("summary_only")
            row["label"] = Label(answer.kind, answer.answers, found.label.summary)
            row["summary_confidence"] = found.confidence
    return rows.values()


def _spelled_out(label: Label, texts: Sequence[str]) -> Row:
    answers = [texts[0][start:end] for start, end in label.answers]
    starts = [start for start, _ in label.answers]
    return {
        "answer_type": label.kind,
        "answer": answers[0] if answers else "",
        "answer_start": starts[0] if starts else -1,
        "answers": {"text": answers, "answer_start": starts},
        "summary": " ".join(texts[at][start:end] for at, start, end in label.summary),
        "summary_spans": [span._asdict() for span in label.summary],
    }


@collector_paused()
def read_labels(db: Connection, task: Task, *, everyone: bool, context: bool) -> pd.DataFrame:
    rows = _everyones(db, task) if everyone else [*_settled(db, task), *_pseudo_labels(db, task)]
    # By article, so that each text is read once and need not be kept.
    for batch in batched(sorted(rows, key=itemgetter("document_ids")), 2000):
        texts = _texts(db, (one for row in batch for one in row["document_ids"]))
        for row in batch:
            own = [texts[one] for one in row["document_ids"]]
            row.update(_spelled_out(row.pop("label"), own), texts=own if context else None)
    rows.sort(key=itemgetter("id"))
    frame = pd.DataFrame({name: [row.get(name) for row in rows] for name in _LABELLED})
    frame = frame.astype(_NUMBERS)
    frame["created_at"] = pd.to_datetime(frame["created_at"], unit="s", utc=True)
    frame["suggestion_shown"] = frame["suggestion_shown"].astype("boolean")
    if everyone:
        frame["is_gold"] = pd.Series([bool(row["is_gold"]) for row in rows], dtype=bool)
    if context and task == "single":
        frame["context"] = _shared(row["texts"][0] for row in rows)
    elif context:
        frame["documents"] = _shared(row["texts"] for row in rows)
    return frame
