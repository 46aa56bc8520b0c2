"""One workspace, from translated questions to a release, and the right rows in that release."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import true

from annotation.audit.batches import open_audits
from annotation.planning.advice import read_plan
from annotation.queues.breakdown import is_held_out
from benchmarks.rows_per_hour import corpus
from benchmarks.rows_per_hour.outcomes import Outcome, Resampler
from benchmarks.rows_per_hour.team import Team
from bnqa.store.database import get_metadata
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.label.predictions import predict_pool
from flows.stages.release.stage import NOTE, release
from tasks.release.read import read_rows
from tasks.release.rows import Row, marked_spans_of

_LATER = "uncertified", "labels"


class Scenario(NamedTuple):
    outcomes: Sequence[Outcome] = ()  # with none, people label everything
    gold: int = 0  # the training labels that the predictor needs
    verify: str = "all"
    wrong: float = 0.05  # the share of translations
    caught: float = fmean(corpus.CATCH_RATES)  # the share of those that get a flag
    splits: Mapping[str, float] = {}  # the settings' table
    judges_uncertified: bool = False


class Result(NamedTuple):
    seconds: Counter[str]  # by purpose
    rows: int
    right: int
    pseudo: int
    pseudo_right: int
    hours_left: float  # to label the rest as well

    @property
    def hours(self) -> float:
        return self.seconds.total() / 3600


def play(scenario: Scenario, folder: Path, questions: int, seed: int) -> Result:
    settings = {"translate": {"verify": scenario.verify}, "splits": scenario.splits}
    workspace = Workspace.create(folder, settings | {"annotation": {"write_size": 0}})
    corpus.fill(workspace, questions, scenario.wrong, scenario.caught, seed)
    team, run = Team(workspace), Run(workspace)
    open_audits(workspace, seed=f"translations {seed}")
    team.audit("audit-translations")
    team.verify()
    team.label("held-out labels", is_held_out)
    team.label("training labels", true(), scenario.gold if scenario.outcomes else None)
    if scenario.outcomes:
        predict_pool(run, Resampler(scenario.outcomes, seed), "single")
        open_audits(workspace, seed=f"answers {seed}")
        team.audit("audit")
    if scenario.judges_uncertified:
        team.judge_uncertified()
    rows = list(read_rows(release(run)))
    with workspace.store.read() as db:
        steps, left_out = read_plan(db, workspace).steps, get_metadata(db, NOTE)["left_out"]
    if "qa" in left_out:
        raise RuntimeError(f"The release left out finished rows: {left_out['qa']}")
    if unfinished := [step for step in steps if step.goal not in _LATER]:
        raise RuntimeError(f"The team stopped with work left: {unfinished}")
    workspace.store.close()
    pseudo = [row for row in rows if row["label_source"] == "pseudo"]
    counts = (count for some in (rows, pseudo) for count in (len(some), sum(map(_is_right, some))))
    return Result(team.seconds, *counts, sum(step.hours for step in steps))


def _is_right(row: Row) -> bool:
    is_translated = row["question"] == corpus.translation_of(row["question_en"])
    return is_translated and marked_spans_of(row) == [(0, *corpus.RIGHT.answers[0])]
