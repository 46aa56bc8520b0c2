"""Self-training: train, predict, sample pseudo-labels, and repeat while validation improves.

Each round is saved in its own folder until the best is chosen, so a killed run resumes.
"""

import logging
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from bnqa.errors import UserError
from bnqa.keys import digest
from bnqa.records import Example
from bnqa.settings.label import LabelSettings
from tasks.certify.outcomes import is_multi
from tasks.label.card import (
    CARD_FILE,
    READER_FILE,
    SMALL_READER_FILE,
    SUMMARISER_FILE,
    Card,
    read_card,
    write_card,
)
from tasks.label.confidence import default_model
from tasks.label.labeller import Labeller
from tasks.label.reader.network import Reader, layers_to_keep
from tasks.label.reader.training import kinds_in_labels, train_reader, warm_start_reader
from tasks.label.retrieval import ranking
from tasks.label.selftrain.job import Job
from tasks.label.selftrain.rounds import pseudo_label, round_thresholds, validate
from tasks.label.summary.summariser import new_summariser, train_summariser
from tasks.models.weights import load_fine_tuned, save_fine_tuned

# Raised when the training changes, so that an unfinished run of an older bnqa is not resumed.
_METHOD = 3

log = logging.getLogger("bnqa")


def _train(
    path: Path,
    trainer: Callable[..., None],
    examples: Sequence[Example],
    settings: LabelSettings,
    start: Path | None = None,
) -> None:
    """Train the summariser or a reader into `path`, unless that file exists."""
    if path.exists():
        return
    checkpoint, is_reader = path.with_suffix(".checkpoint"), trainer is not train_summariser
    model = (
        Reader(settings.reader, layers=layers_to_keep(settings.reader), seed=settings.seed)
        if is_reader
        else new_summariser(settings.summariser)
    )
    if start:
        load_fine_tuned(model, start)
    trainer(model, examples, settings, checkpoint)
    save_fine_tuned(model, path)
    checkpoint.unlink(missing_ok=True)


def _score(card: Card) -> float:
    result = card.rounds[-1]
    return (result.f1 or 0) + (result.summary_f1 or 0)


def _readers(settings: LabelSettings) -> dict[str, LabelSettings]:
    """Each reader's file, and the settings that train it."""
    small = {SMALL_READER_FILE: settings.for_small_reader()} if settings.small_reader else {}
    return small | {READER_FILE: settings}


def _first_round(job: Job, settings: LabelSettings, folder: Path) -> None:
    # A base model that does not load should fail before hours of training.
    layers = {name: layers_to_keep(own.reader) for name, own in _readers(settings).items()}
    _train(folder / SUMMARISER_FILE, train_summariser, job.train, settings)
    single = [example for example in job.train if not is_multi(example)]
    for name, own in _readers(settings).items():
        first = job.warm_start + (job.small_warm_start if name == SMALL_READER_FILE else [])
        start = folder / f"warm-{name}" if first else None
        if start:
            _train(start, warm_start_reader, first, own)
        _train(folder / name, train_reader, single, own, start)
    card = Card(
        reader=settings.reader,
        reader_layers=layers[READER_FILE],
        small_reader=settings.small_reader,
        small_reader_layers=layers.get(SMALL_READER_FILE),
        summariser=settings.summariser,
        passages=settings.passages,
        stops_early=True,
        is_quantized=True,
        ranker=ranking.fit(job.train),
        confidence_model=default_model(kinds_in_labels(single)),
    )
    write_card(folder, validate(Labeller(folder, card), job.validation, settings, 0, 0))


def round_settings(settings: LabelSettings, number: int) -> LabelSettings:
    """A round is one more epoch, at half the learning rate."""
    changes = {"epochs": 1, "learning_rate": settings.learning_rate / 2}
    return settings.model_copy(update=changes | {"seed": settings.seed + number})


def _next_round(job: Job, settings: LabelSettings, teacher: Path, folder: Path) -> None:
    """Train a student on the teacher's pseudo-labels. Without any, no card is written."""
    card = read_card(teacher)
    thresholds, number = round_thresholds(card, settings), card.round + 1
    kinds = {kind for kind, bar in thresholds.items() if bar.threshold is not None}
    pool = [one for one in job.pool if kinds and ("md-qbsum" in kinds or not is_multi(one))]
    log.info("Round %d: predicting %d unlabelled items", number, len(pool))
    has_summaries = bool(kinds & {"sd-qbsum", "md-qbsum"})
    predictions = Labeller(teacher, card).predict(pool, summaries=has_summaries)
    answers, summaries = pseudo_label(pool, predictions, thresholds, number * len(job.train))
    if not answers and not summaries:
        return
    single = [example for example in job.train if not is_multi(example)]
    settings = round_settings(settings, number)
    # Without pseudo-labels, a network keeps the teacher's weights.
    examples = single + answers if answers else []
    for name, own in _readers(settings).items():
        _train(folder / name, train_reader, examples, own, teacher / name)
    examples = job.train + summaries if summaries else []
    _train(
        folder / SUMMARISER_FILE, train_summariser, examples, settings, teacher / SUMMARISER_FILE
    )
    count = len({one.id for one in answers + summaries})
    write_card(folder, validate(Labeller(folder, card), job.validation, settings, number, count))


def self_train(job: Job, settings: LabelSettings, folder: Path, key: str) -> Card:
    """Train a labeller into `folder`, not yet certified. `key` names the job and its settings."""
    work = folder / f"training-{digest(key, _METHOD)}"
    if not ((folder / CARD_FILE).exists() and read_card(folder).key == key):
        if not any(example.label and example.label.kind != "unsure" for example in job.train):
            raise UserError("There are no labels to train on.")
        best = work / "0"
        if not (best / CARD_FILE).exists():
            _first_round(job, settings, best)
        card = read_card(best)
        for number in range(1, settings.rounds + 1 if job.validation and job.pool else 0):
            student = work / str(number)
            if not (student / CARD_FILE).exists():
                _next_round(job, settings, best, student)
            if not (student / CARD_FILE).exists():
                break
            tried = read_card(student)
            if _score(tried) <= _score(card):
                log.info("Round %d did not improve on validation, and is rolled back", number)
                card = replace(card, rounds=(*card.rounds, replace(tried.rounds[-1], kept=False)))
                break
            best, card = student, tried
        # Remove the old card first, so that a kill cannot leave it with the new weights.
        (folder / CARD_FILE).unlink(missing_ok=True)
        for name in card.weight_files:
            shutil.copyfile(best / name, folder / name)
        write_card(folder, replace(card, key=key))
    for leftover in folder.glob("training-" + "?" * len(digest(key))):
        shutil.rmtree(leftover)
    return read_card(folder)
