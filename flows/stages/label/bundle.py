"""Export the workspace's training job as a bundle, and import the trained labeller."""

import logging
import shutil
from pathlib import Path

from msgspec.structs import replace

from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.files import replacing
from bnqa.keys import digest
from bnqa.records import Example, Task
from bnqa.settings.label import LabelSettings
from bnqa.store.schema.core import items
from bnqa.store.splits import count_moves
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.label.audit import audit
from flows.stages.label.inputs import TASKS, find_gold, load, make_job, select_pool
from flows.stages.label.predictions import predict, save
from flows.stages.label.state import (
    has_leaked,
    read_state,
    rests_on_retracted_work,
    settings_key,
    trained_from,
    with_bases,
    write_state,
)
from flows.stages.label.train import adopt, finish
from flows.stages.leaks import read_leak_check, without_leaks
from tasks.label.card import Card, read_card, write_card
from tasks.label.predictor import SavedLabeller
from tasks.label.selftrain.bundle import (
    LOCAL_FOLDER,
    BundlePrediction,
    read_predictions,
    write_bundle,
)

_REMEMBERED_BUNDLES = 5

log = logging.getLogger("bnqa")


def export_bundle(run: Run, path: Path) -> None:
    """Training and validation labels and the unlabelled pool: never test labels."""
    settings = run.settings.label
    with run.store.read() as db:
        state, labelled = read_state(db), find_gold(db, run.settings)
        job, moves = make_job(db, run.workspace, labelled), count_moves(db)
        if not job.train:
            raise UserError("There are no labels to train on yet.")
        unlabelled = [
            example
            for task in TASKS
            for example in load(
                db, task, db.scalars(select_pool(task, run.settings, items.c.id)).all()
            )
        ]
        unlabelled = without_leaks(db, read_leak_check(db, run.workspace), unlabelled)
    portable = _without_paths(run.workspace)
    write_bundle(path, job, portable, sorted(unlabelled, key=lambda one: one.page))
    model = trained_from(job.key(portable), settings, labelled, moves)
    others = [one for one in state.exported if one.key != model.key]
    state.exported = [model, *others][:_REMEMBERED_BUNDLES]
    with run.store.write() as db:
        write_state(db, state)
    log.info("Bundled %d labels and %d unlabelled items", len(job.train), len(unlabelled))


def _without_paths(workspace: Workspace) -> LabelSettings:
    """A path can name a person or a machine. Its hash still gives each base model its own key."""
    settings = workspace.settings.label
    folders = {
        name: LOCAL_FOLDER + digest(getattr(settings, name))[:8]
        for name, base in with_bases(workspace).items()
        if base.startswith(("/", "~", ".")) or Path(base).exists()
    }
    return settings.model_copy(update=folders)


def _has_same_inputs(predicted: BundlePrediction, example: Example) -> bool:
    texts = tuple(document.id for document in example.documents)
    return (predicted.question, predicted.document_ids) == (example.question, texts)


def _keep_predictions(run: Run, card: Card, predicted: list[BundlePrediction]) -> None:
    kept, labeller = 0, SavedLabeller(card.key, run.workspace.models / card.key)
    for task in TASKS:
        by_id = {one.prediction.id: one for one in predicted if _task_of(one) == task}
        with run.store.read() as db:
            pool = db.scalars(select_pool(task, run.settings, items.c.id)).all()
        for batch in batched([one for one in pool if one in by_id]):
            with run.store.read() as db:
                fresh = [
                    one for one in load(db, task, batch) if _has_same_inputs(by_id[one.id], one)
                ]
            with run.store.write() as db:
                made = [by_id[one.id].prediction for one in fresh]
                save(db, labeller, card.round, fresh, made)
            kept += len(fresh)
    log.info("Kept %d predictions; %d were on items changed since", kept, len(predicted) - kept)


def _task_of(predicted: BundlePrediction) -> Task:
    return "multi" if len(predicted.document_ids) > 1 else "single"


def import_result(run: Run, folder: Path) -> None:
    """Adopt a model trained from one of this workspace's bundles, with its predictions."""
    from tasks.label.labeller import Labeller

    card = replace(read_card(folder), certificates={}, **with_bases(run.workspace))
    with run.store.read() as db:
        state, labelled = read_state(db), find_gold(db, run.settings)
    model = next((one for one in state.exported if one.key == card.key), None)
    if model is None:
        raise UserError(
            f"{folder} was not trained on a bundle that this workspace exported recently."
        )
    if model.settings != settings_key(run.settings.label):
        raise UserError(f"The [label] settings changed after {folder} was bundled. Export again.")
    if has_leaked(run.workspace, model, labelled):
        raise UserError(
            f"{folder} may have been trained on an article that is now held out. Export again."
        )
    if rests_on_retracted_work(run.workspace, model):
        raise UserError(f"{folder} was trained on work that is now retracted. Export again.")
    predicted = read_predictions(folder, model.key)
    # Loading proves that the weights are complete, and fit this workspace's base models.
    Labeller(folder, card).load()
    target = run.workspace.models / model.key
    if state.model is None or state.model.key != model.key:
        for name in card.weight_files:
            with replacing(target / name) as scratch:
                shutil.copyfile(folder / name, scratch)
        write_card(target, card)
        with run.store.write() as db:
            adopt(db, state, model)
    elif replace(read_card(target), certificates={}) != card:
        raise UserError(
            f"The workspace already has another model trained on the labels of {folder}."
        )
    _keep_predictions(run, card, predicted)
    finish(run, state, labelled, [])
    predict(run)
    audit(run)
