"""A label as a file writes it, before it is placed in a text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from msgspec import Struct

from bnqa.bangla.text import Span, ascii_digits
from bnqa.formats.literals import from_cell
from bnqa.formats.tables import Row, plain_name
from bnqa.records import LabelKind

Answer = tuple[str, int | None]

COLUMNS: Mapping[str, Sequence[str]] = {
    "kind": ["answer_type"],
    "answers": [],
    "answer": ["answer_text", "short_answer", "উত্তর", "answers.text"],
    "answer_start": ["answers.answer_start"],
    "other_answers": [],
    "is_impossible": [],
    "summary": ["সারাংশ"],
    "summary_spans": [],
}
SCORED_ANSWERS = "right answers that are no span"  # only `evaluate` reads them
MAX_SUMMARY_SENTENCES = 1000

_SPELLINGS: dict[LabelKind, tuple[str, ...]] = {
    "yes": ("হ্যাঁ",),
    "no": ("না",),
    "none": ("no answer", "unanswerable", "not in this article", "উত্তর নেই"),
    "summary_only": ("summary", "শুধু সারাংশ"),
    "wrong_page": ("ভুল পাতা",),
    "bad_question": ("ভুল প্রশ্ন",),
    "unsure": ("অনিশ্চিত",),
}
KINDS: dict[str, LabelKind] = {
    plain_name(spelling): kind
    for kind in get_args(LabelKind)
    for spelling in (kind, *_SPELLINGS.get(kind, ()))
}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NUMBERS = re.compile(r"\s*\d+(?:\s*[-–]\s*\d+)?(?:[\s,;]+\d+(?:\s*[-–]\s*\d+)?)*[\s,;]*")


class RawLabel(Struct, frozen=True):
    """A summary comes as offsets, as text, as both, or as a sheet's sentence numbers."""

    kind: LabelKind
    answers: tuple[Answer, ...] = ()
    spans: tuple[Span, ...] = ()
    sentences: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()


def as_text(value: Any, name: str) -> str:
    """A field that holds text. A spreadsheet or a script may have made it a number."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"{name} should be text, not {value!r:.40}")
    return str(value)


def as_truth(value: Any, name: str) -> bool:
    truth = _TRUTHS.get(str(value).strip().lower())
    if truth is None:
        raise ValueError(f"{name} should be true or false, not {value!r:.40}")
    return truth


def as_offset(value: Any, name: str) -> int:
    if type(value) is int and abs(value) < 10**12:
        return value
    # pandas writes a column with gaps as 12.0, and Excel may group thousands.
    digits = re.fullmatch(r"(-?\d{1,3}(?:,\d{3})+|-?\d{1,12})(?:\.0{1,2})?", str(value).strip())
    if digits is None:
        raise ValueError(f"{name} should be a whole number, not {value!r:.40}")
    return int(digits[1].replace(",", ""))


def _answer(text: Any, start: Any = None) -> Answer:
    at = None if start is None or start == "" else as_offset(start, "answer_start")
    return as_text("" if text is None else text, "an answer"), at


def _answers(value: Any) -> list[Answer]:
    """SQuAD's list of objects, Hugging Face's object of lists, or plain text, one a line."""
    if isinstance(value, str) and isinstance(value := from_cell(value), str):
        if re.match(r"\s*\[?\{['\"]", value):
            raise ValueError(f"the answers {value!r:.40} are cut short or malformed")
        return [_answer(line) for line in value.splitlines()]
    if isinstance(value, dict):
        texts, starts = value["text"], value.get("answer_start")
        if not isinstance(texts, list):
            return [_answer(texts, starts)]
        if starts and (not isinstance(starts, list) or len(starts) != len(texts)):
            raise ValueError("answers needs one answer_start for each text")
        return [_answer(*pair) for pair in zip(texts, starts or [None] * len(texts), strict=True)]
    if not isinstance(value, list):
        return [_answer(value)]
    return [
        _answer(one["text"], one.get("answer_start", one.get("start")))
        if isinstance(one, dict)
        else _answer(one)
        for one in value
    ]


def given_answers(row: Row) -> list[Answer]:
    """The answers as written, the best first."""
    answers = _answers(row.get("answers") or [])
    answer = row.get("answer")
    if isinstance(answer, str) and not answer.startswith("[["):  # which marks a place
        answer = from_cell(answer)
    if isinstance(answer, list) and (starts := row.get("answer_start")):
        if isinstance(starts, str):  # as `[56 60]`
            starts = re.findall(r"-?\b[\d.]+", starts)
        answers += _answers(
            {"text": answer, "answer_start": starts} if isinstance(starts, list) else answer
        )
    elif isinstance(answer, list | dict):
        answers += _answers(answer)
    elif "answer" in row or "answer_start" in row:
        answers.append(_answer(row.get("answer"), row.get("answer_start")))
    if others := row.get("other_answers"):
        answers += _answers(others)
    return [(text, start) for text, start in answers if text.strip()]


def _span(value: Any) -> Span:
    if isinstance(value, dict) and value.get("document"):
        raise ValueError("a summary span is in another document, and this row has only one")
    return as_span(value)


def as_span(value: Any) -> Span:
    pair = [value["start"], value["end"]] if isinstance(value, dict) else value
    if not isinstance(pair, list) or len(pair) != 2:
        raise ValueError(f"a summary span should be [start, end], not {value!r:.40}")
    return as_offset(pair[0], "a summary's start"), as_offset(pair[1], "a summary's end")


def _numbers(text: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\s*[-–]\s*(\d+))?", ascii_digits(text)):
        if not 0 <= int(last or first) - int(first) < MAX_SUMMARY_SENTENCES - len(numbers):
            raise ValueError(f"the summary's sentence numbers {text!r:.40} make no sense")
        numbers += range(int(first), int(last or first) + 1)
    return tuple(numbers)


def _summary(row: Row) -> tuple[tuple[Span, ...], tuple[str, ...], tuple[int, ...]]:
    if "summary" not in row and "summary_spans" not in row:
        return (), (), ()
    summary, spans = from_cell(row.get("summary") or []), from_cell(row.get("summary_spans") or [])
    if not isinstance(spans, list):
        raise ValueError(f"summary_spans should be a list, not {spans!r:.40}")
    if not isinstance(summary, list):
        text = as_text(summary, "summary")
        if not spans and len(text) < 10_000 and _NUMBERS.fullmatch(text):
            return (), (), _numbers(text)
        summary = text.splitlines()
    if not all(isinstance(piece, str) for piece in summary):
        summary, spans = [], summary
    return tuple(map(_span, spans)), tuple(piece for piece in summary if piece.strip()), ()


def read_raw_label(row: Row) -> RawLabel | None:
    """The row's label, or None if it gives none. Raises ValueError, naming the fault."""
    try:
        answers, summary = given_answers(row), _summary(row)
    except KeyError as error:
        raise ValueError(f"an answer or a span lacks the field {error}") from error
    kind = None
    if row.get("kind"):
        kind = KINDS.get(plain_name(as_text(row["kind"], "kind")))
        if kind is None:
            kinds = ", ".join(get_args(LabelKind))
            raise ValueError(f"the kind {row['kind']!r:.40} is not one of {kinds}")
    elif row.get("is_impossible") and as_truth(row["is_impossible"], "is_impossible"):
        kind, answers = "none", []
    # People type yes or no as the answer, too.
    if len(answers) == 1 and answers[0][1] in (None, -1) and len(answers[0][0]) < 20:
        typed = KINDS.get(plain_name(answers[0][0]))
        if typed in ("yes", "no") and kind in (None, typed):
            kind, answers = typed, []
    if kind is None and not answers and not any(summary) and row.get("answers") is None:
        return None
    kind = kind or ("span" if answers else "summary_only" if any(summary) else "none")
    if bool(answers) != (kind == "span"):
        raise ValueError(f"the kind is {kind}, but there is {'an' if answers else 'no'} answer")
    if kind == "summary_only" and not any(summary):
        raise ValueError("the kind is summary_only, but there is no summary")
    if any(summary) and kind not in ("span", "yes", "no", "summary_only"):
        raise ValueError(f"the kind is {kind}, but there is a summary")
    return RawLabel(kind, tuple(answers), *summary)
