"""SQuAD-style files: SQuAD JSON, or JSON lines with a question, a context and answers each."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from bnqa.errors import UserError
from bnqa.files import parse_json, read_jsonl, read_text, suffix_of
from bnqa.keys import digest
from bnqa.records import Document, Example, Label, SummarySpan, line_blocks
from bnqa.text import Span, normalize, one_line, remap, trim

Row = dict[str, Any]


def read_rows(path: Path) -> Iterator[tuple[str, Row]]:
    """One flat row a question, with its place for error messages."""
    if suffix_of(path) != ".json":
        yield from read_jsonl(path)
        return
    squad = parse_json(read_text(path), str(path))
    try:
        for article in squad["data"]:
            for paragraph in article["paragraphs"]:
                for question in paragraph["qas"]:
                    row = {"title": article.get("title"), "context": paragraph["context"]}
                    yield f"{path}, question {question.get('id')}", row | question
    except (KeyError, TypeError, AttributeError) as error:
        raise UserError(
            f"{path}: not SQuAD JSON, which nests data, paragraphs and qas ({error!r})."
        ) from error


def locate(raw: str, text: str, answer: str, start: int | None) -> Span | None:
    """An answer's span in `text`, which is `raw` normalised; None where its place is not certain.

    A wrong offset is repaired only if the answer occurs once.
    """
    wanted = normalize(answer)
    if not wanted.strip():
        return None
    if start is not None and start >= 0:
        for at in (remap(raw, start), start):
            if text.startswith(wanted, at):
                return trim(text, at, at + len(wanted))
    found = [match.span() for match in re.finditer(re.escape(wanted.strip()), text)]
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=4096)
def _document(title: str, raw: str) -> Document:
    text = normalize(raw)
    return Document(title=title, text=text, blocks=line_blocks(text))


def given_answers(row: Row) -> list[tuple[str, int | None]]:
    """Answers as written: SQuAD's list of objects, or Hugging Face's object of lists."""
    answers = row["answers"]
    if isinstance(answers, dict):
        starts = answers.get("answer_start") or [None] * len(answers["text"])
        pairs = list(zip(answers["text"], starts, strict=True))
    else:
        pairs = [(answer["text"], answer.get("answer_start")) for answer in answers]
    return [(text, None if at is None else int(at)) for text, at in pairs if text.strip()]


def _label(row: Row, text: str) -> Label | None:
    if row.get("answers") is None:
        return None
    raw = row["context"]
    summary = tuple(
        SummarySpan(0, remap(raw, span["start"]), remap(raw, span["end"]))
        for span in row.get("summary_spans") or ()
    )
    if row.get("answer_type") in ("yes", "no"):
        return Label(row["answer_type"], summary=summary)
    given = [] if row.get("is_impossible") else given_answers(row)
    if not given:
        return Label("summary_only" if summary else "none", summary=summary)
    spans = [span for answer, start in given if (span := locate(raw, text, answer, start))]
    if not spans:
        return Label("unsure")
    return Label("span", tuple(dict.fromkeys(spans)), summary)


def to_example(place: str, row: Row) -> Example:
    """A row as an example. An answer that cannot be placed gives the label `unsure`."""
    try:
        document = _document(one_line(row.get("title") or ""), row["context"])
        question = one_line(row["question"])
        label = _label(row, document.text)
    except KeyError as error:
        raise UserError(f"{place}: the field {error} is missing.") from error
    except (TypeError, ValueError, AttributeError) as error:
        raise UserError(f"{place}: a field has the wrong form ({error}).") from error
    if not question:
        raise UserError(f"{place}: the question is empty.")
    return Example(
        id=digest(question, document.text) if row.get("id") is None else str(row["id"]),
        question=question,
        documents=(document,),
        page=document.title or digest(document.text),
        label=label,
    )


def read_examples(*paths: Path) -> list[Example]:
    return [to_example(place, row) for path in paths for place, row in read_rows(path)]
