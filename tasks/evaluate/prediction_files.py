"""Read any model's answers and summaries, to score them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bnqa.errors import UserError
from bnqa.files import parse_json, read_text, suffix_of
from bnqa.formats.literals import from_cell
from bnqa.formats.raw_labels import as_text, as_truth
from bnqa.formats.several_documents import read_spans
from bnqa.formats.sources import Records, Source
from bnqa.formats.squad import COLUMNS, read_id, read_rows
from bnqa.formats.tables import Row
from bnqa.records import SummarySpan

# These come first, since a table may hold the gold `summary` beside the model's.
_ANY_OUTPUT = ["prediction_text", "prediction", "generated_text"]
_ANSWER = ["predicted_answer", *_ANY_OUTPUT, "answer", *COLUMNS["answer"]]
_OWN_SUMMARY = ["predicted_summary", "generated_summary"]
_SUMMARY = ["summary", *COLUMNS["summary"]]
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+1\d", re.IGNORECASE)


class Predicted(NamedTuple):
    place: str
    answer: str | None = None  # None where the row has no answer and no kind
    accepted: bool = False
    spans: tuple[SummarySpan, ...] = ()
    summary: str = ""


def by_id(texts: Iterable[tuple[Any, Any]]) -> list[Row]:
    """The items of SQuAD's `{id: text}` as rows."""
    return [{"id": key, "prediction": text} for key, text in texts]


def _rows(source: Source, *, answers: bool, summaries: bool) -> Iterator[tuple[str, Row]]:
    if isinstance(source, Path) and suffix_of(source) == ".json":
        try:
            whole = parse_json(read_text(source), str(source))
        except UserError:
            whole = None  # `read_rows` accepts JSON lines in a .json file, or reports the error
        is_squads = isinstance(whole, dict) and "id" not in whole
        if is_squads and all(isinstance(text, str | None) for text in whole.values()):
            source = Records(str(source), by_id(whole.items()))
    summary = [*_OWN_SUMMARY, *([] if answers else _ANY_OUTPUT), *_SUMMARY]
    # A column under any of these names must be there, or every row would be scored as empty.
    wanted = " or ".join(["answer"] * answers + ["summary"] * summaries)
    spellings = _ANSWER * answers + [*summary, "summary_spans"] * summaries
    columns = {
        "id": COLUMNS["id"],
        "its answer": _ANSWER,
        "its summary": summary,
        "answer_type": ["kind"],
        "summary_spans": [],
        "accepted": [],
        wanted: spellings,
    }
    return read_rows(source, columns, required=[wanted])


def summary_text(row: Row, name: str) -> str:
    """A summary as one text, or as a list of its sentences."""
    value = row.get(name, "")
    sentences = from_cell(value)
    if isinstance(sentences, list) and all(isinstance(one, str) for one in sentences):
        return " ".join(sentences)
    return as_text(value, "summary")


def _predicted(place: str, row: Row) -> Predicted:
    kind, answer = row.get("answer_type"), None
    if "its answer" in row:
        answer = as_text(row["its answer"], "answer")
    elif kind:
        answer = kind if kind in ("yes", "no") else ""
    is_accepted = as_truth(row.get("accepted", False), "accepted")
    spans = read_spans(row.get("summary_spans"))
    return Predicted(place, answer, is_accepted, spans, summary_text(row, "its summary"))


def read_predictions(source: Source, *, answers: bool, summaries: bool) -> dict[str, Predicted]:
    """`answers` and `summaries` say what the gold has. The file must have one of those."""
    found: dict[str, Predicted] = {}
    for place, row in _rows(source, answers=answers, summaries=summaries):
        try:
            key, predicted = read_id(row), _predicted(place, row)
        except ValueError as error:
            raise UserError(f"{place}: {error}.") from error
        if key is None:
            raise UserError(f"{place}: the field 'id' is missing or empty.")
        if _ROUNDED_ID.fullmatch(key):
            raise UserError(f"{place}: the id {key} was rounded as a number. Save ids as text.")
        if key in found:
            raise UserError(f"{place}: a second prediction for the id {key}.")
        found[key] = predicted
    if not found:
        raise UserError(f"{source}: holds no predictions.")
    return found
