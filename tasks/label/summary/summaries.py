"""Query-based summaries: shortlist sentences by lexical features, and embed them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bnqa.records import Example, SummarySpan
from tasks.certify.outcomes import is_multi
from tasks.label.card import Selector, Weights
from tasks.label.retrieval import ranking
from tasks.label.retrieval.evidence import evidence_keys
from tasks.label.retrieval.passages import overlap, sentences, text_of
from tasks.models import linear

Embed = Callable[[Sequence[str]], np.ndarray]
Places = Sequence[tuple[SummarySpan, float]]

WEIGHTS: Weights = {
    "reader": 1.0,
    "beside_reader": 0.1,
    "words": 0.2,
    "passage": 0.1,
    "similarity": 0.5,
    "english_similarity": 0.5,
    "english_answer": 0.5,
    "related": 0.0,
}
# Used before a reader is trained. Fitted on a third of the model-labelled NQ questions.
EVIDENCE_WEIGHTS: Weights = WEIGHTS | {
    "words": 0.25,
    "passage": 0.3,
    "similarity": 0.8,
    "english_similarity": 0.6,
    "english_answer": 0.85,
}
_EMBEDDED = ("similarity", "english_similarity")
_SIMILARITY_SCALE = 10
# A sentence is seldom this much more similar to the question than the otherwise best one.
_MOST_COSINE_GAIN = 0.25


class Shortlist(NamedTuple):
    sentences: list[SummarySpan]
    features: dict[str, np.ndarray]
    similarity: np.ndarray  # the cosine similarity of each pair of sentences

    def only(self, kept: np.ndarray) -> "Shortlist":
        features = {name: column[kept] for name, column in self.features.items()}
        sentences = [self.sentences[at] for at in kept]
        return Shortlist(sentences, features, self.similarity[np.ix_(kept, kept)])


def _share_of(units: Sequence[SummarySpan], places: Places) -> np.ndarray:
    """The probability of the candidate answers that falls within each sentence."""
    spans = np.array(units)
    documents, starts, ends = np.array([place for place, _ in places]).T[..., None]
    shared = (np.minimum(spans[:, 2], ends) - np.maximum(spans[:, 1], starts)).clip(0)
    within = shared * (spans[:, 0] == documents) / np.maximum(ends - starts, 1)
    return np.array([prob for _, prob in places]) @ within


def candidates(example: Example, ranker: Weights, places: Places, size: int = 0) -> Shortlist:
    """The likeliest sentences, the best first, not yet embedded. Without `places`, more of them."""
    size = size or ((12 if is_multi(example) else 6) if places else 24)
    units, ranked = sentences(example), sorted(ranking.rank(example, ranker))
    if not units or not ranked:
        return Shortlist([], {}, np.eye(0))
    lexical = ranking.features(example, units)
    starts = np.array([(passage.document << 40) + passage.start for passage, _ in ranked])
    homes = starts.searchsorted([(unit.document << 40) + unit.start for unit in units], "right") - 1
    features = {
        "words": linear.log_probs(ranker | {"length": 1.0}, lexical),
        "passage": np.array([prior for _, prior in ranked])[homes],
        "english_answer": lexical.get("english_answer", np.zeros(len(units))),
        "related": lexical["related"],
    }
    if places:
        shares = _share_of(units, places)
        features["reader"] = np.log(shares + 0.003)
        features["beside_reader"] = np.log(np.convolve(shares, [1, 0, 1])[1:-1] + 0.03)
    best = np.argsort(-linear.score(EVIDENCE_WEIGHTS, features), kind="stable")[:size]
    kept = {name: column[best] for name, column in features.items()}
    return Shortlist([units[at] for at in best], kept, np.eye(len(best)))


def narrowed(
    example: Example, shortlist: Shortlist, selector: Selector, answer: SummarySpan | None
) -> Shortlist:
    """Without the sentences that are too far behind the best for their embeddings to matter.

    The result is the same before and after `embedded`, so those sentences need no embedding.
    """
    if not (selector.narrows and shortlist.sentences):
        return shortlist
    used = _EMBEDDED if example.evidence else _EMBEDDED[:1]
    gain = _MOST_COSINE_GAIN * _SIMILARITY_SCALE * sum(abs(selector.weights[one]) for one in used)
    scores = linear.score(selector.weights | dict.fromkeys(_EMBEDDED, 0.0), shortlist.features)
    is_close = np.exp(scores + gain - scores.max()) >= selector.keep
    has_answer = [bool(answer and overlap(one, answer)) for one in shortlist.sentences]
    return shortlist.only(np.flatnonzero(is_close | has_answer))


def embedded(
    embed: Embed, examples: Sequence[Example], chosen: Sequence[Shortlist]
) -> list[Shortlist]:
    """The candidates with their similarities. A single candidate is compared with nothing."""
    texts = [
        [
            example.question,
            *(text_of(example, unit) for unit in units),
            *evidence_keys(example.evidence).sentences,
        ]
        if len(units) > 1
        else []
        for example, (units, *_) in zip(examples, chosen, strict=True)
    ]
    every = embed([text for own in texts for text in own])
    found = []
    parts = np.split(every, np.cumsum([len(own) for own in texts]))
    for (units, features, unknown), vectors in zip(chosen, parts, strict=False):
        question, own, english = np.split(vectors, [1, 1 + len(units)])
        if len(own):
            features["similarity"] = _SIMILARITY_SCALE * own @ question[0]
        if len(english):
            features["english_similarity"] = _SIMILARITY_SCALE * (own @ english.T).max(axis=1)
        found.append(Shortlist(units, features, own @ own.T if len(own) else unknown))
    return found


def shortlists(
    embed: Embed, examples: Sequence[Example], ranker: Weights, places: Sequence[Places] = ()
) -> list[Shortlist]:
    """`places` are each example's likely answers."""
    pairs = zip(examples, places or [()] * len(examples), strict=True)
    return embedded(embed, examples, [candidates(one, ranker, own) for one, own in pairs])
