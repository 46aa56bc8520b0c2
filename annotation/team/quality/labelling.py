"""How one person's latest labels compare with other people's, with rulings and with suggestions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, case, exists, select

from annotation.queues.documents import Texts
from annotation.team.checks.answers import matches
from bnqa.bangla.text import snap
from bnqa.batching import batched
from bnqa.records import TRUSTED, Label
from bnqa.store.consensus import agree
from bnqa.store.history import label_histories, latest_labels
from bnqa.store.retractions.conditions import ignoring_people
from bnqa.store.schema.app import LABEL_QUEUES, leases
from bnqa.store.schema.columns import unindexed
from bnqa.store.schema.core import gold, labels

_other = labels.alias()
_has_more = exists().where(
    _other.c.item_id == labels.c.item_id, _other.c.task == labels.c.task, _other.c.id != labels.c.id
)
_suggestion = select(leases.c.suggestion).where(
    leases.c.item_id == labels.c.item_id,
    leases.c.queue == case(LABEL_QUEUES, value=labels.c.task),
    unindexed(leases.c.author) == labels.c.author,
    leases.c.state == "done",
    leases.c.question == labels.c.question,
)
_state = select(gold.c.state).where(
    gold.c.item_id == labels.c.item_id, gold.c.task == labels.c.task
)
_LATEST = (
    select(*labels.c["id", "item_id", "task", "created_at"])
    # Most labels are alone on their item, and most columns are then not worth reading.
    .add_columns(case((_has_more, _state.scalar_subquery()), else_="alone").label("state"))
    .add_columns(
        *(
            case((labels.c.suggestion_shown, column)).label(name)
            for name, column in {
                "label": labels.c.label,
                "document_ids": labels.c.document_ids,
                "suggestion": _suggestion.limit(1).scalar_subquery(),
            }.items()
        )
    )
    .where(labels.c.author == bindparam("author"), labels.c.label.is_not(None))
    .where(labels.c.made_by.in_(TRUSTED), ~labels.c.adjudicates)
    .order_by(labels.c.created_at.desc())
    .limit(bindparam("last"))
)


class Compared(NamedTuple):
    """One label that somebody else has labelled too, or has ruled on."""

    created_at: float
    agrees_with: dict[str, bool]  # by the other person's pseudonym
    is_upheld: bool | None  # None without a ruling


class Labelling(NamedTuple):
    times: list[float]  # of the labels, oldest first
    compared: list[Compared]
    accepted: list[bool]  # for each label that was made with a suggestion


def read_labelling(db: Connection, texts: Texts, author: str, last: int) -> Labelling:
    """Of the person's `last` labels, those in force, as if nobody had run `bnqa retract`."""
    rows = db.execute(_LATEST, {"author": author, "last": last}).all()
    shared = {row.id: row for row in rows if row.state != "alone"}
    compared, in_force = [], set()
    for own, standing in _standing(db, list(shared.values())):
        in_force.add(own.id)
        if own.kind != "unsure":
            compared.append(_compare(own, standing, shared[own.id].state, texts))
    accepted = [
        _is_accepted(row.label, row.suggestion, row.document_ids[0], texts)
        for row in rows
        if row.suggestion and (row.id in in_force or row.id not in shared)
    ]
    return Labelling([row.created_at for row in reversed(rows)], compared, accepted)


def _standing(
    db: Connection, rows: Sequence[Row[Any]]
) -> Iterator[tuple[Row[Any], list[Row[Any]]]]:
    """Each of these labels that still counts, with all the labels in force on its item."""
    ids = {row.id for row in rows}
    for task in {row.task for row in rows}:
        for batch in batched({row.item_id for row in rows if row.task == task}):
            for history in label_histories(db, batch, task).values():
                standing, kept = latest_labels(history), ignoring_people(history)
                on_record = standing if len(kept) == len(history) else latest_labels(kept)
                yield from ((own, standing) for own in on_record if own.id in ids)


def _compare(own: Row[Any], standing: Sequence[Row[Any]], state: str, texts: Texts) -> Compared:
    others = [
        row
        for row in standing
        if (row.question, row.document_ids) == (own.question, own.document_ids)
        and row.made_by in TRUSTED
        and row.author != own.author
        and row.kind != "unsure"
    ]
    peers = [row for row in others if not row.adjudicates and row.made_by == own.made_by]
    rulings = [row for row in others if row.adjudicates]
    text = partial(texts, own.document_ids[0])
    if len(standing) == 2 and own in standing and peers and state in ("settled", "disputed"):
        agrees = {peers[0].author: state == "settled"}  # no need to load the article
    else:
        agrees = {row.author: agree(own.label, row.label, text()) for row in peers}
    is_upheld = matches(own.label, rulings[-1].label, text) if rulings else None
    return Compared(own.created_at, agrees, is_upheld)


def _is_accepted(label: Label, suggestion: Label, document_id: str, texts: Texts) -> bool:
    """The app widens a suggestion to whole graphemes and sentences before it is taken."""
    if label.kind != suggestion.kind:
        return False
    if label.kind == "summary_only":
        pairs = [
            (one, part)
            for one in label.summary
            for part in suggestion.summary
            if one.document == part.document and one.start < part.end and part.start < one.end
        ]
        matched = {one for one, _ in pairs}, {part for _, part in pairs}
        return matched == (set(label.summary), set(suggestion.summary))
    if label.answers[:1] == suggestion.answers[:1]:
        return True
    given, (start, end) = label.answers[0], suggestion.answers[0]
    is_wider = given[0] <= start and end <= given[1]
    return is_wider and snap(texts(document_id), start, end) == given
