"""Choose one answer among the reader's candidates, and compute its confidence features."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import logit, logsumexp, softmax

from bnqa.bangla.text import numbers, stem, words
from bnqa.metrics import RIGHT_AT, overlap_f1
from bnqa.records import Example, LabelKind, SummarySpan
from tasks.label.reader.reading import Candidate, Reading
from tasks.label.retrieval.evidence import evidence_keys
from tasks.label.retrieval.passages import text_of
from tasks.label.retrieval.question import analyse
from tasks.models import linear

_COMPARED = 30


class Answer(NamedTuple):
    best: Candidate
    places: list[tuple[SummarySpan, float]]  # every candidate's span and probability
    features: linear.Features


def clipped_logit(share: float) -> float:
    return float(logit(np.clip(share, 1e-3, 1 - 1e-3)))


def _overlaps(terms: Sequence[Sequence[str]]) -> np.ndarray:
    """The token F1 of each pair of answers. Most pairs share no word."""
    overlaps, sets = np.eye(len(terms)), list(map(set, terms))
    for one, other in combinations(range(len(terms)), 2):
        if sets[one] & sets[other] or sets[one] == sets[other]:
            overlaps[one, other] = overlaps[other, one] = overlap_f1(terms[one], terms[other])
    return overlaps


def choose(example: Example, reading: Reading, kinds: Collection[LabelKind]) -> Answer | None:
    """Minimum Bayes risk decoding: the candidate with the most expected overlap with the others.

    This favours an answer that is found in several passages, or that has similar candidates.
    """
    candidates = [candidate for candidate in reading if candidate.kind in kinds]
    if not candidates:
        return None
    candidates.sort(key=lambda one: -(one.log_odds + one.prior))
    scores = np.array([one.log_odds + one.prior for one in candidates])
    probs = softmax(scores)
    terms = [
        words(text_of(example, one.place)) if one.kind == "span" else [f"<{one.kind}>"]
        for one in candidates[:_COMPARED]
    ]
    overlaps = _overlaps(terms)
    weights = probs[: len(terms)]
    at = int(((overlaps + (overlaps == 1) / 2) @ weights).argmax())
    best = candidates[at]
    question, english = analyse(example.question), evidence_keys(example.evidence)
    text = text_of(example, best.place) if best.kind == "span" else ""
    own = [one.log_odds for one in candidates if one.passage == best.passage]
    yes_no = example.evidence.yes_no if example.evidence else None
    agreement = float(yes_no == best.kind) if yes_no else english.answer_share(text)
    features = {
        "bias": 1.0,
        "support": clipped_logit((overlaps[at] >= RIGHT_AT) @ weights),
        "exact_support": clipped_logit((overlaps[at] == 1) @ weights),
        "found": float(np.clip(logsumexp(scores), -10, 10)) / 2,
        "passage_odds": float(np.clip(logsumexp(own), -10, 10)) / 2,
        "passage_prior": best.prior,
        "words": float(np.log(max(len(terms[at]), 1))),
        "number_asked": float(question.wants_number),
        "number_missing": float(question.wants_number and not numbers(text)),
        "echo": sum(stem(word) in question.stems for word in terms[at]) / max(len(terms[at]), 1),
        "english_agrees": agreement,
        "english_differs": float(bool(yes_no or english.answers) and agreement == 0),
    }
    places = [(one.place, float(prob)) for one, prob in zip(candidates, probs, strict=True)]
    return Answer(best, places, features)
