"""Lexical ranking of passages and sentences, so that a network reads only the best few."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from bnqa.bangla.text import numbers, stem, words
from bnqa.records import Example, SummarySpan
from tasks.label.card import Weights
from tasks.label.retrieval.evidence import evidence_keys, keys_in
from tasks.label.retrieval.matching import (
    best_sentence_coverage,
    bm25,
    coverage,
    padded_words,
    term_counts,
)
from tasks.label.retrieval.passages import gold_spans, overlap, passages, text_of
from tasks.label.retrieval.question import analyse, grams
from tasks.models import linear

# From `benchmarks.labelling.ranking --fit`. `fit` adjusts them to a workspace's labels.
WEIGHTS: Weights = {
    "bm25": 1.9,
    "bm25_beyond_title": 1.1,
    "sentence": 1.2,
    "sentence_beyond_title": 2.8,
    "stems": -0.4,
    "pairs": 0.2,
    "heading": 1.0,
    "first": 0.0,
    "position": -0.9,
    "length": 2.7,
    "number": 1.5,
    "related": -0.5,
    "english_answer": 2.0,
    "english_context": 2.0,
}


@lru_cache(maxsize=1 << 14)
def _folded(text: str) -> tuple[str, bool]:
    return padded_words(text), bool(numbers(text))


def _headings(example: Example, units: Sequence[SummarySpan]) -> list[str]:
    starts = [[block.start for block in document.blocks] for document in example.documents]
    blocks = (
        example.documents[at].blocks[bisect_right(starts[at], start) - 1] for at, start, _ in units
    )
    return [_folded(" ".join(block.section))[0] for block in blocks]


def features(example: Example, units: Sequence[SummarySpan]) -> dict[str, np.ndarray]:
    """A column for each of `WEIGHTS`, over one or more passages or sentences in their order."""
    question, english = analyse(example.question), evidence_keys(example.evidence)
    raw = [text_of(example, unit) for unit in units]
    texts, has_number = zip(*map(_folded, raw), strict=True)
    lengths = np.array([len(text) for text in texts])
    # The title's words occur throughout its article, so they do not locate the answer.
    title = {gram for word in words(example.document.title) for gram in grams(word)}
    counts = term_counts(texts, question.grams)
    beyond_title = [gram not in title for gram in sorted(question.grams)]
    stems = {f" {stem(word)}" for word in question.words}
    pairs = zip(question.words, question.words[1:], strict=False)
    document = np.array([unit.document for unit in units])
    position = np.arange(len(units)) - np.searchsorted(document, document)
    sentence, sentence_beyond_title = best_sentence_coverage(raw, question, example.document.title)
    columns = {
        "bm25": bm25(counts, lengths),
        "bm25_beyond_title": bm25(counts[:, beyond_title], lengths),
        "sentence": sentence,
        "sentence_beyond_title": sentence_beyond_title,
        "stems": coverage(term_counts(texts, stems)),
        "pairs": coverage(term_counts(texts, {f" {one} {stem(other)}" for one, other in pairs})),
        "heading": coverage(term_counts(_headings(example, units), question.grams - title)),
        "first": (position == 0) * 1.0,
        "position": np.log1p(position),
        "length": np.log(np.minimum(lengths, 400) / 400),
        "number": np.array(has_number) * float(question.wants_number),
        "related": (document > 0) * 1.0,
    }
    if english.answers or english.context:
        context = [[key in keys_in(text) for key in sorted(english.context)] for text in raw]
        columns["english_answer"] = np.array([english.answer_share(text) for text in raw])
        columns["english_context"] = coverage(np.array(context, float))
    return columns


@lru_cache(maxsize=128)
def _passage_features(example: Example) -> dict[str, np.ndarray]:
    """Cached, since the reader and the summariser rank the same passages."""
    return features(example, passages(example))


def rank(example: Example, weights: Weights = WEIGHTS) -> list[tuple[SummarySpan, float]]:
    """Every passage, the best first, with the log probability that it contains the answer."""
    units = passages(example)
    if not units:
        return []
    probs = linear.log_probs(weights, _passage_features(example))
    return [(units[at], float(probs[at])) for at in np.argsort(-probs, kind="stable")]


def fit(
    examples: Sequence[Example], prior: Weights = WEIGHTS, *, l2_penalty: float = 2.0
) -> Weights:
    """Fit the weights to these labels. Texts of five passages or fewer are skipped."""
    choices = []
    for example in examples:
        units, places = passages(example), gold_spans(example)
        if len(units) > 5 and places:
            right = [any(overlap(unit, place) for place in places) for unit in units]
            choices.append(linear.Choice(features(example, units), np.array(right)))
    return linear.fit(prior, choices, l2_penalty=l2_penalty)
