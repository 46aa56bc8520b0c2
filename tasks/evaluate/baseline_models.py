"""Train one baseline model, and predict with it. Predictions are cached, so that a run resumes."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import msgspec
import numpy as np
from transformers import AutoConfig

from bnqa.files import replacing
from bnqa.keys import digest, draw
from bnqa.records import Example, Label
from bnqa.settings.label import LabelSettings
from tasks.evaluate.baseline_sets import Set
from tasks.evaluate.scores import Pair, answer_text, answer_texts, score_answers
from tasks.evaluate.seq2seq_reader import Seq2SeqReader
from tasks.label import confidence
from tasks.label.reader import answers
from tasks.label.reader.network import Reader
from tasks.label.reader.reading import read
from tasks.label.reader.training import kinds_in_labels, train_reader
from tasks.label.retrieval import ranking
from tasks.label.summary import summaries
from tasks.label.summary.summariser import new_summariser, train_summariser
from tasks.models.encoder import Embedder, loading

Scores = dict[str, Any]

log = logging.getLogger("bnqa")


def score_texts(test: Sequence[Example], predicted: Sequence[str]) -> Scores:
    pairs = zip(test, predicted, strict=True)
    return score_answers(
        [Pair(e.page, one, answer_texts(e, e.label)) for e, one in pairs if e.label]
    )


class Runner:
    def __init__(self, settings: LabelSettings, folder: Path) -> None:
        self.settings, self.folder = settings, folder

    def _cached(
        self, training: Any, tests: Sequence[Any], predict: Callable[[Path], list[Any]], shape: Any
    ) -> list[Any]:
        """The predictions for each test set. `predict` trains, and runs only if one is missing."""
        key, cells = digest(training, self.settings.for_training()), self.folder / "cells"
        paths, checkpoint = (
            [cells / f"{digest(key, one)}.json" for one in tests],
            cells / f"{key}.checkpoint",
        )
        if not all(path.exists() for path in paths):
            for path, predicted in zip(paths, predict(checkpoint), strict=True):
                with replacing(path) as scratch:
                    scratch.write_bytes(msgspec.json.encode(predicted))
            checkpoint.unlink(missing_ok=True)
        return [msgspec.json.decode(path.read_bytes(), type=shape) for path in paths]

    def _extractor(
        self, model: str, train: list[Example], checkpoint: Path
    ) -> Callable[[Sequence[Example]], list[str]]:
        kinds = kinds_in_labels(train)
        # The no-answer model is fitted on articles that the reader is not trained on.
        held = [one for one in train if "none" in kinds and draw("abstain", one.page) < 0.15]
        reader = Reader(model, seed=self.settings.seed)
        pages = {one.page for one in held}
        train_reader(
            reader, [one for one in train if one.page not in pages], self.settings, checkpoint
        )
        reader.freeze()

        def observe(examples: Sequence[Example]) -> confidence.Observations:
            readings = read(reader, examples, ranking.WEIGHTS, self.settings.passages)
            return [
                (one, confidence.Observation(answers.choose(one, reading, kinds), None))
                for one, reading in zip(examples, readings, strict=True)
            ]

        confidence_model = confidence.fit_confidence_model(kinds, observe(held))
        return lambda test: [
            answer_text(one, confidence.predict(confidence_model, one, observed).label)
            for one, observed in observe(test)
        ]

    def answering(self, model: str, train: list[Example], tests: Sequence[Set]) -> list[list[str]]:
        """A model's answers on each test set. With an empty `train` they are zero-shot."""

        def predict(checkpoint: Path) -> list[list[str]]:
            log.info("%s, trained on %d labels", model, len(train))
            with loading(model):
                is_generative = AutoConfig.from_pretrained(model).is_encoder_decoder
            if is_generative:
                seq2seq = Seq2SeqReader(model)
                seq2seq.train(train, self.settings, checkpoint)
            answer = seq2seq.answer if is_generative else self._extractor(model, train, checkpoint)
            return [answer(one.test) for one in tests]

        wanted = [one.test for one in tests]
        return self._cached(("answers", model, train), wanted, predict, list[str])

    def summarising(self, model: str, train: list[Example], data: Set) -> list[Label]:
        """Of each test item's 24 best-ranked sentences, those most like the question."""
        size = round(median(len(one.label.summary) for one in data.train if one.label))

        def predict(checkpoint: Path) -> list[list[Label]]:
            log.info("%s, trained on %d labels of %s", model, len(train), data.name)
            network = new_summariser(model)
            train_summariser(network, train, self.settings, checkpoint)
            found = summaries.shortlists(Embedder(network), data.test, ranking.WEIGHTS)
            best = (np.argsort(-one.features["similarity"], kind="stable")[:size] for one in found)
            picked = (
                tuple(one.sentences[at] for at in own) for one, own in zip(found, best, strict=True)
            )
            return [[Label("summary_only", (), one) for one in picked]]

        return self._cached(("summaries", model, train, size), [data.test], predict, list[Label])[0]
