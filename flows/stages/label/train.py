"""Self-train the labeller on the workspace's gold."""

import logging
import shutil
from typing import Any

import msgspec
from sqlalchemy import Connection, delete

from annotation.audit.settling import settle
from bnqa.records import READER
from bnqa.settings.label import BASES
from bnqa.store.database import get_metadata, set_metadata
from bnqa.store.retractions.reader import forget_distrusted_reader, review_reader
from bnqa.store.schema.core import predictions
from bnqa.store.splits import count_moves
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.label.inputs import Labelled, find_gold, make_job
from flows.stages.label.state import (
    REPORT,
    State,
    Trained,
    is_outgrown,
    is_usable,
    read_state,
    relocate_bases,
    trained_from,
    with_bases,
    write_state,
)
from tasks.label.card import read_card

_ROUND_COLUMNS = {
    "round": "round",
    "pseudo_labels": "pseudo-labelled items learnt",
    "f1": "answer F1",
    "exact_match": "exact match",
    "summary_f1": "summary F1",
    "precision": "precision above the threshold",
    "kept": "kept",
}

log = logging.getLogger("bnqa")


def self_train(run: Run, *, force: bool = False) -> None:
    """`force` trains on whatever gold is new, however little."""
    settings = run.settings.label
    settle(run.workspace)  # the reader learns from certified rows
    with run.store.read() as db:
        state, labelled = read_state(db), find_gold(db, run.settings)
    if state.model and not is_usable(run.workspace, state.model, labelled):
        with run.store.write() as db:
            adopt(db, state, None)
    if state.model:
        relocate_bases(run.workspace, state.model)
    count = sum(one.task == "single" for use in ("train", "imported") for one in labelled[use])
    waiting = []
    if count < (1 if force else settings.min_gold):
        needed = settings.min_gold - count
        waiting = [f"bnqa's own reader is trained after {needed} more labels on training articles."]
    elif force or state.model is None or is_outgrown(state.model, settings, labelled):
        if force or settings.train_on_cpu or _has_gpu():
            _train(run, state)
        else:
            waiting = ["Training is due, and waits for a GPU: see `bnqa bundle --help`."]
    finish(run, state, labelled, waiting)


def finish(run: Run, state: State, labelled: Labelled, waiting: list[str]) -> None:
    """Delete old models, and report on the current one."""
    _prune(run, state)
    report = _report(run.workspace, state, labelled, waiting)
    with run.store.read() as db:
        is_news = get_metadata(db, REPORT) != report
    if is_news:
        with run.store.write() as db:
            set_metadata(db, REPORT, report)
        run.show(
            "Rounds, on validation",
            [
                {_ROUND_COLUMNS[name]: value for name, value in row.items()}
                for row in report["rounds"]
            ],
        )
        for message in report["messages"]:
            log.info("%s", message)


def _has_gpu() -> bool:
    from tasks.models.encoder import device

    return device().type != "cpu"


def _train(run: Run, state: State) -> None:
    from tasks.label.selftrain import loop

    settings = run.settings.label
    with run.store.read() as db:
        labelled = find_gold(db, run.settings)
        job, moves = make_job(db, run.workspace, labelled), count_moves(db)
    model = trained_from(job.key(settings), settings, labelled, moves)
    if state.model is None or state.model.key != model.key:
        if state.unfinished not in (None, model.key, *state.earlier):
            shutil.rmtree(run.workspace.models / str(state.unfinished), ignore_errors=True)
        state.unfinished = model.key
        with run.store.write() as db:
            write_state(db, state)
        log.info("Training on %d labels, validating on %d", len(job.train), len(job.validation))
        here = settings.model_copy(update=with_bases(run.workspace))
        loop.self_train(job, here, run.workspace.models / model.key, model.key)
    with run.store.write() as db:
        adopt(db, state, model)
    review_reader(run.store)  # somebody may have been retracted meanwhile


def adopt(db: Connection, state: State, model: Trained | None) -> None:
    """Make a model the current one. Rows that an audit has frozen or certified stay."""
    old, new = (one and one.key for one in (state.model, model))
    if old != new:
        state.earlier = [key for key in (old, *state.earlier) if key and key != new]
        forget_distrusted_reader(db)
        db.execute(delete(predictions).where(predictions.c.predictor == READER))
    state.model = model
    if state.unfinished == new:
        state.unfinished = None
    write_state(db, state)


def _prune(run: Run, state: State) -> None:
    kept = run.settings.label.keep_models - 1
    if old := state.earlier[kept:]:
        for key in old:
            shutil.rmtree(run.workspace.models / key, ignore_errors=True)
        state.earlier = state.earlier[:kept]
        with run.store.write() as db:
            write_state(db, state)


def _report(workspace: Workspace, state: State, labelled: Labelled, waiting: list[str]) -> Any:
    settings = workspace.settings.label
    card = state.model and read_card(workspace.models / state.model.key)
    # The card tells what the model saw, so that one more label does not make a new release.
    seen = state.model.marks if state.model else labelled
    report = settings.model_dump(include={"strategy", "precision", "confidence", *BASES})
    if card and not card.small_reader:
        report["small_reader"] = ""
    report |= {
        "model": state.model and state.model.key,
        "gold": {
            "train": len(seen["train"]) + len(seen["imported"]),
            "validation": len(seen["validation"]),
        },
        "round": card.round if card else 0,
        "rounds": card.rounds if card else [],
        "messages": waiting,
    }
    return msgspec.json.decode(msgspec.json.encode(report))
