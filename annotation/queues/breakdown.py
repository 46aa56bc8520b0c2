"""Finer counts than the queues' own, which the plan needs. They are cached with the tally."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, case, exists, func, select

from annotation.audit.uncertified.conditions import has_unjudged_answer
from bnqa.store.examples import has_labels, is_current
from bnqa.store.schema.audit import Subject, audit_rows
from bnqa.store.schema.core import document_sets, items, pages, predictions
from bnqa.store.written import is_written

_PREFIX, _MODEL = "#", "model "
_SUBJECTS: tuple[Subject, ...] = ("translation", "qa", "md-qbsum")

is_held_out = (
    exists().where(pages.c.id == items.c.page_id, pages.c.split != "train").correlate(items)
)
_is_predicted = exists().where(
    predictions.c.item_id == items.c.id,
    predictions.c.task == "single",
    is_current(predictions, "single"),
)


def _audit_state(subject: Subject) -> ColumnElement[str]:
    own = audit_rows.c.item_id == items.c.id, audit_rows.c.subject == subject
    return select(func.min(audit_rows.c.state)).where(*own).correlate(items).scalar_subquery()


_COLUMNS: dict[str, ColumnElement[Any]] = {
    "side": case((is_held_out, "held-out"), else_="train"),
    "stage": case(
        (has_labels("single"), "labelled"),
        (has_unjudged_answer, "uncertified"),
        (_is_predicted.correlate(items) | is_written, "predicted"),  # so it needs a person
        else_="new",
    ),
    "has_set": case((document_sets.c.size > 1, 1), else_=0),
    **{subject: _audit_state(subject) for subject in _SUBJECTS},
}
# To group the items by. Most of NQ's have no article, and so cost no look-up.
GROUPS = [
    case((items.c.document_id.is_not(None), column)).label(name)
    for name, column in _COLUMNS.items()
]


def count_group(row: Row[Any], waiting: Mapping[str, int]) -> Counter[str]:
    """Names such as "verify train new" and "qa reserved", for one group of items."""
    group, size = row._mapping, row.size
    stage = "labelled" if row.qa == "certified" else row.stage
    found = {f"{name} {row.side} {stage}": count for name, count in waiting.items()}
    found |= {f"{subject} {group[subject]}": size for subject in _SUBJECTS if group[subject]}
    if row.has_set and row.stage != "labelled" and group["md-qbsum"] != "certified":
        found["multi coming"] = size if row.translation == "reserved" else waiting["verify"]
    return Counter({_PREFIX + name: count for name, count in found.items() if count})


def count_predictions(db: Connection) -> dict[str, int]:
    """By task, predictor and model."""
    columns = predictions.c["task", "predictor", "model"]
    rows = db.execute(select(*columns, func.count()).group_by(*columns))
    return {" ".join(row[:-1]): row[-1] for row in rows}


def count_models(db: Connection) -> Counter[str]:
    """For a full count only, since the app never changes predictions."""
    return Counter({_PREFIX + _MODEL + name: n for name, n in count_predictions(db).items()})


def take_breakdown(tally: Counter[str]) -> dict[str, int]:
    """Remove these counts from a tally."""
    found = {name: tally.pop(name) for name in list(tally) if name.startswith(_PREFIX)}
    return {name.removeprefix(_PREFIX): count for name, count in found.items() if count}


def predictions_in(breakdown: Mapping[str, int]) -> dict[str, int]:
    """As `count_predictions` gave them."""
    own = (name for name in breakdown if name.startswith(_MODEL))
    return {name.removeprefix(_MODEL): breakdown[name] for name in own}
