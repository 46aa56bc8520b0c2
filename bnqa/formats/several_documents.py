"""Rows with several documents, as a release's `md-qbsum` has them."""

from collections.abc import Sequence
from typing import Any

from bnqa.bangla.text import remap
from bnqa.formats.literals import from_cell
from bnqa.formats.placing import place_across
from bnqa.formats.raw_labels import as_offset, as_span, as_text, read_raw_label
from bnqa.formats.tables import Row
from bnqa.records import Document, Label, SummarySpan


def has_several_documents(row: Row) -> bool:
    """A row with an answer or a context has `documents` in some other sense."""
    if "documents" not in row or "context" in row:
        return False
    return "summary_spans" in row or row.keys().isdisjoint(("answer", "answers"))


def titled_texts(row: Row) -> list[tuple[str, str]]:
    """The title and text of each document as the row has them, its own article first."""
    if not has_several_documents(row):
        return [(as_text(row.get("title", ""), "title"), as_text(row["context"], "context"))]
    documents = from_cell(row["documents"])
    if not isinstance(documents, list) or not documents:
        raise ValueError(f"documents should be a list of texts, not {documents!r:.40}")
    objects = (one if isinstance(one, dict) else {"text": one} for one in documents)
    return [
        (as_text(one.get("title") or "", "title"), as_text(one["text"], "a document's text"))
        for one in objects
    ]


def raw_texts(row: Row, documents: Sequence[Document]) -> list[str]:
    """The texts that the row's offsets point into. Those that are as frozen take no more memory."""
    pairs = zip(titled_texts(row), documents, strict=True)
    return [one.text if raw == one.text else raw for (_, raw), one in pairs]


def read_spans(value: Any) -> tuple[SummarySpan, ...]:
    """A `summary_spans` field. A span that names no document is in the first."""
    spans = from_cell(value or [])
    if not isinstance(spans, list):
        raise ValueError(f"summary_spans should be a list, not {spans!r:.40}")
    try:
        return tuple(SummarySpan(_document_of(one), *as_span(one)) for one in spans)
    except KeyError as error:
        raise ValueError(f"a summary span lacks the field {error}") from error


def _document_of(span: Any) -> int:
    return as_offset(span.get("document") or 0, "a span's document") if type(span) is dict else 0


def in_documents(
    spans: Sequence[SummarySpan], raws: Sequence[str], documents: Sequence[Document]
) -> tuple[SummarySpan, ...]:
    """Spans of the texts as a file has them, as spans of the frozen documents."""
    placed = []
    for at, start, end in spans:
        if not 0 <= at < len(raws):
            raise ValueError(f"a summary span is in document {at}, of {len(raws)} counted from 0")
        if not 0 <= start < end <= len(raws[at]):
            raise ValueError(f"the summary span {start}-{end} holds no text of document {at}")
        if raws[at] != documents[at].text:
            start, end = remap(raws[at], start), remap(raws[at], end)
        placed.append(SummarySpan(at, start, end))
    return tuple(placed)


def read_label(row: Row, raws: Sequence[str], documents: Sequence[Document]) -> Label | None:
    """The summary, by its offsets or else by its text. `unsure` if it cannot be placed."""
    if spans := read_spans(row.get("summary_spans")):
        return Label("summary_only", summary=in_documents(spans, raws, documents))
    if (raw_label := read_raw_label(row)) is None:
        return None
    placed = place_across(raw_label, documents)
    return placed.label if placed.label and not placed.faults else Label("unsure")
