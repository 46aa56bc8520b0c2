"""The labeller's F1, precision by coverage, and certification.

It is trained on `1000` gold passages, or on `all` the Bangla labels after the English warm start.
"""

import sys
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import fmean, median

import numpy as np
from matplotlib.figure import Figure

from benchmarks.labelling import data, models
from benchmarks.labelling.models import FULL, MAIN, SETTINGS, Readings
from benchmarks.labelling.ranking import answer_rank
from bnqa.audit.kinds import Kind
from bnqa.files import read_jsonl
from bnqa.keys import digest, draw
from bnqa.metrics import is_right
from bnqa.records import Example, SummarySpan
from tasks.certify.calibration import certify, plan
from tasks.certify.outcomes import Outcome, Prediction, outcomes
from tasks.evaluate.scores import interval, percent, score_answers
from tasks.label import confidence
from tasks.label.reader import answers
from tasks.label.retrieval import ranking
from tasks.label.retrieval.passages import gold_spans, overlap, text_of
from tasks.label.summary import summaries

PLOT = Path(__file__).parents[2] / "docs/quality/labelling-precision.svg"
SPLITS = 20


def certification(kind: Kind, validated, test: list[Example], predicted: list[Prediction]) -> str:
    """Seeded splits of the test articles: two thirds calibrate, and the rest check the bound."""
    steps = plan(outcomes(*validated)[kind], len(validated[0]))
    coverages, precisions, exacts = [], [], []
    for seed in range(SPLITS):
        order = sorted(range(len(test)), key=lambda at: draw(seed, test[at].id))
        chosen = {test[at].page: at for at in order if draw(seed, test[at].page) < 2 / 3}
        rest = [at for at in order if test[at].page not in chosen]
        calibration, unseen = (
            outcomes([test[at] for at in part], [predicted[at] for at in part])[kind]
            for part in (chosen.values(), rest)
        )
        threshold = certify(steps, calibration, len(chosen), SETTINGS).threshold
        taken = [one for one in unseen if threshold is not None and one.confidence >= threshold]
        coverages.append(len(taken) / len(rest))
        if taken:
            precisions.append(fmean(one.right for one in taken))
            exacts.append(fmean(one.exact for one in taken))
    return (
        f"certified in {len(precisions)} of {SPLITS} splits (about {len(chosen)} articles each); "
        f"coverage mean {percent(coverages)}%, median {100 * median(coverages):.1f}%; "
        f"true precision {percent(precisions)}% (lowest {min(precisions, default=0):.1%}, "
        f"{sum(one < SETTINGS.precision for one in precisions)} below the target), "
        f"exact {percent(exacts)}%"
    )


def measure(
    name: str, model: Readings, validation: list[Example], test: list[Example]
) -> dict[str, list[Outcome]]:
    fitted = model.confidence_model(validation)
    validated, predicted = (
        (validation, model.predict(fitted, validation)),
        model.predict(fitted, test),
    )
    print(f"\n{name}: {score_answers(models.pairs(test, predicted))}")
    curves = {}
    for kind, own in outcomes(test, predicted).items():
        if own:
            ranked = sorted(own, key=lambda one: -one.confidence)
            curves[f"{name}, {kind}" if "none" in fitted.kinds else name] = ranked
            for share in (0.2, 0.3, 0.4, 0.45, 0.5, 1.0):
                best = ranked[: round(share * len(ranked))]
                print(
                    f"  {kind}, most confident {share:.0%} of {len(own)}: "
                    f"{percent([one.right for one in best])}% right, "
                    f"{percent([one.exact for one in best])}% exact"
                )
            print(f"  {kind}: {certification(kind, validated, test, predicted)}", flush=True)
    return curves


def errors(model: Readings, test: list[Example]) -> None:
    """How many passages are read, and why answers are wrong."""
    counts, is_read, causes = [], [], Counter()
    for one, reading in zip(test, model(test), strict=True):
        best, rank = answers.choose(one, reading, ("span",)).best, answer_rank(one)
        counts.append(reading[-1].passage + 1)
        is_read.append(float(rank <= counts[-1]))
        checks = {
            "right": is_right(text_of(one, best.place), one.answer_texts(one.label)),
            "passage ranked too low": rank > SETTINGS.passages,
            "stopped before the passage": not is_read[-1],
            "another passage believed": best.passage + 1 != rank,
            "wrong boundary": any(overlap(best.place, place) for place in gold_spans(one)),
            "another span of the passage": True,
        }
        causes[next(name for name, holds in checks.items() if holds)] += 1
    print(
        f"\n{fmean(counts):.2f} passages read a question; the answer's is among them for "
        f"{percent(is_read)}% {interval(is_read, [one.page for one in test])}\n{dict(causes)}"
    )


def with_summaries(model: Readings, examples: list[Example]) -> confidence.Observations:
    observations = model.observations(examples)
    places = [answer.places if answer else [] for _, (answer, _) in observations]
    lists = models.cached(
        f"shortlists-{digest(places)}",
        lambda: summaries.shortlists(models.embedder(), examples, ranking.WEIGHTS, places),
    )
    return [
        (one, own._replace(shortlist=found))
        for (one, own), found in zip(observations, lists, strict=True)
    ]


def summary_placement(model: Readings, test: list[Example]) -> None:
    rows = read_jsonl(data.QA / "tydi-bn-articles.jsonl.gz")
    paragraphs = {row["id"]: SummarySpan(0, *row["passage"]) for _, row in rows}
    predicted = [
        confidence.predict(confidence.default_model(), *pair).label.summary
        for pair in with_summaries(model, test)
    ]
    hits = [
        float(overlap(own[0], paragraphs[one.id]) > 0)
        for one, own in zip(test, predicted, strict=True)
    ]
    print(
        f"\nbest summary sentence in the gold paragraph: {percent(hits)}% "
        f"{interval(hits, [one.page for one in test])}; "
        f"{fmean(map(len, predicted)):.1f} sentences a summary"
    )


def plot(curves: dict[str, list[Outcome]]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, ranked in curves.items():
        counts = np.arange(1, len(ranked) + 1)
        precision = np.cumsum([one.right for one in ranked]) / counts
        axes.plot(100 * counts[9:] / len(ranked), 100 * precision[9:], label=name)
    axes.axhline(100 * SETTINGS.precision, color="grey", linestyle=":", label="default target")
    axes.set(
        xlabel="Most confident share of the predictions (%)", ylabel="Right (%)", xlim=(0, 100)
    )
    axes.legend()
    figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


def on_dev(model: Readings) -> None:
    predicted = model.predict(confidence.default_model(), data.dev())
    print(f"\ntydi-bn-dev: {score_answers(models.pairs(data.dev(), predicted))}", flush=True)


def with_1000_labels() -> None:
    _, validation, test = data.passages()
    curves = measure("TyDi gold passages", MAIN, validation, test)
    on_dev(MAIN)
    curves |= measure("TyDi whole articles", MAIN, *data.articles())
    summary_placement(MAIN, data.articles()[1])
    validation, test = data.indicqa()
    curves |= measure("IndicQA", MAIN, validation[:100], test[:250])
    plot(curves)


def with_every_label(model: Readings) -> None:
    on_dev(model)
    measure("TyDi whole articles", model, *data.articles())
    errors(model, data.articles()[1])
    summary_placement(model, data.articles()[1])


if __name__ == "__main__":
    parts = {"1000": with_1000_labels, "all": partial(with_every_label, FULL)}
    for part in sys.argv[1:] or parts:
        parts[part]()
