"""Real predictions on whole articles, reduced to their kind, their confidence and their truth."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.rows_per_hour.corpus import RIGHT, WRONG
from bnqa.bangla.text import one_line
from bnqa.metrics import is_right, token_f1
from bnqa.records import Example, Label, LabelKind
from bnqa.workspace import Workspace
from flows.stages.chat import chat_predictor
from tasks.certify.outcomes import Prediction
from tasks.evaluate.scores import answer_text
from tests.support import chat


class Outcome(NamedTuple):
    confidence: float
    right: bool
    f1: float = 0
    kind: LabelKind = "span"


def _outcome(example: Example, answer: str, confidence: float, kind: LabelKind) -> Outcome:
    golds = example.answer_texts(example.label)
    return Outcome(confidence, is_right(answer, golds), token_f1(answer, golds), kind)


def _outcomes(examples: Sequence[Example], made: Sequence[Prediction]) -> list[Outcome]:
    return [
        _outcome(example, answer_text(example, one.label), one.confidence, one.label.kind)
        for example, one in zip(examples, made, strict=True)
    ]


def file_outcomes() -> list[Outcome]:
    """The recorded chat answers with their stated confidence, as an import would take them."""
    return [
        _outcome(example, row["answer"], row["confidence"], "span" if row["answer"] else "none")
        for example, row in chat.recorded_answers()
    ]


def chat_outcomes() -> list[Outcome]:
    """The chat predictor's, from a server that replays the recorded answers."""
    recorded = chat.recorded_answers()
    examples = [example for example, _ in recorded]
    server = chat.ChatServer(chat.replaying({one_line(one.question): row for one, row in recorded}))
    with chat.chat_settings(server) as table, TemporaryDirectory() as folder:
        predictor = chat_predictor(Workspace.create(Path(folder), {"chat": table}))
        with closing(predictor.session):
            return _outcomes(examples, predictor.predict(examples))


def reader_outcomes(*, is_first: bool) -> tuple[int, list[Outcome]]:
    """How many labels a default reader learnt from, and its outcomes on the test articles."""
    from benchmarks.labelling import data, models

    (validation, test), model = data.articles(), models.FIRST if is_first else models.FULL
    made = model.predict(model.confidence_model(validation), test)
    return models.SETTINGS.min_gold if is_first else len(data.every_label()), _outcomes(test, made)


def describe(outcomes: Sequence[Outcome]) -> str:
    ranked = sorted(outcomes, key=lambda one: (one.kind != "span", -one.confidence))
    shares = (0.2, 0.3, 0.4, 0.5, 0.8, 1)
    tops = (ranked[: round(share * len(ranked))] for share in shares)
    rights = (f"{sum(one.right for one in top) / len(top):.1%}" for top in tops)
    return (
        f"{len(ranked)} predictions, F1 {100 * sum(one.f1 for one in ranked) / len(ranked):.1f}; "
        f"right in the most confident {' / '.join(f'{share:.0%}' for share in shares)}: "
        f"{' / '.join(rights)}"
    )


@dataclass(frozen=True)
class Resampler:
    """A predictor that gives each question a real outcome, drawn with replacement."""

    outcomes: Sequence[Outcome]
    seed: int
    name: str = "resampled"
    key: str = "resampled"

    def predict(self, examples: Sequence[Example]) -> list[Prediction]:
        made = []
        for example in examples:
            drawn = Random(f"{self.seed} {example.id}").choice(self.outcomes)
            span = RIGHT if drawn.right else WRONG
            label = span if drawn.kind == "span" else Label(drawn.kind)
            made.append(Prediction(example.id, label, drawn.confidence))
        return made
