"""A store's items and labels as DataFrames."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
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
_ITEM = (items.c.id.label("item"), *pages.c["split", "title"])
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
    with collector_paused():
        rows = sorted(map(tuple, db.execute(query)))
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


def _judged(task: Task) -> Select[Any]:
    query = select(*_ITEM, labels, (gold.c.label_id == labels.c.id).label("is_gold"))
    its_gold = and_(gold.c.item_id == items.c.id, gold.c.task == task)
    return query.select_from(
        _ON_PAGE.join(gold, its_gold).join(labels, labels.c.item_id == items.c.id)
    ).where(labels.c.task == task)


def _as_row(judged: Any) -> Row:
    row = judged._asdict()
    return row | {"id": row["item"], "label_source": row["made_by"]}


def _everyones(db: Connection, task: Task) -> Iterator[Row]:
    found = db.execute(_judged(task).order_by(items.c.id, *oldest_first(labels)))
    for _, history in groupby(found, itemgetter(0)):
        yield from map(_as_row, latest_labels(list(history)))


def _pseudo_labels(db: Connection, task: Task) -> Iterable[Row]:
    """An item's answer and its summary are certified apart. Its row has the parts that were."""
    subjects = ("qa", "sd-qbsum") if task == "single" else ("md-qbsum",)
    own = audit_rows.c["subject", "question", "document_ids", "label", "confidence"]
    query = select(*_ITEM, *own, audit_batches.c.predictor)
    query = query.select_from(_ON_PAGE.join(audit_rows, is_pseudo_label).join(audit_batches))
    query = query.where(pages.c.split == "train", audit_rows.c.subject.in_(subjects))
    rows: dict[str, Row] = {}
    for found in db.execute(query.order_by(audit_rows.c.subject)):  # answers come first
        blank = {"id": found.item, "label_source": "pseudo", "label": None, "confidence": None}
        row = rows.setdefault(found.item, found._asdict() | blank)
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


def read_labels(db: Connection, task: Task, *, everyone: bool, context: bool) -> pd.DataFrame:
    settled = _judged(task).where(gold.c.label_id == labels.c.id, is_askable)
    with collector_paused():
        if everyone:
            rows = list(_everyones(db, task))
        else:
            rows = [*map(_as_row, db.execute(settled)), *_pseudo_labels(db, task)]
        # By article, so that each text is read once and need not be kept.
        for batch in batched(sorted(rows, key=itemgetter("document_ids")), 2000):
            texts = _texts(db, (one for row in batch for one in row["document_ids"]))
            for row in batch:
                own = [texts[one] for one in row["document_ids"]]
                row |= _spelled_out(row["label"], own) | {"texts": own if context else None}
        rows.sort(key=itemgetter("id"))
        frame = pd.DataFrame(rows, columns=_LABELLED).astype(_NUMBERS)
    frame["created_at"] = pd.to_datetime(frame["created_at"], unit="s", utc=True)
    frame["suggestion_shown"] = frame["suggestion_shown"].astype("boolean")
    if everyone:
        frame["is_gold"] = pd.Series([bool(row["is_gold"]) for row in rows], dtype=bool)
    if context and task == "single":
        frame["context"] = _shared(row["texts"][0] for row in rows)
    elif context:
        frame["documents"] = _shared(row["texts"] for row in rows)
    return frame
