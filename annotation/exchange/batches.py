"""Batches of waiting work for people who work offline."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal, get_args

from sqlalchemy import Connection, and_

from annotation.exchange.marks import text_mark, wording_mark
from annotation.exchange.writing import write_rows
from annotation.queues.definitions import QUEUES, Queue
from annotation.queues.leases import reserve
from annotation.queues.shortlist import order
from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.files import refuse_existing, suffix_of
from bnqa.formats.tables import Row
from bnqa.formats.writing import SHEETS
from bnqa.keys import draw
from bnqa.records import Document, LabelKind
from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.pages import load_documents
from bnqa.store.schema.app import OFFLINE
from bnqa.store.schema.core import flags, items, pages
from bnqa.store.written import is_written
from bnqa.workspace import Workspace

Work = Literal["verify", "answer"]

CHOICES = {"verdict": ("accept", "reject"), "kind": get_args(LabelKind)}
SENTENCE_CHARS = 1000  # a longer one takes several rows, since a row's height is limited


def export_batch(
    workspace: Workspace, path: Path, work: Work, *, size: int, days: float, force: bool = False
) -> int:
    """Write up to `size` waiting items, and keep them from everybody else for `days`."""
    refuse_existing(path, force=force)
    with workspace.store.read() as db:
        batch = _pick(db, QUEUES[work], size, workspace.settings.annotation)
        if not batch:
            raise UserError(f"No item is free to {work}. `bnqa status` shows what is waiting.")
        if work == "verify":
            write_rows(path, map(_to_verify, batch), CHOICES)
        else:
            write_rows(path, _to_answer(db, batch, suffix_of(path) in SHEETS), CHOICES)
    with workspace.store.write() as db:
        reserve(db, QUEUES[work], [item.id for item in batch], days)
    return len(batch)


def _pick(db: Connection, queue: Queue, size: int, settings: AnnotationSettings) -> list[Any]:
    """The items that the web app would serve next. A written question might go to its writer."""
    query = (
        queue.select(
            *items.c["id", "question", "question_en", "page_id", "document_id", "evidence"],
            *pages.c["title", "split"],
            flags.c.flags,
        )
        .join(pages, pages.c.id == items.c.page_id)
        .outerjoin(flags, and_(flags.c.item_id == items.c.id, flags.c.question == items.c.question))
        .where(queue.open, ~queue.held, ~is_written)
    )
    by_page = defaultdict(list)
    for item in sorted(db.execute(query, {"now": time.time()}), key=lambda one: draw(one.id)):
        by_page[item.page_id].append(item)
    leads = order(db, queue, OFFLINE, settings)
    first = (by_page[lead.target][: None if lead.stay else 1] for lead in leads)
    in_order = {item.id: item for group in chain(first, by_page.values()) for item in group}
    return list(in_order.values())[:size]


def _to_verify(item: Any) -> Row:
    """Neither the article nor the English answer, which would leak into the wording."""
    return {
        "title": item.title,
        "question_en": item.question_en,
        "question_bn": item.question,
        "verdict": None,
        "reason": None,
        "flags": ", ".join(item.flags or ()),
        "id": item.id,
        "wording_id": wording_mark(item.question),
    }


def _english_answer(item: Any) -> str | None:
    if item.split != "train" or item.evidence is None:
        return None  # held-out items are labelled blind
    return "; ".join(item.evidence.short_answers) or item.evidence.yes_no


def _to_answer(db: Connection, batch: Sequence[Any], is_sheet: bool) -> Iterator[Row]:
    by_text = defaultdict(list)
    for item in batch:
        by_text[item.document_id].append(item)
    for ids in batched(by_text):
        texts = load_documents(db, ids)
        for document_id in ids:
            document, mark = texts[document_id], text_mark(texts[document_id])
            for item in by_text[document_id]:
                shown = {
                    "title": document.title,
                    "question_en": item.question_en,
                    "english_answer": _english_answer(item),
                    "id": item.id,
                    "text_id": mark,
                }
                if is_sheet:
                    blank = dict.fromkeys(("answer", "summary", "kind", "number", "sentence"))
                    yield {"question_bn": item.question, **blank, "other_answers": None, **shown}
                else:
                    blank = dict.fromkeys(("answer_type", "answers", "summary"))
                    yield {"question": item.question, **blank, **shown, "context": document.text}
            if is_sheet:
                yield from _article(document)


def _article(document: Document) -> Iterator[Row]:
    """The article in its own order, a numbered sentence a row, between its headings."""
    lines: list[tuple[int, int, int | None]] = [
        (block.start, block.end, None) for block in document.blocks if block.kind == "heading"
    ]
    lines += [(start, end, number) for number, (start, end) in enumerate(document.sentences(), 1)]
    for start, end, number in sorted(lines, key=lambda line: line[0]):
        while start < end:
            stop = end
            if end - start > SENTENCE_CHARS:
                space = document.text.rfind(" ", start, start + SENTENCE_CHARS)
                stop = space + 1 if space > start else start + SENTENCE_CHARS
            yield {"number": number, "sentence": document.text[start:stop]}
            start = stop
