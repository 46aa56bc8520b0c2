"""Scores from 0 to 100 for sets of predictions, with bootstrap intervals over articles."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from bnqa.metrics import exact_match, is_right, rouge_l, rouge_n, sentence_f1, token_f1
from bnqa.records import Example, Label, SummarySpan

_RESAMPLES = 1000


class Pair(NamedTuple):
    """An answer and the gold ones: none where the question is unanswerable."""

    page: str
    answer: str
    golds: Sequence[str]


def percent(values: Sequence[float]) -> float | None:
    return round(100 * fmean(values), 2) if len(values) else None


def interval(values: Sequence[float], pages: Sequence[str]) -> list[float]:
    """A 95% interval for the mean. Whole articles are resampled: their questions correlate."""
    _, page_of = np.unique(pages, return_inverse=True)
    sums, sizes = np.bincount(page_of, values), np.bincount(page_of)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    means = [sums[drawn].sum() / sizes[drawn].sum() for drawn in draws]
    return [round(100 * float(edge), 2) for edge in np.quantile(means, [0.025, 0.975])]


def answer_text(example: Example, label: Label) -> str:
    """A label's best answer as text: a span, yes or no, or nothing."""
    return next(iter(answer_texts(example, label)), "")


def answer_texts(example: Example, label: Label) -> list[str]:
    return [label.kind] if label.kind in ("yes", "no") else example.answer_texts(label)


class _Scored(NamedTuple):
    exact_match: float
    f1: float
    right: bool
    rouge_l: float
    is_answerable: bool


def _scored(answer: str, golds: Sequence[str]) -> _Scored:
    scores = exact_match(answer, golds), token_f1(answer, golds), is_right(answer, golds)
    return _Scored(*scores, max(rouge_l(answer, gold) for gold in golds or [""]), bool(golds))


def _mean_scores(rows: Sequence[_Scored]) -> dict[str, Any]:
    names = ("exact_match", "f1", "right")
    means = {name: percent([getattr(row, name) for row in rows]) for name in names}
    return means | {"count": len(rows)}


def score_answers(pairs: Sequence[Pair]) -> dict[str, Any]:
    rows = [_scored(pair.answer, pair.golds) for pair in pairs]
    if not rows:
        return _mean_scores(rows)
    pages = [pair.page for pair in pairs]
    return _mean_scores(rows) | {
        "exact_match_interval": interval([row.exact_match for row in rows], pages),
        "f1_interval": interval([row.f1 for row in rows], pages),
        "rouge_l": percent([row.rouge_l for row in rows]),
        "answerable": _mean_scores([row for row in rows if row.is_answerable]),
        "unanswerable": _mean_scores([row for row in rows if not row.is_answerable]),
    }


class SummaryPair(NamedTuple):
    """A summary and the gold one. `f1` counts sentences, and is None for plain text."""

    page: str
    text: str
    gold: str
    f1: float | None


def summary_pair(example: Example, summary: Sequence[SummarySpan]) -> SummaryPair:
    """Sentences of the example's documents against its own summary, both in the text's order."""
    gold = example.label.summary if example.label else ()
    texts = (Label("summary_only", (), tuple(sorted(side))) for side in (summary, gold))
    text, gold_text = map(example.summary_text, texts)
    return SummaryPair(example.page, text, gold_text, sentence_f1(summary, gold))


def score_summaries(examples: Sequence[Example], labels: Sequence[Label]) -> dict[str, Any]:
    pairs = zip(examples, labels, strict=True)
    return score_summary_pairs(
        [summary_pair(one, said.summary) for one, said in pairs if one.label]
    )


def score_summary_pairs(pairs: Sequence[SummaryPair]) -> dict[str, Any]:
    pages = [pair.page for pair in pairs]
    f1 = [pair.f1 for pair in pairs if pair.f1 is not None]
    f1 = f1 if len(f1) == len(pairs) else []
    rouge = [(rouge_n(a, b, 1), rouge_n(a, b, 2), rouge_l(a, b)) for _, a, b, _ in pairs]
    columns = {
        "exact_match": [float(one == 1) for one in f1],
        "f1": f1,
        **{f"rouge_{name}": [row[at] for row in rouge] for at, name in enumerate("12l")},
    }
    scores: dict[str, Any] = {name: percent(values) for name, values in columns.items()}
    return (
        scores
        | {"count": len(pairs)}
        | {
            f"{name}_interval": interval(values, pages) if values else None
            for name, values in columns.items()
        }
    )
