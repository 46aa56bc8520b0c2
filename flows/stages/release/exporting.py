"""Export a workspace's labels, unlabelled questions and verified questions, or a release's rows."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Select, func, select

from annotation.exchange.predictions.exported import inputs_mark, record_exported
from annotation.exchange.writing import write_rows
from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.files import suffix_of
from bnqa.formats.tables import Row
from bnqa.keys import Split
from bnqa.records import OWN_ORIGINS, Document
from bnqa.store.examples import in_pool, is_askable, is_audited_as, is_verified, select_items
from bnqa.store.journal import read_complete
from bnqa.store.pages import load_documents
from bnqa.store.schema.core import gold, items, labels, pages
from bnqa.workspace import Workspace
from flows.stages.leaks import log_left_out, read_leak_check
from tasks.related.held_out import Source
from tasks.release.candidates import NOT_BLIND
from tasks.release.leaks import LeakCheck

log = logging.getLogger("bnqa")


def _non_empty(rows: Iterable[Row], message: str) -> Iterator[Row]:
    """Raise `message` if there are no rows, so that no empty file is written."""
    row = None
    for row in rows:
        yield row
    if row is None:
        raise UserError(message)


def export_labels(workspace: Workspace, path: Path, *, split: Split | None = None) -> int:
    """Each item's settled label, on the text that it was made on, unless it would leak."""
    with read_complete(workspace.store) as db:
        rows = _labels(db, read_leak_check(db, workspace), split)
        count = write_rows(path, _non_empty(rows, "There is no settled label to export."))
        open_ones = select(func.count()).where(gold.c.task == "single", gold.c.state != "settled")
        if unsettled := db.scalar(open_ones):
            log.info("%d more items have labels that await a review or a second look.", unsettled)
    return count


def _leak(check: LeakCheck, row: Any, document: Document) -> str | None:
    if row.split != "train" and row.suggestion_shown:
        return NOT_BLIND
    source = Source(document.title, document.url, document.text, row.origin in OWN_ORIGINS)
    leak = check.document(row.split, source)
    return check.question(row.split, row.question) or (leak and f"article {leak}")


def _with_texts(
    db: Connection, check: LeakCheck, query: Select[Any]
) -> Iterator[tuple[Any, Document]]:
    """The rows that pass the leak check, an article at a time."""
    left_out = Counter[str]()
    query = query.order_by(None).order_by(items.c.document_id, items.c.id)
    for batch in batched(db.execute(query)):
        texts = load_documents(db, (row.document_id for row in batch))
        for row in batch:
            if reason := _leak(check, row, texts[row.document_id]):
                left_out[reason] += 1
            else:
                yield row, texts[row.document_id]
    log_left_out("the export", left_out)


def _labels(db: Connection, check: LeakCheck, split: Split | None) -> Iterator[Row]:
    query = select_items(
        "single",
        *items.c["id", "origin", "question", "question_en", "question_source", "verified_by"],
        items.c.document_id,
        pages.c.split,
        *labels.c["label", "made_by", "author", "suggestion_shown"],
    ).where(is_askable, gold.c.state == "settled", *([pages.c.split == split] if split else []))
    for row, document in _with_texts(db, check, query):
        label = row.label
        yield {
            "id": row.id,
            "title": document.title,
            "question": row.question,
            "question_en": row.question_en,
            "answer_type": label.kind,
            "answers": {
                "text": [document.text[start:end] for start, end in label.answers],
                "answer_start": [start for start, _ in label.answers],
            },
            "summary": " ".join(document.text[start:end] for _, start, end in label.summary),
            "summary_spans": [{"start": start, "end": end} for _, start, end in label.summary],
            "label_source": row.made_by,
            "author": row.author,
            "question_source": row.question_source,
            "verified_by": row.verified_by,
            "origin": row.origin,
            "split": row.split,
            "url": document.url,
            "revision_id": document.revision_id,
            "context": document.text,
        }


def export_unlabelled(workspace: Workspace, path: Path) -> int:
    """The training questions that have neither a label nor a certificate, for any model."""
    columns = items.c["id", "origin", "question", "question_en", "document_id"]
    query = select_items("single", *columns, pages.c.split).where(
        in_pool("single", workspace.settings),
        ~is_audited_as("qa", "certified"),
        items.c.question_source != "generated",
    )
    blank = {"answer_type": None} if suffix_of(path) == ".json" else {}
    marks = {}

    def rows(db: Connection) -> Iterator[Row]:
        for row, document in _with_texts(db, read_leak_check(db, workspace), query):
            marks[row.id] = inputs_mark(row.question, row.document_id)
            asked = {"question": row.question, "question_en": row.question_en}
            yield {
                "id": row.id,
                "title": document.title,
                **asked,
                **blank,
                "context": document.text,
            }

    with read_complete(workspace.store) as db:
        message = "No training question waits for a label. `bnqa status` shows what is waiting."
        count = write_rows(path, _non_empty(rows(db), message))
    with workspace.store.write(keep_tally=True) as db:
        record_exported(db, marks)
    return count


def export_translations(workspace: Workspace, path: Path, *, split: Split | None = None) -> int:
    """The verified Bangla questions alone, beside their English."""
    query = select_items(
        "single",
        items.c.id,
        items.c.question_en,
        items.c.question.label("question_bn"),
        pages.c.title,
        items.c.verified_by,
        pages.c.split,
    ).where(is_verified, items.c.question_source == "translated")
    with read_complete(workspace.store) as db:
        found = db.execute(query.where(*([pages.c.split == split] if split else [])))
        rows = [row._asdict() for row in found]
        if split == "train":
            check = read_leak_check(db, workspace)
            reasons = [check.question(split, row["question_bn"]) for row in rows]
            log_left_out("the export", Counter(filter(None, reasons)))
            rows = [row for row, reason in zip(rows, reasons, strict=True) if not reason]
    return write_rows(path, _non_empty(rows, "There is no verified translation to export."))


def export_release(folder: Path, path: Path, *, config: str, split: str | None = None) -> int:
    from tasks.release.read import read_rows, splits_of  # pyarrow is slow to import

    # Each row names its split, so that training and imports keep held-out rows held out.
    splits = [split] if split else splits_of(folder, config) or ["train"]
    parts = {name: read_rows(folder, config, name) for name in splits}
    return write_rows(path, (row | {"split": name} for name in parts for row in parts[name]))


def export_retrieval(release: Path, folder: Path, *, split: str | None, force: bool) -> int:
    from tasks.release.retrieval import write_retrieval

    counts = write_retrieval(release, folder, split=split, force=force)
    log.info("The corpus has %s passages.", f"{counts['passages']:,}")
    if left := counts["without a span"]:
        log.info("%s questions are not queries, as their answer is yes, no or none.", f"{left:,}")
    return counts["queries"]
