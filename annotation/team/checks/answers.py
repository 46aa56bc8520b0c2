"""Answers to checks: storing them apart from labels, and judging them."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, Row, case, exists, insert, select

from annotation.queues.documents import Texts
from annotation.queues.messages import Feedback, LabelText
from annotation.team.checks.marks import is_in_use
from bnqa.records import Label, Task
from bnqa.store.consensus import agree
from bnqa.store.history import latest_labels, oldest_first
from bnqa.store.retractions.conditions import ignoring_people
from bnqa.store.schema.app import LABEL_QUEUES, Lease, leases
from bnqa.store.schema.checks import check_answers, checks
from bnqa.store.schema.columns import unindexed
from bnqa.store.work import Judgement


def answer_history(db: Connection, author: str, item_id: str, task: Task) -> list[Row[Any]]:
    """A person's answers to one check, oldest first. The rows are like those of `labels`."""
    query = select(check_answers).filter_by(author=author, item_id=item_id, task=task)
    return list(db.execute(query.order_by(*oldest_first(check_answers))))


def record_answer(db: Connection, answer: Judgement) -> bool:
    """False if it was there already."""
    history = answer_history(db, answer.author, answer.item_id, answer.task)
    if any(row.key == answer.key for row in history):
        return False
    created_at = max([time.time(), *(row.created_at for row in history)])
    row = asdict(answer) | {"kind": answer.label and answer.label.kind, "created_at": created_at}
    db.execute(insert(check_answers), row)
    return True


def matches(given: Label, right: Label, text: Callable[[], str]) -> bool:
    """Whether a label agrees with the right one, or with one of its alternative answers."""
    if given == right or given.kind != right.kind:
        return given == right
    alternatives = (replace(right, answers=(span,)) for span in right.answers)
    article = text() if right.answers else ""
    return any(agree(given, one, article) for one in (right, *alternatives))


def quoted(label: Label, texts: Sequence[str]) -> LabelText:
    answers = [texts[0][start:end] for start, end in label.answers]
    return LabelText(
        label.kind, answers, [texts[at][start:end] for at, start, end in label.summary]
    )


def feedback_on(db: Connection, lease: Lease, task: Task, texts: Sequence[str]) -> Feedback | None:
    """For an answered practice item, unless its label has changed or been unmarked meanwhile."""
    own = select(checks).filter_by(item_id=lease.item_id, task=task, question=lease.question)
    check = db.execute(own.where(checks.c.document_ids == lease.document_ids, is_in_use)).first()
    given = [row for row in answer_history(db, lease.author, lease.item_id, task) if row.label]
    if check is None or not given:
        return None
    return Feedback(
        question=lease.question,
        task=task,
        is_right=matches(given[-1].label, check.label, lambda: texts[0]),
        given=quoted(given[-1].label, texts),
        right=quoted(check.label, texts),
        note=check.note,
    )


class Judged(NamedTuple):
    author: str
    item_id: str
    task: Task
    is_practice: bool
    is_right: bool
    created_at: float


_SHOWN = ("item_id", "task", "question", "document_ids")
_was_practice = exists().where(
    leases.c.item_id == check_answers.c.item_id,
    unindexed(leases.c.author) == check_answers.c.author,
    leases.c.queue == case(LABEL_QUEUES, value=check_answers.c.task),
    leases.c.purpose == "practice",
    leases.c.state == "done",
)
_ANSWERS = (
    select(check_answers, checks.c.label.label("approved"), _was_practice.label("is_practice"))
    .where(*(check_answers.c[name] == checks.c[name] for name in _SHOWN), is_in_use)
    .order_by(*oldest_first(check_answers))
)


def judged_answers(db: Connection, texts: Texts, *conditions: ColumnElement[bool]) -> list[Judged]:
    """Each person's standing answer to each check in use. In practice, their first one counts."""
    histories = defaultdict(list)
    for row in db.execute(_ANSWERS.where(*conditions)):
        histories[row.author, row.item_id, row.task].append(row)
    judged = []
    for key, history in histories.items():
        first = [row for row in history if row.label][:1]
        for row in first if history[0].is_practice else latest_labels(ignoring_people(history)):
            is_right = matches(row.label, row.approved, partial(texts, row.document_ids[0]))
            judged.append(Judged(*key, row.is_practice, is_right, row.created_at))
    return judged
