"""The baselines' results as Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any

Scores = Mapping[str, Any]

# Each column's title, and the path to its value in the scores.
_SHARED = {"Exact match": "exact_match", "F1": "f1"}
_ANSWERS = _SHARED | {
    "ROUGE-L": "rouge_l",
    "F1, answerable": "answerable.f1",
    "Unanswerable found": "unanswerable.exact_match",
}
_SUMMARIES = _SHARED | {"ROUGE-1": "rouge_1", "ROUGE-2": "rouge_2", "ROUGE-L": "rouge_l"}


def _cell(scores: Scores, path: str) -> str:
    value = reduce(getitem, path.split("."), scores)
    if interval := scores.get(f"{path}_interval"):
        return f"{value:.1f} ({interval[0]:.0f}-{interval[1]:.0f})"
    return "-" if value is None else f"{value:.1f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _results(rows: Sequence[Scores], names: Sequence[str], columns: Mapping[str, str]) -> str:
    def line(row: Scores) -> list[str]:
        if "not_run" in row:
            return [row["model"], "not run", *[""] * len(columns)]
        cells = [_cell(row["scores"], path) for path in columns.values()]
        return [row.get(name, "") for name in names] + cells

    header = [name.replace("_", " ").capitalize() for name in names]
    return _table([*header, *columns], map(line, rows))


def _gain_line(gain: Scores) -> list[str]:
    bounds = gain["gain_interval"]
    change = f"{gain['gain']:+.1f}" + (f" ({bounds[0]:+.1f} to {bounds[1]:+.1f})" if bounds else "")
    scores = (f"{gain[name]:.1f}" for name in ("human_f1", "mixed_f1"))
    return [gain["set"], gain["model"], *scores, change]


def _gains(gains: Sequence[Scores]) -> list[str]:
    parts = ["## Does training on the pseudo-labels beat the `-human` config alone?"]
    parts.append("\n".join(f"- {gain['sentence']}" for gain in gains))
    if lines := [_gain_line(gain) for gain in gains if "gain" in gain]:
        header = ["Set", "Model", "F1, `-human` alone", "F1, with pseudo-labels", "Gain"]
        parts += [
            _table(header, lines),
            "Both are scored on the same test rows. The gain's 95% interval is a paired bootstrap "
            "over articles, and does not cover the choice of seed.",
        ]
    return parts


def render(results: Scores) -> str:
    budget = results["budget"]
    cap = f", at most {budget['max_steps']} steps" if budget["max_steps"] else ""
    parts = [
        "# Baselines",
        "Scores are 0-100, with 95% bootstrap intervals over articles. Training epochs: "
        f"{budget['epochs']} for readers and 1 for summarisers{cap}; seed {budget['seed']}.",
        _table(
            ["Set", "Training items", "Test items"], (list(one.values()) for one in results["sets"])
        ),
    ]
    if gains := results["pseudo_labels"]:
        parts += _gains(gains)
    if grid := results["grid"]:
        title = "## Table 6.3: training on one set and testing on another"
        parts += [f"{title}, with {grid[0]['model']}"]
        parts += [_results(grid, ("trained_on", "tested_on"), _ANSWERS)]
    if results["answers"]:
        parts += [f"## Table 6.4: question answering on {results['sets'][0]['name']}"]
        parts += [_results(results["answers"], ("model", "setting"), _ANSWERS)]
    for name, rows in results["summaries"].items():
        parts += [f"## Table 6.5: summaries on {name}"]
        parts += [_results(rows, ("model", "setting"), _SUMMARIES)]
    every = [*results["answers"], *(row for rows in results["summaries"].values() for row in rows)]
    parts += dict.fromkeys(f"Not run: {row['not_run']}" for row in every if "not_run" in row)
    return "\n\n".join(parts) + "\n"
