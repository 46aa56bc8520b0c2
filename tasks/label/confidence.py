"""Turn the networks' outputs into a prediction and its confidence. Fitted on validation only."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from bnqa.audit.kinds import Kind
from bnqa.metrics import sentence_f1
from bnqa.records import Example, Label, LabelKind
from tasks.certify.outcomes import Prediction, is_multi, judge, predicted_rows
from tasks.label.card import ConfidenceModel, Selector, Weights
from tasks.label.reader.answers import Answer, clipped_logit
from tasks.label.retrieval.passages import overlap
from tasks.label.summary import selection, summaries
from tasks.models import linear

_UNANSWERABLE: Weights = {
    "bias": -0.5,
    "found": -0.8,
    "passage_odds": -0.2,
    "support": -0.1,
    "number_missing": 0.5,
    "english_agrees": -1.5,
    "english_differs": 0.3,
}
# Fitted on TyDi validation articles; the weights of the English features are estimates.
_ANSWER: Weights = {
    "bias": -0.35,
    "support": 0.25,
    "exact_support": -0.15,
    "found": 0.35,
    "passage_odds": 0.15,
    "passage_prior": 0.0,
    "words": -0.5,
    "number_asked": 0.15,
    "number_missing": -0.65,
    "echo": -0.7,
    "english_agrees": 1.5,
    "english_differs": -0.3,
    "answerable": 0.0,
}
_SUMMARY: Weights = {
    "bias": -0.5,
    "summary_chance": 0.3,
    "sentences": 0.0,
    "found": 0.4,
    "support": 0.1,
    "english_agrees": 1.0,
    "answerable": 0.0,
}
_CONFIDENCE: dict[Kind, Weights] = {
    "span": _ANSWER,
    "none": {"bias": 0.0, "answerable": -1.0},
    "yes_no": _ANSWER | {"bias": -1.5},
    "sd-qbsum": _SUMMARY,
    "md-qbsum": _SUMMARY,
}
_L2_PENALTY = 5.0
_KEEP_CHOICES = (0.3, 0.15, 0.5, 0.07, 0.8, 0.02)


class Observation(NamedTuple):
    """The outputs of the reader and the summariser for one example."""

    answer: Answer | None
    shortlist: summaries.Shortlist | None


def default_model(kinds: tuple[LabelKind, ...] = ("span",)) -> ConfidenceModel:
    return ConfidenceModel(
        kinds=kinds,
        unanswerable=_UNANSWERABLE,
        single=Selector(summaries.WEIGHTS, _KEEP_CHOICES[0], narrows=True),
        multi=Selector(summaries.WEIGHTS, _KEEP_CHOICES[1], narrows=True),
        confidence=_CONFIDENCE,
    )


def selector_for(model: ConfidenceModel, example: Example) -> Selector:
    return model.multi if is_multi(example) else model.single


def _decide(
    model: ConfidenceModel, example: Example, observed: Observation
) -> tuple[Label, linear.Features]:
    if observed.answer is None:
        return Label("none"), {"bias": 1.0}
    best, features = observed.answer.best, dict(observed.answer.features)
    if "none" in model.kinds:
        features["answerable"] = -float(linear.score(model.unanswerable, features))
        if features["answerable"] < 0:
            return Label("none"), features
    picked = []
    is_span = best.kind == "span" and not is_multi(example)
    if observed.shortlist:
        selector = selector_for(model, example)
        shortlist = summaries.narrowed(example, observed.shortlist, selector, best.place)
        answer = best.place if is_span else None
        picked = selection.select(example, shortlist, selector.weights, selector.keep, answer)
        features["summary_chance"] = clipped_logit(sum(prob for _, prob in picked))
        features["sentences"] = len(picked) - 1.0
    summary = tuple(sentence for sentence, _ in picked)
    if is_multi(example):
        return Label("summary_only" if summary else "none", summary=summary), features
    return Label(best.kind, (best.place[1:],) if is_span else (), summary), features


def predict(model: ConfidenceModel, example: Example, observed: Observation) -> Prediction:
    label, features = _decide(model, example, observed)
    confidences = {
        row.dataset == "qa": round(linear.probability(model.confidence[row.kind], features), 6)
        for row in predicted_rows(example, Prediction(example.id, label, 0.0))
        if row.kind
    }
    of_summary = confidences.get(False, 0.0)
    return Prediction(example.id, label, confidences.get(True, of_summary), of_summary)


Observations = Sequence[tuple[Example, Observation]]


def _fit_selector(selector: Selector, observations: Observations) -> Selector:
    labelled = [
        (example, shortlist, example.label.summary)
        for example, (_, shortlist) in observations
        if example.label and example.label.summary and shortlist and shortlist.sentences
    ]
    if not labelled:
        return selector
    choices = [
        linear.Choice(
            shortlist.features, np.array([overlap(one, wanted) > 0 for one in shortlist.sentences])
        )
        for _, shortlist, gold in labelled
        for wanted in gold
    ]
    weights = linear.fit(selector.weights, choices, l2_penalty=_L2_PENALTY)

    def f1(keep: float) -> float:
        return fmean(
            sentence_f1(
                [one for one, _ in selection.select(example, shortlist, weights, keep)], gold
            )
            for example, shortlist, gold in labelled
        )

    return replace(selector, weights=weights, keep=max(_KEEP_CHOICES, key=f1))


def fit_confidence_model(kinds: tuple[LabelKind, ...], validation: Observations) -> ConfidenceModel:
    start = default_model(kinds)
    answered = [
        linear.yes_or_no(observed.answer.features, example.label.kind in ("none", "wrong_page"))
        for example, observed in validation
        if observed.answer and example.label
    ]
    fitted = replace(
        start,
        unanswerable=linear.fit(start.unanswerable, answered, l2_penalty=_L2_PENALTY),
        single=_fit_selector(start.single, [pair for pair in validation if not is_multi(pair[0])]),
        multi=_fit_selector(start.multi, [pair for pair in validation if is_multi(pair[0])]),
    )
    instances: dict[Kind, list[linear.Choice]] = {kind: [] for kind in start.confidence}
    for example, observed in validation:
        label, features = _decide(fitted, example, observed)
        for predicted in predicted_rows(example, Prediction(example.id, label, 0.0)):
            if predicted.kind and (outcome := judge(example, predicted)):
                instances[predicted.kind].append(linear.yes_or_no(features, outcome.right))
    confidence = {
        kind: linear.fit(prior, instances[kind], l2_penalty=_L2_PENALTY)
        for kind, prior in start.confidence.items()
    }
    return replace(fitted, confidence=confidence)
