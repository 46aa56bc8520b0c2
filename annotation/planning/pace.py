"""How long an item takes this team."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from annotation.queues.definitions import QUEUES
from annotation.writing import WRITE
from bnqa.store.schema.app import leases

DAY = 86_400
RECENT_DAYS = 7
# Assumed for a queue until somebody has been timed in it.
VERDICT_SECONDS, LABEL_SECONDS, WRITE_SECONDS = 15, 120, 45


class Worked(NamedTuple):
    who: str
    queue: str
    done: int
    last_day: int
    timed: int
    seconds: float
    recent: float | None  # the seconds of the last days
    began: float | None


def read_work(db: Connection) -> list[Worked]:
    """Each person's finished work in each queue, in one reading of the leases."""
    now, (seconds, finished) = time.time(), leases.c["seconds", "finished_at"]
    query = select(
        *leases.c["author", "queue"],
        func.count().label("done"),
        func.count().filter(finished > now - DAY).label("last_day"),
        func.count(seconds).label("timed"),
        func.coalesce(func.sum(seconds), 0).label("seconds"),
        func.sum(seconds).filter(finished > now - RECENT_DAYS * DAY).label("recent"),
        func.min(finished).label("began"),
    )
    rows = db.execute(query.where(leases.c.state == "done").group_by("author", "queue"))
    return [Worked._make(row) for row in rows]


def mean_seconds(work: Sequence[Any]) -> float | None:
    timed = sum(row.timed for row in work)
    return sum(row.seconds for row in work) / timed if timed else None


def measured_paces(work: Sequence[Any]) -> dict[str, float]:
    means = {
        name: mean_seconds([row for row in work if row.queue == name]) for name in (*QUEUES, WRITE)
    }
    return {name: mean for name, mean in means.items() if mean}


def seconds_each(queue: str, measured: Mapping[str, float]) -> float:
    if queue == WRITE:
        return measured.get(queue, WRITE_SECONDS)
    is_label = QUEUES[queue].kind in ("label", "review")
    return measured.get(queue, LABEL_SECONDS if is_label else VERDICT_SECONDS)
