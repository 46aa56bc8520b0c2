"""The dashboard's figures: pace, quality, and when the work will end."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection

from annotation.audit.auditors import records_of, verdict_history
from annotation.people import names_of
from annotation.planning.advice import read_plan
from annotation.planning.pace import DAY, RECENT_DAYS, mean_seconds, measured_paces, read_work
from annotation.planning.steps import Step
from annotation.queues.tally import Counts
from annotation.web.recent import Recent
from bnqa.store.agreement import Agreement, agreement, rating_results
from bnqa.store.schema.audit import audit_cards
from bnqa.workspace import Workspace

Agreements = dict[str, Agreement]


class Pace(Struct, frozen=True):
    name: str
    author: str
    queue: str
    items: int
    last_day: int
    seconds: float | None  # the mean for one item


class QueueForecast(Struct, frozen=True):
    queue: str
    items: int
    rows: int
    hours: float
    measured: bool  # false if the pace is the assumed one


class Forecast(Struct, frozen=True):
    queues: list[QueueForecast]
    hours: float
    hours_a_day: float
    finish: float | None


def _paces(db: Connection, worked: Sequence[Any]) -> list[Pace]:
    names, paces = names_of(db), []
    for row in worked:
        figures = row.done, row.last_day, mean_seconds([row])
        paces.append(Pace(names.get(row.who, row.who), row.who, row.queue, *figures))
    return sorted(paces, key=lambda pace: (pace.name, pace.queue))


def _forecast(worked: Sequence[Any], steps: Sequence[Step], now: float) -> Forecast:
    """The plan's hours in each queue, divided by the last week's daily hours."""
    queues = []
    for queue in dict.fromkeys(step.queue for step in steps):
        own = [step for step in steps if step.queue == queue]
        items, rows = sum(step.items for step in own), sum(step.rows for step in own)
        spent, measured = sum(step.hours for step in own), all(step.measured for step in own)
        queues.append(QueueForecast(queue, items, rows, spent, measured))
    recent = sum(row.recent or 0 for row in worked)
    began = min((row.began for row in worked), default=now)
    hours_a_day = recent / 3600 / min(max((now - began) / DAY, 1), RECENT_DAYS)
    hours = sum(queue.hours for queue in queues)
    finish = now + hours / hours_a_day * DAY if hours and hours_a_day else None
    return Forecast(queues, hours, hours_a_day, finish)


def _auditors(db: Connection) -> list[dict[str, Any]]:
    """How many planted cards each person has caught and missed."""
    names = names_of(db)
    records = records_of(verdict_history(db, audit_cards.c.planted))
    return [
        {"name": names.get(author, author), "author": author}
        | {"is_disqualified": one.is_disqualified}
        | one._asdict()
        for author, one in records.items()
    ]


def recent_agreement(workspace: Workspace, one_at_a_time: threading.Lock) -> Recent[Agreements]:
    def count(db: Connection) -> Agreements:
        return {"answer": agreement(db, "single"), "multi": agreement(db, "multi")}

    return Recent(workspace, "agreement", count, Agreements, one_at_a_time)


def dashboard(
    db: Connection, workspace: Workspace, found: Counts, agreed: Recent[Agreements]
) -> dict[str, Any]:
    worked = read_work(db)
    plan = read_plan(db, workspace, measured_paces(worked), found)
    figures = {
        "funnel": plan.counts.funnel,
        "paces": _paces(db, worked),
        "forecast": _forecast(worked, plan.steps, time.time()),
        "audits": plan.audits,
        "auditors": _auditors(db),
        "ratings": rating_results(db),
    }
    scores, as_of, is_counting = agreed.read(db)  # last, since a new count would slow the rest
    return figures | {"agreement": scores, "agreement_as_of": as_of, "is_counting": is_counting}
