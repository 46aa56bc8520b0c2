"""Where a workspace stands, and the most useful thing to do next."""

from typing import Any

from msgspec import Struct

from annotation.audit.report import Audit
from annotation.planning.advice import read_plan
from bnqa.store.database import get_metadata
from bnqa.store.funnel import Stage
from bnqa.store.schema.chat import CHAT_FAILURES, CHAT_TOKENS
from bnqa.workspace import Workspace
from flows.cli.plan import next_step


class Status(Struct):
    simulated: bool
    funnel: list[Stage]
    queues: dict[str, Any]
    labeller: dict[str, Any] | None
    chat: dict[str, Any] | None
    audits: list[Audit]
    release: dict[str, Any] | None
    next_step: str
    counted_at: float | None  # Unix seconds, if a running build has written since

    def funnel_rows(self) -> list[dict[str, Any]]:
        return [
            {
                "stage": stage.name,
                "in": stage.entered,
                "out": stage.passed,
                "waiting": stage.waiting,
                "dropped": "; ".join(f"{count:,} {why}" for why, count in stage.dropped.items()),
            }
            for stage in self.funnel
        ]


def status_of(workspace: Workspace) -> Status:
    with workspace.store.read() as db:
        plan = read_plan(db, workspace)
        counts, audits, advice = plan.counts, plan.audits, next_step(db, plan)
        labeller, release = get_metadata(db, "labeller"), get_metadata(db, "release", {})
        spent, failures = get_metadata(db, CHAT_TOKENS), get_metadata(db, CHAT_FAILURES, [])
    chat = spent and {"tokens": sum(spent.values()), "without_prediction": failures}
    release = release if release.get("version") else None
    return Status(
        workspace.settings.simulated,
        counts.funnel,
        counts.queues,
        labeller,
        chat,
        audits,
        release,
        advice,
        counts.as_of,
    )
