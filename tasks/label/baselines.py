"""The thesis's baselines (its tables 6.3 to 6.5), for any sets. Finished cells are kept."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import msgspec
import numpy as np
from transformers import AutoConfig

from bnqa.errors import UserError
from bnqa.files import replacing
from bnqa.keys import digest, draw
from bnqa.records import Example, Label, LabelKind, SummarySpan
from bnqa.settings.label import LABSE, LabelSettings
from tasks.encoder import Embedder, loading
from tasks.label import answers, judgement, ranking, summaries
from tasks.label.baseline_sets import Set
from tasks.label.generative import Writer
from tasks.label.passages import overlap, sentences, text_of
from tasks.label.reader import VERDICTS, Reader
from tasks.label.reader_training import train_reader
from tasks.label.reading import read
from tasks.label.scores import Pair, answer_text, answer_texts, score_answers, score_summaries
from tasks.label.summariser import new_summariser, train_summariser

READERS = (
    "google/mt5-base",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
)
SUMMARISERS = (
    "sentence-transformers/xlm-r-100langs-bert-base-nli-stsb-mean-tokens",
    "sentence-transformers/xlm-r-100langs-bert-base-nli-mean-tokens",
    "sentence-transformers/paraphrase-xlm-r-multilingual-v1",
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    LABSE,
)

Scores = dict[str, Any]

log = logging.getLogger("bnqa")


def _scored(test: Sequence[Example], said: Sequence[str]) -> Scores:
    pairs = zip(test, said, strict=True)
    return score_answers(
        [Pair(e.page, one, answer_texts(e, e.label)) for e, one in pairs if e.label]
    )


def _first_paragraph(example: Example) -> SummarySpan:
    """The first that is more than a caption or a notice."""
    blocks = example.document.blocks
    first = next((one for one in blocks if one.end - one.start >= 100), blocks[0])
    return SummarySpan(0, first.start, first.end)


class Baselines:
    def __init__(self, settings: LabelSettings, folder: Path) -> None:
        self.settings, self.folder = settings, folder

    def _kept(self, inputs: Any, measure: Callable[[Path], Any]) -> Any:
        path = self.folder / "cells" / f"{digest(inputs, self.settings.for_training())}.json"
        if not path.exists():
            result = measure(path.with_suffix(".checkpoint"))
            with replacing(path) as scratch:
                scratch.write_bytes(msgspec.json.encode(result))
            path.with_suffix(".checkpoint").unlink(missing_ok=True)
        return msgspec.json.decode(path.read_bytes())

    def _extractor(
        self, model: str, train: list[Example], checkpoint: Path
    ) -> Callable[[Sequence[Example]], list[str]]:
        taught = {one.label.kind for one in train if one.label}
        kinds: tuple[LabelKind, ...] = ("span", *(kind for kind in VERDICTS if kind in taught))
        # When to abstain is learnt on articles that the reader has not seen.
        held = [one for one in train if "none" in kinds and draw("abstain", one.page) < 0.15]
        reader = Reader(model, seed=self.settings.seed)
        pages = {one.page for one in held}
        train_reader(
            reader, [one for one in train if one.page not in pages], self.settings, checkpoint
        )
        reader.freeze()

        def observe(examples: Sequence[Example]) -> judgement.Seen:
            readings = read(reader, examples, ranking.WEIGHTS, self.settings.passages)
            return [
                (one, judgement.Observation(answers.choose(one, reading, kinds), None))
                for one, reading in zip(examples, readings, strict=True)
            ]

        judge = judgement.fit_judge(kinds, observe(held))
        return lambda test: [
            answer_text(one, judgement.predict(judge, one, seen).label)
            for one, seen in observe(test)
        ]

    def answering(self, model: str, train: list[Example], tests: Sequence[Set]) -> list[Scores]:
        """A model's scores on each test set. With nothing to train on, that is zero-shot."""

        def measure(checkpoint: Path) -> list[Scores]:
            log.info("%s, trained on %d labels", model, len(train))
            with loading(model):
                is_generative = AutoConfig.from_pretrained(model).is_encoder_decoder
            if is_generative:
                writer = Writer(model)
                writer.train(train, self.settings, checkpoint)
            answer = writer.answer if is_generative else self._extractor(model, train, checkpoint)
            return [_scored(one.test, answer(one.test)) for one in tests]

        return self._kept(("answers", model, train, [one.test for one in tests]), measure)

    def summarising(self, model: str, data: Set, *, trained: bool) -> Scores:
        """The sentences nearest the question among the 24 that share most with it."""

        def measure(checkpoint: Path) -> Scores:
            log.info("%s, %s on %s", model, "trained" if trained else "zero-shot", data.name)
            network = new_summariser(model)
            train_summariser(network, data.train if trained else [], self.settings, checkpoint)
            size = round(median(len(one.label.summary) for one in data.train if one.label))
            found = summaries.shortlists(
                Embedder(network), data.test, ranking.WEIGHTS, [()] * len(data.test)
            )
            best = (np.argsort(-one.features["similarity"], kind="stable")[:size] for one in found)
            picked = (
                tuple(one.sentences[at] for at in own) for one, own in zip(found, best, strict=True)
            )
            return score_summaries(data.test, [Label("summary_only", (), one) for one in picked])

        return self._kept(("summaries", model, data[1:], trained), measure)

    def table_6_4(
        self, models: Sequence[str], sets: Sequence[Set]
    ) -> tuple[list[Scores], list[Scores]]:
        """Each model on the first set, and the grid of table 6.3 for the first model that runs."""
        test = sets[0].test
        rows = [
            {"model": "always abstain", "scores": _scored(test, [""] * len(test))},
            {
                "model": "first paragraph",
                "scores": _scored(test, [text_of(one, _first_paragraph(one)) for one in test]),
            },
        ]
        grid: list[Scores] = []
        for model in models:
            try:
                zero_shot = self.answering(model, [], sets[:1])[0]
            except UserError as error:
                log.warning("%s", error)
                rows.append({"model": model, "not_run": str(error)})
                continue
            wanted = sets[:1] if grid else sets
            results = [self.answering(model, one.train, wanted) for one in wanted]
            rows.append({"model": model, "setting": "zero-shot", "scores": zero_shot})
            rows.append({"model": model, "setting": "trained", "scores": results[0][0]})
            grid = grid or [
                {
                    "model": model,
                    "trained_on": trained.name,
                    "tested_on": tested.name,
                    "scores": scores,
                }
                for trained, row in zip(sets, results, strict=True)
                for tested, scores in zip(sets, row, strict=True)
            ]
        return rows, grid

    def table_6_5(self, models: Sequence[str], data: Set) -> list[Scores]:
        leads = []
        for one in data.test:
            lead = _first_paragraph(one)
            leads.append(
                Label(
                    "summary_only",
                    (),
                    tuple(unit for unit in sentences(one) if overlap(unit, lead)),
                )
            )
        rows: list[Scores] = [
            {
                "model": "always abstain",
                "scores": score_summaries(data.test, [Label("none")] * len(leads)),
            },
            {"model": "first paragraph", "scores": score_summaries(data.test, leads)},
        ]
        for model in models:
            try:
                rows += [
                    {
                        "model": model,
                        "setting": setting,
                        "scores": self.summarising(model, data, trained=trained),
                    }
                    for setting, trained in (("zero-shot", False), ("trained", True))
                ]
            except UserError as error:
                log.warning("%s", error)
                rows.append({"model": model, "not_run": str(error)})
        return rows

    def run(
        self,
        answer_sets: Sequence[Set],
        summary_sets: Sequence[Set],
        readers: Sequence[str],
        summarisers: Sequence[str],
    ) -> Scores:
        rows, grid = self.table_6_4(readers, answer_sets) if answer_sets else ([], [])
        return {
            "budget": self.settings.model_dump(include={"epochs", "max_steps", "passages", "seed"}),
            "sets": [
                {"name": name, "train": len(train), "test": len(test)}
                for name, train, test in (*answer_sets, *summary_sets)
            ],
            "grid": grid,
            "answers": rows,
            "summaries": {one.name: self.table_6_5(summarisers, one) for one in summary_sets},
        }
