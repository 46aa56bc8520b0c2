"""Train the reader to find each answer, and to find none in the passages without it."""

import logging
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from bnqa.records import Example, LabelKind
from bnqa.settings.label import LabelSettings
from tasks.label.reader.cases import Case, cropped, labelled_passages, without_answer
from tasks.label.reader.network import CLASSES, MAX_WORDS, Reader
from tasks.label.reader.windows import Window, make_window, without_ending
from tasks.label.retrieval.passages import gold_spans
from tasks.models.training import BATCH, fine_tune, length_batches

log = logging.getLogger("bnqa")


class Epoch(NamedTuple):
    is_cropped: bool  # a random part of each passage is quicker to learn, and varies the text
    ranked_negatives: float = 0.6  # for each label
    answers_removed: float = (
        0.3  # the share of labels whose passage is also seen without its answer
    )


class TrainingInstance(NamedTuple):
    window: Window
    kind: LabelKind
    spans: tuple[tuple[int, int], ...] = ()  # first and last word of each right answer
    cut: tuple[int, bool] | None = None  # a last word that has an ending; whether it is left out


def kinds_in_labels(examples: Sequence[Example]) -> tuple[LabelKind, ...]:
    kinds = {example.label.kind for example in examples if example.label}
    return ("span", *(kind for kind in CLASSES if kind in kinds))


def training_instance(reader: Reader, case: Case) -> TrainingInstance | None:
    """None for an answer that covers no word of its passage, such as one in a heading."""
    window = make_window(reader.tokenizer, case.example, case.passage)
    if case.kind != "span":
        return TrainingInstance(window, case.kind)
    places = gold_spans(case.example)
    found = [(pair, end) for _, start, end in places if (pair := window.covering(start, end))]
    if not found:
        return None
    (_, last), end = found[0]
    word_start, word_end = window.words[last]
    word = case.example.document.text[word_start:word_end]
    cut = (last, end < word_end) if without_ending(word) < len(word) else None
    spans = {(first, min(last, first + MAX_WORDS - 1)) for (first, last), _ in found}
    return TrainingInstance(window, "span", tuple(sorted(spans)), cut)


def _loss(reader: Reader, batch: list[TrainingInstance]) -> torch.Tensor:
    windows = [instance.window for instance in batch]
    losses = []
    for instance, logits in zip(batch, reader(windows, max(map(len, windows))), strict=True):
        right = [logits.spans[first, last - first] for first, last in instance.spans]
        wanted = torch.stack(right or [logits.classes[CLASSES.index(instance.kind)]])
        every = torch.cat([logits.spans.flatten(), logits.classes])
        losses.append(every.logsumexp(0) - wanted.logsumexp(0))
        if instance.cut:
            cut = logits.cuts[instance.cut[0]]
            losses.append(
                binary_cross_entropy_with_logits(cut, torch.full_like(cut, instance.cut[1]))
            )
    return torch.stack(losses).sum() / BATCH


def _train(
    reader: Reader,
    examples: Sequence[Example],
    epochs: Sequence[Epoch],
    settings: LabelSettings,
    checkpoint: Path | None,
) -> None:
    log.info("reader: preparing %d examples", len(examples))
    labelled = labelled_passages(examples)
    positives = [case for case, _ in labelled]
    rng = random.Random(settings.seed)
    batches: list[list[TrainingInstance]] = []
    for epoch in epochs:
        negatives = [rng.choice(own) for _, own in labelled if own]
        rng.shuffle(negatives)
        chosen = positives + negatives[: round(epoch.ranked_negatives * len(labelled))]
        drawn = (case for case in positives if rng.random() < epoch.answers_removed)
        chosen += filter(None, map(without_answer, drawn))
        if epoch.is_cropped:
            chosen = [cropped(case, rng) for case in chosen]
        instances = [instance for case in chosen if (instance := training_instance(reader, case))]
        batches += length_batches(instances, lambda instance: len(instance.window), rng)
        if 0 < settings.max_steps <= len(batches):
            break
    loss = partial(_loss, reader)
    fine_tune("reader", reader, batches, loss, settings, checkpoint, pretrained=reader.pretrained)


def train_reader(
    reader: Reader,
    examples: Sequence[Example],
    settings: LabelSettings,
    checkpoint: Path | None = None,
) -> None:
    """Only the last epoch sees whole passages, as the reader does when it predicts."""
    epochs = [Epoch(is_cropped=True)] * (settings.epochs - 1) + [Epoch(is_cropped=False)]
    _train(reader, examples, epochs, settings, checkpoint)


def warm_start_reader(
    reader: Reader,
    examples: Sequence[Example],
    settings: LabelSettings,
    checkpoint: Path | None = None,
) -> None:
    """One quick epoch, before `train_reader`."""
    epoch = Epoch(is_cropped=True, ranked_negatives=0.3, answers_removed=0)
    _train(reader, examples, [epoch], settings, checkpoint)
