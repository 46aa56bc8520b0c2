"""Self-training: train, predict, sample pseudo-labels, and repeat while validation improves.

Each round lives in a folder of its own until the best is chosen, so a killed run resumes.
"""

import logging
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from bnqa.errors import UserError
from bnqa.keys import draw
from bnqa.records import Example, LabelKind
from bnqa.settings.label import LabelSettings
from tasks.label import ranking, weights
from tasks.label.card import (
    CARD_FILE,
    READER_FILE,
    SUMMARISER_FILE,
    Card,
    Round,
    read_card,
    write_card,
)
from tasks.label.certificates import Certificate, accepts
from tasks.label.certify import plan
from tasks.label.job import Job
from tasks.label.judgement import fit_judge, predict, untuned
from tasks.label.labeller import Labeller
from tasks.label.outcomes import KINDS, Kind, Prediction, claims, is_multi, judge, outcomes
from tasks.label.reader import VERDICTS, Reader
from tasks.label.reader_training import train_reader
from tasks.label.summariser import new_summariser, train_summariser

log = logging.getLogger("bnqa")

Trainer = Callable[[Any, Sequence[Example], LabelSettings, Path], None]


def _train(
    make: Callable[[], Any],
    train: Trainer,
    examples: Sequence[Example],
    settings: LabelSettings,
    start: Path | None,
    path: Path,
) -> None:
    if path.exists():
        return
    model = make()
    if start:
        weights.load(model, start)
    train(model, examples, settings, path.with_suffix(".checkpoint"))
    weights.save(model, path)
    path.with_suffix(".checkpoint").unlink(missing_ok=True)


def provisional(card: Card, settings: LabelSettings) -> dict[Kind, Certificate]:
    """What a round may learn from. Validation sets this bar: it guarantees nothing."""
    if settings.strategy == "random":
        return dict.fromkeys(KINDS, Certificate(threshold=0.0, random_share=settings.random_share))
    passing = {
        kind: [step.threshold for step in steps if step.precision >= settings.precision]
        for kind, steps in card.steps.items()
    }
    return {kind: Certificate(threshold=min(own, default=None)) for kind, own in passing.items()}


def pseudo_label(
    pool: Sequence[Example],
    predictions: Sequence[Prediction],
    bars: dict[Kind, Certificate],
    most: int,
) -> tuple[list[Example], list[Example]]:
    """A sample of the predictions that pass: as answers, and as summaries."""
    answers, summaries = [], []
    pairs = sorted(zip(pool, predictions, strict=True), key=lambda pair: draw("round", pair[0].id))
    for example, prediction in pairs:
        for claim in claims(example, prediction):
            if accepts(bars, example.id, claim):
                taken = answers if claim.dataset == "qa" else summaries
                taken.append(replace(example, label=claim.label))
    return answers[:most], summaries[:most]


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 4) if values else None


def validate(
    labeller: Labeller, validation: list[Example], settings: LabelSettings, number: int, pseudo: int
) -> Card:
    """The labeller's card with its confidence and thresholds fitted, and this round's results."""
    card = labeller.card
    has_summaries = any(one.label and one.label.summary for one in validation)
    seen = labeller.observe(validation, summaries=has_summaries)
    fitted = fit_judge(card.judge.kinds, list(zip(validation, seen, strict=True)))
    predictions = [predict(fitted, *pair) for pair in zip(validation, seen, strict=True)]
    multi = sum(map(is_multi, validation))
    steps = {
        kind: plan(own, multi if kind == "md-qbsum" else len(validation) - multi)
        for kind, own in outcomes(validation, predictions).items()
    }
    card = replace(card, judge=fitted, steps=steps, round=number)
    bars = provisional(card, settings)
    judged = [
        (claim.dataset == "qa", accepts(bars, example.id, claim), outcome)
        for example, prediction in zip(validation, predictions, strict=True)
        for claim in claims(example, prediction)
        if (claim.dataset == "qa" or has_summaries) and (outcome := judge(example, claim))
    ]
    result = Round(
        round=number,
        pseudo_labels=pseudo,
        f1=_mean([outcome.f1 for is_answer, _, outcome in judged if is_answer]),
        exact_match=_mean([outcome.exact for is_answer, _, outcome in judged if is_answer]),
        summary_f1=_mean([outcome.f1 for is_answer, _, outcome in judged if not is_answer]),
        precision=_mean([outcome.right for _, is_taken, outcome in judged if is_taken]),
    )
    return replace(card, rounds=(*card.rounds, result))


def _score(result: Round) -> float:
    return (result.f1 or 0) + (result.summary_f1 or 0)


def _first_round(job: Job, settings: LabelSettings, folder: Path) -> None:
    labels = [example.label for example in job.train if example.label and not is_multi(example)]
    taught = {label.kind for label in labels}
    kinds: tuple[LabelKind, ...] = ("span", *(kind for kind in VERDICTS if kind in taught))
    start = None
    if job.warm_start:
        start = folder / "warm.safetensors"
        once = settings.model_copy(update={"epochs": 1})
        _train(_new_reader(settings), train_reader, job.warm_start, once, None, start)
    # The summariser is quick, so a base that does not load is found before hours are spent.
    _train(
        _new_summariser(settings),
        train_summariser,
        job.train,
        settings,
        None,
        folder / SUMMARISER_FILE,
    )
    single = [example for example in job.train if not is_multi(example)]
    _train(_new_reader(settings), train_reader, single, settings, start, folder / READER_FILE)
    card = Card(
        reader=settings.reader,
        summariser=settings.summariser,
        passages=settings.passages,
        ranker=ranking.fit(job.train),
        judge=untuned(kinds),
    )
    write_card(folder, validate(Labeller(folder, card), job.validation, settings, 0, 0))


def _new_reader(settings: LabelSettings) -> Callable[[], Reader]:
    return lambda: Reader(settings.reader, seed=settings.seed)


def _new_summariser(settings: LabelSettings) -> Callable[[], Any]:
    return lambda: new_summariser(settings.summariser)


def round_settings(settings: LabelSettings, number: int) -> LabelSettings:
    """A round is one gentler epoch more."""
    changes = {"epochs": 1, "learning_rate": settings.learning_rate / 2}
    return settings.model_copy(update=changes | {"seed": settings.seed + number})


def _next_round(job: Job, settings: LabelSettings, teacher: Path, folder: Path) -> None:
    """Leaves no card where there is nothing to learn from."""
    card = read_card(teacher)
    bars, number = provisional(card, settings), card.round + 1
    kinds = {kind for kind, bar in bars.items() if bar.threshold is not None}
    pool = [one for one in job.pool if kinds and ("md-qbsum" in kinds or not is_multi(one))]
    log.info("Round %d: predicting %d unlabelled items", number, len(pool))
    has_summaries = bool(kinds & {"sd-qbsum", "md-qbsum"})
    predictions = Labeller(teacher, card).predict(pool, summaries=has_summaries)
    answers, summaries = pseudo_label(pool, predictions, bars, number * len(job.train))
    if not answers and not summaries:
        return
    single = [example for example in job.train if not is_multi(example)]
    parts: list[tuple[Callable[[], Any], Trainer, list[Example], str]] = [
        (_new_reader(settings), train_reader, answers and single + answers, READER_FILE),
        (
            _new_summariser(settings),
            train_summariser,
            summaries and job.train + summaries,
            SUMMARISER_FILE,
        ),
    ]
    for make, train, examples, name in parts:
        _train(
            make, train, examples, round_settings(settings, number), teacher / name, folder / name
        )
    count = len({one.id for one in answers + summaries})
    write_card(folder, validate(Labeller(folder, card), job.validation, settings, number, count))


def self_train(job: Job, settings: LabelSettings, folder: Path, key: str) -> Card:
    """Train a labeller into `folder`, not yet certified. `key` names the job and its settings."""
    work = folder / f"training-{key}"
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
            if _score(tried.rounds[-1]) <= _score(card.rounds[-1]):
                log.info("Round %d did not improve on validation, and is rolled back", number)
                card = replace(card, rounds=(*card.rounds, replace(tried.rounds[-1], kept=False)))
                break
            best, card = student, tried
        # No card stands beside weights that are not its own.
        (folder / CARD_FILE).unlink(missing_ok=True)
        for name in (READER_FILE, SUMMARISER_FILE):
            shutil.copyfile(best / name, folder / name)
        write_card(folder, replace(card, key=key))
    for leftover in folder.glob("training-" + "?" * len(key)):
        shutil.rmtree(leftover)
    return read_card(folder)
