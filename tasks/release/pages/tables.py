"""A release's tables as plain cells, for the card, the report and LaTeX."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from tasks.release.layout import SPLITS
from tasks.release.manifest import Dates, Manifest
from tasks.release.pages import thesis
from tasks.release.pages.claims import claims

# A page has room for fewer of a certificate's columns than the card has.
_ON_PAPER = (
    *("Kind", "Predictor", "Auditors", "Target"),
    *("Released", "Verdicts", "Planted errors caught (catch rate)"),
)


class Table(NamedTuple):
    id: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def _count(value: int) -> str:
    return f"{value:,}"


def days(dates: Dates) -> str:
    first, last = dates
    return f"on {first}" if first == last else f"from {first} to {last}"


# Each measure's key and form, and whether labels across documents have it too.
_AGREEMENT: dict[str, tuple[str, Callable[[Any], str], bool]] = {
    "Questions labelled twice or more": ("items", _count, True),
    "Krippendorff's alpha on the type of answer": ("alpha", score, True),
    "Pairs of spans": ("span_pairs", _count, False),
    "Pairs with the same answer": ("same_answer", _percent, False),
    "Exact match of spans": ("exact_match", _percent, False),
    "Token F1 of spans": ("f1", _percent, False),
    "Pairs of summaries": ("summary_pairs", _count, True),
    "Sentence F1 of summaries": ("summary_f1", _percent, True),
}


def agreement(release: Manifest) -> Table:
    single, multi = release.agreement["single"], release.agreement["multi"]
    rows = [
        (name, shown(single[key]), shown(multi[key]) if is_shared else "–")
        for name, (key, shown, is_shared) in _AGREEMENT.items()
        if single["items"] or multi["items"]
    ]
    title = "Agreement between independent labels, before adjudication"
    return Table("agreement", title, ("Measure", "One article", "Several documents"), rows)


def work(release: Manifest) -> Table:
    rows = [
        (
            *(one.job, _count(one.people), _count(one.items)),
            f"{one.hours:,.2f}" if one.timed else "–",
            " to ".join(dict.fromkeys(one.dates)),
        )
        for one in release.statement.work
    ]
    return Table("work", "The annotators' work", ("Job", "People", "Items", "Hours", "Dates"), rows)


def _by_value(release: Manifest, column: str, title: str) -> Table:
    found = {name: one.counts.get(column) for name, one in release.statistics.items()}
    values = sorted({value for counts in found.values() for value in counts or ()})
    rows = [
        (name, *(_count(counts.get(value, 0)) for value in values))
        for name, counts in found.items()
        if counts
    ]
    return Table(column.replace("_", "-"), title, ("Dataset", *values), rows)


def _by_metric(name: str, title: str, columns: dict[str, tuple[str, ...]]) -> Table:
    rows = list(zip(thesis.METRICS, *columns.values(), strict=True))
    return Table(name, title, ("", *columns), rows)


def paper_tables(release: Manifest) -> Iterator[Table]:
    """A table may have no rows."""
    rows = [
        (config, *(_count(counts.get(split, 0)) for split in SPLITS))
        for config, counts in release.counts.items()
    ]
    yield Table("rows", "Rows by split", ("Config", *map(str.capitalize, SPLITS)), rows)
    columns = {name: thesis.column(one) for name, one in release.statistics.items()}
    yield _by_metric("statistics", "Sizes and mean lengths", columns)
    if "qa" in columns:
        title = "Beside the figures of Al Mushabbir, Alamgir and Humdoon (2022), table 6.2"
        yield _by_metric("comparison", title, thesis.TABLE_6_2 | {"This release": columns["qa"]})
    yield _by_value(release, "answer_type", "Types of answer")
    yield _by_value(release, "label_source", "Rows by the source of their label")
    yield _by_value(release, "question_source", "Rows by the source of their question")
    yield work(release)
    yield agreement(release)
    for claim in claims(release.certificates):
        kept = [at for at, name in enumerate(claim.header) if name in _ON_PAPER]
        header, *cells = ([row[at] for at in kept] for row in (claim.header, *claim.rows))
        yield Table(claim.id, claim.title, header, cells)
