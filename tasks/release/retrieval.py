"""A release's `qa` rows as a retrieval set, in the layout of BEIR (Thakur and others, 2021)."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from msgspec.json import encode
from xxhash import xxh3_64_intdigest

from bnqa.bangla.text import Span
from bnqa.errors import UserError
from bnqa.files import replacing, writing
from bnqa.records import Document, Example, line_blocks
from tasks.label.retrieval.passages import passages
from tasks.release.layout import SPLITS
from tasks.release.read import read_rows, splits_of
from tasks.release.rows import Row

CORPUS, QUERIES = "corpus.jsonl", "queries.jsonl"
_QRELS: dict[str, str] = {split: f"qrels/{split}.tsv" for split in SPLITS}
_METADATA = ("question_en", "question_source", "label_source")


def write_retrieval(
    release: Path, folder: Path, *, split: str | None = None, force: bool = False
) -> Counter[str]:
    """Counts the `passages`, the `queries`, and the rows `without a span`, which give no query.

    `split` chooses the queries. The corpus is whole, but for train it has no held-out article.
    """
    read_rows(release, "qa", split)  # refuses a wrong folder or split
    _check_folder(folder, release, force=force)
    with ExitStack() as stack:  # no file appears until all are whole
        files = _Files(*(stack.enter_context(writing(folder / one)) for one in (CORPUS, QUERIES)))
        for name in ["train"] if split == "train" else splits_of(release, "qa"):
            for _, group in groupby(read_rows(release, "qa", name), itemgetter("title", "context")):
                rows = list(group)
                ids = files.add_article(name, rows)
                for row in rows if split in (None, name) else ():
                    files.add_query(name, row, ids)
        if not files.qrels:
            raise UserError(f"{release}: none of these rows has an answer span to retrieve.")
        for name, qrels in files.qrels.items():
            _write_qrels(stack.enter_context(replacing(folder / _QRELS[name])), qrels)
    for name in _QRELS.keys() - files.qrels.keys():  # an earlier export's, whose queries are gone
        (folder / _QRELS[name]).unlink(missing_ok=True)
    return files.counts


class _Files:
    def __init__(self, corpus: BinaryIO, queries: BinaryIO) -> None:
        self._corpus, self._queries = corpus, queries
        self._written: set[int] = set()
        self.qrels: defaultdict[str, list[tuple[str, str, int]]] = defaultdict(list)
        self.counts = Counter[str]()

    def add_article(self, split: str, rows: Sequence[Row]) -> dict[Span, str]:
        """Each passage's id: a hash of its title and text, so it is the same in every release."""
        title, text, ids = rows[0]["title"], rows[0]["context"], {}
        metadata = {"url": rows[0]["url"], "split": split}
        for start, end in passages_of(text, (span for row in rows for span in _answers(row))):
            passage = {"title": title, "text": text[start:end]}
            key = xxh3_64_intdigest(encode(passage))
            ids[start, end] = name = f"{key:016x}"
            if key not in self._written:
                self._written.add(key)
                self._corpus.write(encode({"_id": name, **passage, "metadata": metadata}) + b"\n")
                self.counts["passages"] += 1
        return ids

    def add_query(self, split: str, row: Row, ids: Mapping[Span, str]) -> None:
        answers = _answers(row)
        self.counts["queries" if answers else "without a span"] += 1
        if answers:
            holding = (ids[one] for start, _ in answers for one in ids if one[0] <= start < one[1])
            self.qrels[split] += [(row["id"], passage, 1) for passage in dict.fromkeys(holding)]
            metadata = {"answers": row["answers"]["text"]} | {one: row[one] for one in _METADATA}
            query = {"_id": row["id"], "text": row["question"], "metadata": metadata}
            self._queries.write(encode(query) + b"\n")


def _check_folder(folder: Path, release: Path, *, force: bool) -> None:
    if folder.resolve().is_relative_to(release.resolve()):
        raise UserError(f"{folder} is in the release, which must not change. Name another folder.")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. A retrieval set is a folder.")
    taken = [name for name in (CORPUS, QUERIES, *_QRELS.values()) if (folder / name).exists()]
    if taken and not force:
        raise UserError(
            f"{folder / taken[0]} exists already. Name a new folder, or pass --force to replace it."
        )


def passages_of(text: str, answers: Iterable[Span]) -> list[Span]:
    """The labeller's passages. Those that share an answer are joined, so one holds all of it."""
    document = Document(title="", text=text, blocks=line_blocks(text))
    example = Example(id="", question="", documents=(document,), page="")
    spans: list[Span] = []
    for start, end in sorted([*(one[1:] for one in passages(example)), *answers]):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(spans[-1][1], end)
        else:
            spans.append((start, end))
    return spans


def _answers(row: Row) -> list[Span]:
    pairs = zip(row["answers"]["answer_start"], row["answers"]["text"], strict=True)
    return [(start, start + len(text)) for start, text in pairs]


def _write_qrels(path: Path, qrels: Iterable[tuple[str, str, int]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream, delimiter="\t", lineterminator="\n")
        table.writerows([("query-id", "corpus-id", "score"), *qrels])
