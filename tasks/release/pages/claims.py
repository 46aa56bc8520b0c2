"""What the card and the report say about certified rows. It is no more than the audits show."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bnqa.audit.kinds import NAMES
from bnqa.settings.label import LabelSettings
from tasks.release.manifest import Certificate

_DEFAULT_TARGET = LabelSettings().precision


class Claim(NamedTuple):
    """Paragraphs of plain text, then a table. Only its cells hold users' text."""

    id: str
    title: str
    paragraphs: list[str]
    header: list[str]
    rows: list[list[str]]


def _percent(share: float | None) -> str:
    return f"{100 * (share or 0):g}%"


def _share(part: int, rest: int) -> str:
    return f"{part:,} of {part + rest:,} ({part / (part + rest):.1%})" if part + rest else "–"


_COLUMNS: Mapping[str, Callable[[Certificate], str]] = {
    "Kind": lambda one: NAMES[one.kind],
    "Predictor": lambda one: one.predictor,
    "Auditors": lambda one: "simulated" if one.simulated else "people" if one.verdicts else "–",
    "Target": lambda one: _percent(one.target),
    "Certified": lambda one: f"{one.rows:,}",
    "Released": lambda one: f"{one.released:,}",
    "Left out since": lambda one: f"{one.rows - one.released:,}",
    "Verdicts": lambda one: f"{one.verdicts:,}",
    "Audited rows that were right": lambda one: _share(one.right, one.wrong),
    "Planted errors caught (catch rate)": lambda one: _share(one.caught, one.missed),
    "Missed (miss rate)": lambda one: _share(one.missed, one.caught),
}
_ONLY_IF_TESTED = ("Target", "Certified", "Left out since")


def claims(certificates: Sequence[Certificate]) -> Iterator[Claim]:
    tested = [one for one in certificates if one.target]
    if own := [one for one in tested if one.subject != "translation"]:
        yield _claim("certified", "Certified pseudo-labels", _on_labels(own), own)
    if own := [one for one in certificates if not one.target]:
        yield _claim("untested", "Pseudo-labels with no guarantee", _on_untested(own), own)
    if own := [one for one in tested if one.subject == "translation"]:
        yield _claim("translations", "Certified translations", _on_translations(own), own)


def _claim(name: str, title: str, text: Iterator[str], own: Sequence[Certificate]) -> Claim:
    header = [column for column in _COLUMNS if own[0].target or column not in _ONLY_IF_TESTED]
    paragraphs = list(text)
    if any(one.simulated for one in own):
        paragraphs.append(
            "A simulated auditor is a program or a model, not a person. Its verdicts show only "
            "that the rows agree with it."
        )
    rows = [[_COLUMNS[column](one) for column in header] for one in own]
    return Claim(name, title, paragraphs, header, rows)


def _on_labels(own: Sequence[Certificate]) -> Iterator[str]:
    by_dataset = {one.subject: _percent(one.confidence) for one in own}
    levels = ", ".join(f"{level} for {dataset}" for dataset, level in by_dataset.items())
    yield (
        "Each line below is a certificate. A batch of one predictor's predictions was frozen, and "
        "auditors judged a random sample of it. The certified rows are those above a confidence "
        "threshold that were not audited, and at least the target share of them are right. "
        f"The confidence of this claim is {levels}. It holds for all of one dataset's "
        "certificates together, and for each dataset separately."
    )
    yield from _limits(own)


def _on_translations(own: Sequence[Certificate]) -> Iterator[str]:
    yield (
        f"{sum(one.released for one in own):,} training questions are machine translations that "
        "nobody checked, and their rows have question_verified false. Auditors judged a random "
        "sample of each batch below, and at least the target share of its other, certified "
        f"translations are right, with {_percent(own[0].confidence)} confidence for all of these "
        "batches together. This bound is separate from any bound on answers or summaries."
    )
    yield from _limits(own)


def _limits(own: Sequence[Certificate]) -> Iterator[str]:
    if (lowest := min(one.target or 0 for one in own)) < _DEFAULT_TARGET:
        yield (
            f"The target of {_percent(lowest)} is below bnqa's default of "
            f"{_percent(_DEFAULT_TARGET)}, so up to {_percent(1 - lowest)} of those rows may be "
            "wrong."
        )
    if left := sum(one.rows - one.released for one in own):
        yield (
            f"The claim is about the rows as they were certified, and {left:,} of them are not in "
            "this release. Those may have been right ones, so the released rows have the same "
            "bound on their number of errors, but not on their share."
        )
    yield (
        "Errors were planted in the sample, and the bound allows for the share of them that "
        "auditors missed. It assumes that auditors miss real errors as often as planted ones. "
        "An audit may draw more from the most confident rows, so the share of audited rows that "
        "were right does not estimate the precision of the others."
    )


def _on_untested(own: Sequence[Certificate]) -> Iterator[str]:
    if share := own[0].random_share:
        how = f'With strategy = "random", as in the thesis, a random {_percent(share)} of the'
    else:
        how = "With precision = 0, all"
    yield f"{how} predictions were accepted without a test. They are only as right as their model."
    if any(one.right or one.wrong for one in own):
        yield (
            "The table gives the precision that was measured on the rows that were audited or "
            "labelled. It is not a bound, and is not corrected for errors that auditors missed."
        )
    else:
        yield "None of them was audited, so their precision is not known."
