"""Files to train on. Those that bnqa wrote say which rows are held out, and who labelled each."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from bnqa.errors import UserError
from bnqa.formats.chosen_columns import ChosenColumns
from bnqa.formats.squad import read_labelled, to_example
from bnqa.formats.tables import OTHERS, Row
from bnqa.records import Example

log = logging.getLogger("bnqa")


class TrainingSet(NamedTuple):
    examples: list[Example]
    by_models: list[Example]  # pseudo-labels and other models' labels, which can certify nothing


class _Read(NamedTuple):
    example: Example
    source: str | None  # its `label_source`, in a file that bnqa wrote


def is_held_out(row: Row) -> bool:
    """Only the `split` of bnqa's releases and exports counts, not that of another set."""
    others = row.get(OTHERS, {})
    return "label_source" in others and others.get("split") in ("validation", "test")


def refuse_held_out(path: Path) -> UserError:
    return UserError(
        f"{path}: its questions are on validation or test pages, which are never trained on. "
        "Use the train split."
    )


def read_training_set(paths: Sequence[Path], chosen: ChosenColumns | None = None) -> TrainingSet:
    """The files' examples, without any that is on a held-out page or has one as a document."""
    rows, held_out, holders = [], [], {}
    for path in paths:
        for place, row in read_labelled(path, chosen):
            example = to_example(place, row)
            if is_held_out(row):
                held_out.append(example)
                holders[str(path)] = path
            else:
                rows.append(_Read(example, row.get(OTHERS, {}).get("label_source")))
    if chosen:
        chosen.refuse_missing()
    if held_out:
        closed = {part for one in held_out for part in (one.page, one.document.text)}
        kept = [row for row in rows if closed.isdisjoint(_parts(row.example))]
        if not kept:
            raise refuse_held_out(next(iter(holders.values())))
        count = len(held_out) + len(rows) - len(kept)
        message = "Left out %d rows on the validation and test pages of %s"
        log.warning(message, count, ", ".join(holders))
        rows = kept
    rows = _joined(rows)
    return TrainingSet(
        [row.example for row in rows if row.source not in ("pseudo", "model")],
        [row.example for row in rows if row.source in ("pseudo", "model")],
    )


def _parts(example: Example) -> list[str]:
    return [example.page, *(part for one in example.documents for part in (one.title, one.text))]


def _joined(rows: Sequence[_Read]) -> list[_Read]:
    """A release has an item's answer in `qa` and its summary in `sd-qbsum`. They are one label.

    Apart, the summary would teach the reader that the question has no short answer.
    """

    def key(row: _Read) -> tuple[str, str, str]:
        return row.example.id, row.example.question, row.example.document.text

    def kind(row: _Read) -> str | None:
        label, is_single = row.example.label, len(row.example.documents) == 1
        return label.kind if row.source and label and is_single else None

    summaries = {key(row): row for row in rows if kind(row) == "summary_only"}
    answered = {key(row) for row in rows if kind(row) in ("span", "yes", "no")}
    joined, left_out = [], 0
    for row in rows:
        if kind(row) == "summary_only" and key(row) in answered:
            continue
        if kind(row) == "summary_only" and answered and row.source == "pseudo":
            left_out += 1
            continue
        label, other = row.example.label, summaries.get(key(row))
        if label and other and other.example.label and kind(row) in ("span", "yes", "no"):
            whole = replace(label, summary=label.summary or other.example.label.summary)
            source = other.source if other.source in ("pseudo", "model") else row.source
            row = _Read(replace(row.example, label=whole), source)
        joined.append(row)
    if left_out:
        log.warning("Left out %d pseudo-labelled summaries whose answers are not given", left_out)
    return joined
