"""The data of one training run. It never includes test labels."""

import logging
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from msgspec import Struct

from bnqa.bangla.near_duplicates import QuestionIndex
from bnqa.bangla.text import normalize
from bnqa.keys import digest, draw
from bnqa.records import Document, Example, Label, line_blocks
from bnqa.settings.label import LabelSettings

log = logging.getLogger("bnqa")


class Job(Struct, frozen=True, kw_only=True):
    train: list[Example]
    validation: list[Example]
    pool: list[Example] = []  # unlabelled
    warm_start: list[Example] = []  # trained on for one epoch, before the rest
    small_warm_start: list[Example] = []  # more of those, for the small reader alone

    def key(self, settings: LabelSettings) -> str:
        parts = [self.train, self.validation, self.pool, self.warm_start]
        if self.small_warm_start:  # so a bundle from 0.3.0 keeps its key
            parts.append(self.small_warm_start)
        id_of = cache(lambda document: document.id)

        def content(example: Example) -> Any:
            own = list(map(id_of, example.documents))
            return example.id, example.question, example.label, example.evidence, own

        contents = [list(map(content, part)) for part in parts]
        return digest(contents, settings.for_training(), settings.precision)


def sample(ids: Iterable[str], size: int, purpose: str) -> list[str]:
    """A seeded sample that changes little when ids are added."""
    return sorted(ids, key=lambda one: draw(purpose, one))[:size]


def without_near_duplicates(examples: Sequence[Example], held_out: QuestionIndex) -> list[Example]:
    kept = [example for example in examples if held_out.find(example.question) is None]
    if len(kept) < len(examples):
        log.info("Left out %d near-duplicates of held-out questions", len(examples) - len(kept))
    return kept


def in_english(example: Example) -> Example | None:
    """The English example: NQ's question and short answers, with its long answer as the text."""
    evidence = example.evidence
    if not (example.question_en and evidence and evidence.long_answer):
        return None
    text = normalize(evidence.long_answer)
    answers = [normalize(answer) for answer in evidence.short_answers]
    spans = tuple((at, at + len(one)) for one in answers if one and (at := text.find(one)) >= 0)
    if not spans:
        return None
    return Example(
        id=f"english:{example.id}",
        question=example.question_en,
        documents=(Document(title="", text=text, blocks=line_blocks(text)),),
        page=f"english:{example.page}",
        label=Label("span", spans),
    )
