"""Select a summary's sentences from a shortlist, and drop those that repeat another."""

from itertools import pairwise

import numpy as np

from bnqa.bangla.text import numbers, words
from bnqa.records import Example, SummarySpan
from tasks.certify.outcomes import is_multi
from tasks.label.card import Weights
from tasks.label.retrieval.passages import overlap, text_of
from tasks.label.summary.summaries import Shortlist
from tasks.models import linear
from tasks.related.terms import terms

_REPEAT_SIMILARITY = 0.85
_REPEAT_OVERLAP = 0.8


def _repeats(text: str, earlier: str, similarity: float, *, across: bool) -> bool:
    """Whether `text` repeats `earlier`. Documents paraphrase each other, so less overlap counts."""
    own, others = set(terms(text)), set(terms(earlier))
    shared = len(own & others) / max(min(len(own), len(others)), 1)
    if across and len(set(pairwise(words(text))) & set(pairwise(words(earlier)))) >= 2:
        return True
    if set(numbers(text)) - set(numbers(earlier)):
        return across and shared >= _REPEAT_OVERLAP
    if across:
        return shared >= _REPEAT_OVERLAP / 2 or similarity >= _REPEAT_SIMILARITY
    # Within one article, a sentence that extends a shorter one is not a repeat.
    repeated = len(own & others) / max(len(own), 1)
    return repeated >= (
        _REPEAT_OVERLAP / 2 if similarity >= _REPEAT_SIMILARITY else _REPEAT_OVERLAP
    )


def select(
    example: Example,
    shortlist: Shortlist,
    weights: Weights,
    keep: float,
    answer: SummarySpan | None = None,
) -> list[tuple[SummarySpan, float]]:
    """The sentences at least `keep` times as likely as the best, with their probabilities.

    The best comes first. The sentence of the `answer` is always among them.
    """
    units = shortlist.sentences
    if not units:
        return []
    probs = np.exp(linear.log_probs(weights, shortlist.features))
    order = [int(at) for at in np.argsort(-probs, kind="stable")]
    texts = [text_of(example, unit) for unit in units]
    kept = [at for at in order if answer and overlap(units[at], answer)][:1]
    for at in order:
        if len(kept) == (5 if is_multi(example) else 3) or probs[at] < keep * probs.max():
            break
        is_repeat = (
            _repeats(texts[at], texts[one], shortlist.similarity[at, one], across=is_multi(example))
            for one in kept
        )
        if at not in kept and not any(is_repeat):
            kept.append(at)
    return [(units[at], float(probs[at])) for at in order if at in kept]
