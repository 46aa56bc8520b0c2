"""Suggestions for annotators: the blocks to read first, a label, and the item's priority."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from bnqa.records import Example, Label, SummarySpan
from tasks.certify.outcomes import is_multi
from tasks.label.card import Weights
from tasks.label.confidence import predict, selector_for
from tasks.label.labeller import load_labeller
from tasks.label.retrieval import ranking
from tasks.label.retrieval.blocks import best_passages, blocks_of
from tasks.label.retrieval.evidence import find_answer
from tasks.label.summary import selection, summaries
from tasks.models import linear
from tasks.models.encoder import embedder


class Suggestion(Struct, frozen=True):
    ranking: tuple[tuple[int, int], ...]  # (document, block), the likeliest first
    suggestion: Label | None
    priority: float


def _blocks(
    example: Example, shortlist: summaries.Shortlist | None, weights: Weights
) -> tuple[tuple[int, int], ...]:
    places: list[SummarySpan] = []
    if shortlist and shortlist.sentences:
        order = np.argsort(-linear.score(weights, shortlist.features), kind="stable")
        places = [shortlist.sentences[at] for at in order]
    return blocks_of(example, places + best_passages([example])[0])


def suggest_from_evidence(example: Example, shortlist: summaries.Shortlist) -> Suggestion:
    picked = selection.select(example, shortlist, summaries.EVIDENCE_WEIGHTS, keep=0)
    blocks = _blocks(example, shortlist, summaries.EVIDENCE_WEIGHTS)
    if not picked:
        return Suggestion(blocks, None, 0.0)
    summary = tuple(sentence for sentence, _ in picked)
    label = Label("summary_only", summary=summary)
    if not is_multi(example):
        text = example.document.text
        found = (find_answer(example.evidence, text, start, end) for _, start, end in summary)
        if span := next(filter(None, found), None):
            label = Label("span", (span,), summary)
    # Before there is a model, items whose answer is easy to find are labelled first.
    return Suggestion(blocks, label, round((picked[0][1] + bool(label.answers)) / 2, 6))


def evidence_suggestions(model_name: str, examples: Sequence[Example]) -> list[Suggestion]:
    """Suggestions from the question and NQ's English answers. They need no Bangla labels."""
    found = summaries.shortlists(embedder(model_name), examples, ranking.WEIGHTS)
    return list(map(suggest_from_evidence, examples, found))


def model_suggestions(folder: str, examples: Sequence[Example]) -> list[Suggestion]:
    """Suggestions from a trained labeller. The priority is highest at a confidence of 0.5."""
    labeller = load_labeller(folder)
    confidence_model, suggestions = labeller.card.confidence_model, []
    for example, observed in zip(examples, labeller.observe(examples), strict=True):
        prediction = predict(confidence_model, example, observed)
        selector = selector_for(confidence_model, example)
        uncertainty = 4 * prediction.confidence * (1 - prediction.confidence)
        blocks = _blocks(example, observed.shortlist, selector.weights)
        suggestions.append(Suggestion(blocks, prediction.label, round(uncertainty, 6)))
    return suggestions
