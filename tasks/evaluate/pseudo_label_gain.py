"""Whether training on a release's pseudo-labels beats training on people's labels alone."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from bnqa.records import Example
from tasks.evaluate.baseline_sets import Arms, Set
from tasks.evaluate.scores import interval, percent

# With fewer, a bootstrap interval is misleadingly narrow. With one article its width is 0.
FEWEST_ARTICLES = 10


def nothing_to_compare(data: Set) -> str | None:
    """Why a release's set gets no comparison, if it gets none."""
    if data.arms is None or data.arms.pseudo_labels:
        return None
    return f"{data.name} has no pseudo-labels to train on, so there is nothing to compare."


def compare(
    data: Set, arms: Arms, model: str, f1_after: Callable[[list[Example]], Sequence[float]]
) -> dict[str, Any]:
    """`f1_after` trains the model on some examples, and gives its F1 on each test row."""
    alone, mixed = f1_after(arms.human), f1_after(arms.mixed)
    gains = [after - before for before, after in zip(alone, mixed, strict=True)]
    pages = [one.page for one in data.test]
    articles = len(set(pages))
    bounds = interval(gains, pages) if articles >= FEWEST_ARTICLES else None
    verdict = "unclear"
    if bounds and (bounds[0] > 0 or bounds[1] < 0):
        verdict = "yes" if bounds[0] > 0 else "no"
    result = {
        "set": data.name,
        "model": model,
        "human_labels": len(arms.human),
        "added_labels": len(arms.mixed) - len(arms.human),
        "pseudo_labels": arms.pseudo_labels,
        "test_rows": len(pages),
        "test_articles": articles,
        "human_f1": percent(alone),
        "mixed_f1": percent(mixed),
        "gain": round(100 * fmean(gains), 2),
        "gain_interval": bounds,
        "verdict": verdict,
    }
    return result | {"sentence": _sentence(arms, result)}


def _sentence(arms: Arms, result: dict[str, Any]) -> str:
    others = result["added_labels"] - arms.pseudo_labels
    added = f"{arms.pseudo_labels:,} pseudo-labels"
    added += f" and {others:,} other labels by models" if others else ""
    change = f"adding {added} to {len(arms.human):,} {arms.human_name}"
    scores = f"from {result['human_f1']:.1f} to {result['mixed_f1']:.1f}"
    start = f"on {result['set']} with {result['model']}, {change}"
    if result["gain_interval"] is None:
        return (
            f"Too few test articles to tell ({result['test_articles']}, where {FEWEST_ARTICLES} "
            f"are needed): {start} takes F1 {scores}."
        )
    return {
        "yes": f"Yes: {start} raises F1 {scores}.",
        "no": f"No: {start} lowers F1 {scores}.",
        "unclear": f"Not shown: {start} takes F1 {scores}, which may be chance.",
    }[result["verdict"]]
