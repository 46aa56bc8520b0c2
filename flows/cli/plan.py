"""The plan for people's next hours of work, and its wording."""

from msgspec import Struct
from sqlalchemy import Connection

from annotation.people import everybody
from annotation.planning.advice import Advice, Plan, read_plan
from annotation.planning.pace import measured_paces, read_work
from annotation.planning.steps import Step, within
from annotation.writing import WRITE
from bnqa.workspace import Workspace

PURPOSES = {
    "translations": "certify the translations",
    "certificate": "certify the predictions",
    "none": "certify the predictions of no answer",
    "predictions": "let the model predict",
    "verify": "prepare questions for labelling",
    "gold": "train the first reader",
    "held_out": "complete the validation and test sets",
    "rulings": "settle disagreements",
    "labelled": "release questions that have their answer",
    "uncertified": "confirm the answers that no audit certifies",
    "labels": "label what no audit certifies",
    "summaries": "write multi-document summaries",
    "ratings": "rate generated questions",
    "written": "write new questions",
    "written_answers": "answer those new questions",
}
_BUILDS = {
    "collect": "Collect some questions: bnqa build --limit 1000",
    "fetch": "{:,} questions wait for Wikipedia: bnqa build",
    "translate": "{:,} questions need translating: see [translate] in bnqa.toml",
    "train": "There are enough labels to train the reader: bnqa build",
    "predict": "{:,} questions wait for the model's predictions: bnqa build",
    "open": "New predictions wait for their audit to be opened: bnqa build",
    "settle": "The audit has ended. To apply its verdicts to the release: bnqa build",
    "release": "Nothing waits for people. To train and release on the newest labels: bnqa build",
}
_ONLY_WRITING = (
    "People can write {:,} new questions, and nothing else waits for them. "
    "To train and release on the newest labels: bnqa build"
)


class NextHours(Struct):
    hours: float
    steps: list[Step]  # that fit in those hours
    hours_left: float  # for all the work
    rows_left: int
    best_case: bool  # an open audit has no verdicts yet
    first: Advice
    next_step: str


def next_hours(workspace: Workspace, hours: float) -> NextHours:
    with workspace.store.read() as db:
        plan = read_plan(db, workspace, measured_paces(read_work(db)))
        wording = next_step(db, plan)
    left = sum(step.hours for step in plan.steps), sum(step.rows for step in plan.steps)
    best_case = any(one.progress.wanted and not one.progress.verdicts for one in plan.audits)
    return NextHours(hours, within(plan.steps, hours), *left, best_case, plan.first, wording)


def next_step(db: Connection, plan: Plan) -> str:
    advice, queues = plan.first, plan.counts.queues
    if advice.goal == "release" and queues.get(WRITE):
        return _ONLY_WRITING.format(queues[WRITE])
    if advice.queue is None:
        return _BUILDS[advice.goal].format(advice.items)
    jobs = ", ".join(f"{name} {count:,}" for name, count in queues.items() if count)
    invite = "" if any(one.has_link for one in everybody(db)) else "bnqa invite NAME, then "
    return (
        f"People have work ({jobs}). First do {advice.items:,} in the {advice.queue} queue, "
        f"to {PURPOSES[advice.goal]}: {invite}bnqa serve"
    )
