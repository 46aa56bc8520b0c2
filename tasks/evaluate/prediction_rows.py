"""Questions from a file, and a labeller's predictions for them as rows."""

import logging
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from bnqa.bangla.text import remap
from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.formats.chosen_columns import ChosenColumns
from bnqa.formats.several_documents import raw_texts
from bnqa.formats.sources import Source
from bnqa.formats.squad import read_set, to_example
from bnqa.records import Example
from tasks.certify.outcomes import Prediction, is_multi

if TYPE_CHECKING:
    from tasks.label.labeller import Labeller

_ASKED = {"id", "title", "context", "documents", "question"}

log = logging.getLogger("bnqa")


class Question(NamedTuple):
    example: Example
    raws: Sequence[str]  # its documents' texts as the user gave them, before normalising


def read_questions(source: Source, chosen: ChosenColumns | None = None) -> list[Question]:
    """Labels in the file are not read."""
    questions = []
    for place, row in read_set(source, chosen):
        asked = {name: row[name] for name in row.keys() & _ASKED}
        example = to_example(place, asked)
        questions.append(Question(example, raw_texts(asked, example.documents)))
    if chosen:
        chosen.refuse_missing()
    if not questions:
        raise UserError(f"{source}: holds no questions.")
    return questions


def prediction_row(question: Question, prediction: Prediction) -> dict[str, Any]:
    """Offsets point into the texts as the user gave them."""
    (example, raws), label = question, prediction.label

    def in_raw(offset: int, at: int = 0) -> int:
        if raws[at] == example.documents[at].text:
            return offset
        return bisect_left(range(len(raws[at])), offset, key=partial(remap, raws[at]))

    start, end = map(in_raw, label.answers[0]) if label.answers else (-1, -1)
    return {
        "id": prediction.id,
        "answer": raws[0][start:end],
        "answer_start": start,
        "summary_spans": [
            ({"document": at} if is_multi(example) else {})
            | {"start": in_raw(first, at), "end": in_raw(last, at)}
            for at, first, last in label.summary
        ],
        "confidence": prediction.confidence,
        "accepted": prediction.accepted,
        "answer_type": label.kind,
        "summary_confidence": prediction.summary_confidence,
        "summary_accepted": prediction.summary_accepted,
    }


def predict_rows(labeller: "Labeller", questions: Sequence[Question]) -> Iterator[dict[str, Any]]:
    from tasks.label.labeller import CHUNK  # torch is slow to import

    done = 0
    for chunk in batched(questions, CHUNK):
        yield from map(prediction_row, chunk, labeller.predict([one.example for one in chunk]))
        done += len(chunk)
        log.info("Predicted %d of %d", done, len(questions))
    if too_long := sum(not labeller.is_certified_for(one.example) for one in questions):
        log.warning(
            "%d contexts are far longer than any that the labeller was certified on, so their "
            "predictions are not accepted. Train on texts like them.",
            too_long,
        )
