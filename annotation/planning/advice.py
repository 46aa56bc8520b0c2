"""The first thing to do: the first step that has work waiting now, or a build."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import Connection, func, select

from annotation.audit.report import Audit, read_audits
from annotation.planning.backlog import Backlog, gold_lacking, read_backlog
from annotation.planning.steps import Goal, Step, make_steps
from annotation.queues.breakdown import count_predictions, predictions_in
from annotation.queues.tally import Counts, counts
from annotation.writing import WRITE
from bnqa.keys import digest
from bnqa.settings import Settings
from bnqa.store.database import get_metadata, set_metadata
from bnqa.store.schema.audit import audit_cards, audit_verdicts
from bnqa.store.schema.core import wordings
from bnqa.workspace import Workspace

_LAST_BUILD = "plan.last build"
# Each batch needs an audit of its own, so a few new questions are not worth a build.
_WORTH_PREDICTING = 2000

BuildFor = Literal["collect", "fetch", "translate", "train", "predict", "open", "settle", "release"]


class Advice(Struct, frozen=True):
    goal: Goal | BuildFor
    queue: str | None = None  # None for a build
    items: int = 0


class Plan(NamedTuple):
    counts: Counts
    audits: list[Audit]
    steps: list[Step]  # all the work that is left
    first: Advice


def read_plan(
    db: Connection,
    workspace: Workspace,
    paces: Mapping[str, float] = {},
    found: Counts | None = None,
) -> Plan:
    """`paces` are the measured seconds an item, by queue. They affect only the steps' hours."""
    found, audits = found or counts(db, workspace), read_audits(db)
    backlog = read_backlog(db, workspace.settings, found, audits)
    steps = make_steps(backlog, paces)
    # There are nearly always articles to write on, which must not hide the advice to build.
    first = first_work(steps, found.queues | {WRITE: 0})
    if not (first and first.goal in ("translations", "certificate")):
        first = _build(db, workspace.settings, found, backlog) or first
    return Plan(found, audits, steps, first or _when_idle(db, found))


def first_work(steps: Sequence[Step], queues: Mapping[str, int]) -> Advice | None:
    """The first step that can begin now in one of these queues."""
    possible = (one for one in steps if queues.get(one.queue) and one.goal != "written_answers")
    return next((Advice(one.goal, one.queue, one.items) for one in possible), None)


def record_build(workspace: Workspace) -> None:
    """Note what a build has seen, so that another is advised only for newer work."""
    with workspace.store.read() as db:
        seen = _inputs(db, workspace.settings) | {"predictions": count_predictions(db)}
        seen["gold"] = not gold_lacking(db, workspace.settings)
        if seen == get_metadata(db, _LAST_BUILD):
            return
    with workspace.store.write(keep_tally=True) as db:
        set_metadata(db, _LAST_BUILD, seen)


def _inputs(db: Connection, settings: Settings) -> dict[str, Any]:
    sampled = select(audit_verdicts.c.id).join(audit_cards).where(~audit_cards.c.uncertified)
    last = {
        audit_verdicts.name: db.scalar(sampled.order_by(audit_verdicts.c.id.desc()).limit(1)),
        wordings.name: db.scalar(select(func.max(wordings.c.id))),
    }
    return last | {"chat": digest(settings.chat.url, settings.chat.model, settings.chat.budget)}


def _build(db: Connection, settings: Settings, found: Counts, backlog: Backlog) -> Advice | None:
    """A build that would save people work, or release what they have certified."""
    seen = get_metadata(db, _LAST_BUILD, {})
    now = _inputs(db, settings) | {"predictions": predictions_in(found.breakdown)}
    new = {name for name, value in now.items() if value and value != seen.get(name)}
    if "predictions" in new:
        return Advice("open")
    waiting = found.breakdown.get("answer train new", 0)
    least = _WORTH_PREDICTING if found.queues["verify"] else 1
    if backlog.can_predict and waiting >= least and new:
        return Advice("predict", items=waiting)
    if audit_verdicts.name in new and not any(one.progress.wanted for one in backlog.audits):
        return Advice("settle")
    can_train = not backlog.has_predictor and not backlog.gold_lacking
    return Advice("train") if can_train and not seen.get("gold") else None


def _when_idle(db: Connection, found: Counts) -> Advice:
    stages = {stage.name: stage for stage in found.funnel}
    if not stages["scan"].entered and not get_metadata(db, "release", {}).get("version"):
        return Advice("collect")
    if count := stages["link"].waiting + stages["fetch and clean"].waiting:
        return Advice("fetch", items=count)
    if count := stages["translate"].waiting:
        return Advice("translate", items=count)
    return Advice("release")
