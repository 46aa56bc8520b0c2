"""The passages that the reader learns from: each answer's own, and similar ones without it."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bnqa.bangla.text import sentence_spans
from bnqa.records import Document, Example, LabelKind, SummarySpan, line_blocks
from tasks.label.reader.network import CLASSES
from tasks.label.retrieval import ranking
from tasks.label.retrieval.passages import gold_spans, overlap, text_of

_NEGATIVES = 3
_CROPPED_CHARS = 260
_MIN_REMAINING_CHARS = 60


class Case(NamedTuple):
    example: Example
    passage: SummarySpan
    kind: LabelKind


def _hard_negatives(example: Example, others: Sequence[Document]) -> list[Case]:
    """The best-ranked passages without the answer, from any text of the same page."""
    assert example.label is not None
    places = [*gold_spans(example), *example.label.summary]
    if example.label.kind == "none":
        others = []  # the label applies only to its own text
    elif not places:
        return []
    answers = [text_of(example, place) for place in gold_spans(example)]
    widened = replace(example, documents=(example.document, *others), label=None)
    return [
        Case(widened, passage, "none")
        for passage, _ in ranking.rank(widened)[: 4 * _NEGATIVES]
        if not any(overlap(passage, place) for place in places)
        and not any(answer in text_of(widened, passage) for answer in answers)
    ][:_NEGATIVES]


def labelled_passages(examples: Sequence[Example]) -> list[tuple[Case, list[Case]]]:
    """For each usable label, its passage and its hard negatives."""
    texts: dict[str, dict[str, Document]] = defaultdict(dict)
    for example in examples:
        texts[example.page][example.document.text] = example.document
    found = []
    for example in examples:
        ranked, places = [passage for passage, _ in ranking.rank(example)], gold_spans(example)
        if ranked and example.label and example.label.kind in ("span", *CLASSES):
            passage = max(ranked, key=lambda one: overlap(one, places[0]) if places else 0)
            others = [one for one in texts[example.page].values() if one != example.document]
            found.append(
                (Case(example, passage, example.label.kind), _hard_negatives(example, others[:20]))
            )
    return found


def _sentences(case: Case) -> list[SummarySpan]:
    at, start, end = case.passage
    text = case.example.documents[at].text
    return [SummarySpan(at, *span) for span in sentence_spans(text, start, end)]


def without_answer(case: Case) -> Case | None:
    """The answer's passage without the sentences that have the answer, if enough of it remains.

    It is a negative on the same subject, which even a set of single paragraphs can give.
    """
    if case.kind != "span":
        return None
    example, places = case.example, gold_spans(case.example)
    answers = [text_of(example, place) for place in places]
    others = (one for one in _sentences(case) if not any(overlap(one, place) for place in places))
    texts = (text_of(example, one) for one in others)
    text = " ".join(one for one in texts if not any(answer in one for answer in answers))
    if len(text) < _MIN_REMAINING_CHARS:
        return None
    document = Document(title=example.document.title, text=text, blocks=line_blocks(text))
    unanswered = replace(example, documents=(document,), label=None)
    return Case(unanswered, SummarySpan(0, 0, len(text)), "none")


def cropped(case: Case, rng: random.Random) -> Case:
    """Crop to the answer's sentences, or the one most like the question, with some neighbours."""
    units, places = _sentences(case), gold_spans(case.example)
    kept = [number for number, unit in enumerate(units) if places and overlap(unit, places[0])]
    kept = kept or [int(ranking.features(case.example, units)["bm25"].argmax())]
    first, last = kept[0], kept[-1]
    for _ in units:
        wider = rng.choice([(max(first - 1, 0), last), (first, min(last + 1, len(units) - 1))])
        if units[wider[1]].end - units[wider[0]].start <= _CROPPED_CHARS:
            first, last = wider
    return case._replace(passage=units[first]._replace(end=units[last].end))
