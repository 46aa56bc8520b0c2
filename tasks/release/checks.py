"""The faults that one row can have on its own."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, ValidationError, convert

from bnqa.bangla.articles import is_article_nfc
from bnqa.bangla.text import is_nfc
from tasks.release.candidates import GENERATED
from tasks.release.layout import HUMAN
from tasks.release.rows import Row, documents_of, marked_spans_of

Found = Iterator[tuple[str, str]]  # the check, and what is wrong

_Filled = Annotated[str, Meta(pattern=r"\S")]


class _Answers(Struct):
    text: list[str]
    answer_start: list[int]


class _Document(Struct):
    title: str
    text: str


class _Form(Struct):
    """Columns and their allowed values. Those with a default may be absent."""

    id: _Filled
    question: _Filled
    question_source: Literal["translated", "native", "generated"]
    question_verified: bool
    label_source: Literal["human", "pseudo", "model", "simulated"]
    origin: str
    suggestion: Literal["shown", "confirmed"] | None = None
    title: str = ""
    context: str = ""
    answers: _Answers | UnsetType = UNSET
    answer_type: Literal["span", "yes", "no", "none"] = "none"
    documents: Annotated[list[_Document], Meta(min_length=2)] = []
    summary: str = ""
    summary_spans: list[dict[str, int]] = []


def check_form(row: Row) -> Found:
    """The other checks take a row that passes this one."""
    try:
        convert(row, _Form)
    except ValidationError as error:
        yield "schema", str(error)


def check_offsets(row: Row) -> Found:
    if "answers" in row:
        texts, starts = row["answers"]["text"], row["answers"]["answer_start"]
        if len(texts) != len(starts) or bool(texts) != (row["answer_type"] == "span"):
            yield "offset", f"the answers do not fit the answer_type {row['answer_type']}"
        for text, start in zip(texts, starts, strict=False):
            if start < 0 or not text.strip() or not row["context"].startswith(text, start):
                yield "offset", f"the context does not read {text[:60]!r} at {start}"
        return
    texts, spans = [document["text"] for document in documents_of(row)], marked_spans_of(row)
    for at, start, end in spans:
        if not (0 <= at < len(texts) and 0 <= start < end <= len(texts[at])):
            yield "offset", f"the span {start}-{end} lies outside document {at}"
            return
    if not spans or row["summary"] != " ".join(texts[at][start:end] for at, start, end in spans):
        yield "offset", "the summary is not the text of its spans"


def check_normal_form(row: Row, passed: set[int]) -> Found:
    """`passed` remembers articles, which recur and take most of the time."""
    for column in ("question", "question_en"):
        if not is_nfc(row[column] or ""):
            yield "nfc", f"{column} is not in NFC"
    for document in documents_of(row):
        mark = hash((document["title"], document["text"]))
        if mark in passed:
            continue
        if is_nfc(document["title"]) and is_article_nfc(document["text"]):
            passed.add(mark)
        else:
            yield "nfc", f"the document {document['title']!r} is not in NFC"


def check_provenance(row: Row, config: str, split: str, *, simulated: bool) -> Found:
    source = row["label_source"]
    if source == "simulated" and not simulated:
        yield "provenance", "a simulated label in a release that is not marked simulated"
    if source != "human" and config.endswith(HUMAN):
        yield "provenance", f"a {source} label among people's"
    generated = "generated" in (row["origin"], row["question_source"])
    if generated != (config == GENERATED):
        kind = "generated" if generated else row["question_source"]
        yield "provenance", f"a {kind} question does not belong in {config}"
    if source == "pseudo" and None in (row["confidence"], row["round"]):
        yield "provenance", "a pseudo-label without its confidence and round"
    if "predictor" in row and (source == "pseudo") != bool(row["predictor"]):
        yield "provenance", "a pseudo-label must name its predictor, and no other label has one"
    if split != "train" and row.get("suggestion"):
        yield "held-out label", f"a label made with a suggestion in the {split} split"
    if split != "train" and (source in ("pseudo", "model") or config == GENERATED):
        yield "held-out label", f"a model's work in the {split} split"
