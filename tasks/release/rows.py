"""A label and its documents as a row of a release, and the same parts read back from a row."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from bnqa.bangla.text import normalize
from bnqa.records import Label
from tasks.release.candidates import Candidate, Text

Row = dict[str, Any]

CONTEXT_UTF8 = "context as UTF-8"  # not a column: only the writer reads it

_normal = lru_cache(maxsize=16)(normalize)  # an item's rows come together


def make_row(dataset: str, candidate: Candidate, label: Label, texts: Sequence[Text]) -> Row:
    row: Row = {
        "id": candidate.id,
        "question": _normal(candidate.question),
        "question_en": candidate.question_en and _normal(candidate.question_en),
        "question_source": candidate.question_source,
        "question_verified": candidate.verified_by == "human",
        "label_source": candidate.source,
        "origin": candidate.origin,
        "confidence": candidate.confidence,
        "round": candidate.round,
        "predictor": candidate.predictor,
        "suggestion": candidate.suggestion,
    }
    if dataset == "md-qbsum":
        row["documents"] = [
            _source(text) | {"license": text.license, "text": text.text} for text in texts
        ]
        row["summary_spans"] = [span._asdict() for span in label.summary]
    else:
        row |= _source(texts[0])
        row["context"], row[CONTEXT_UTF8] = texts[0].text, texts[0].utf8
    if dataset == "sd-qbsum":
        row["summary_spans"] = [{"start": start, "end": end} for _, start, end in label.summary]
    if "summary_spans" in row:
        row["summary"] = " ".join([texts[at].text[start:end] for at, start, end in label.summary])
    else:
        row["answer_type"] = label.kind
        row["answers"] = {
            "text": [texts[0].text[start:end] for start, end in label.answers],
            "answer_start": [start for start, _ in label.answers],
        }
    return row


def _source(text: Text) -> Row:
    return {"title": _normal(text.title), "url": text.url, "revision_id": text.revision_id}


def documents_of(row: Row) -> list[Row]:
    """A row's documents, its own article first, each with a title, a url and a text."""
    if "documents" in row:
        return row["documents"]
    return [{"title": row["title"], "url": row["url"], "text": row["context"]}]


def marked_spans_of(row: Row) -> list[tuple[int, int, int]]:
    """The (document, start, end) of each part of a row's summary, or of its best answer."""
    if "answers" in row:
        texts, starts = row["answers"]["text"], row["answers"]["answer_start"]
        return [(0, starts[0], starts[0] + len(texts[0]))] if texts else []
    return [(span.get("document", 0), span["start"], span["end"]) for span in row["summary_spans"]]
