"""SQuAD-style files: SQuAD JSON, or a table with a question, a context and answers a row."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import msgspec

from bnqa.bangla.text import normalize, one_line
from bnqa.errors import UserError
from bnqa.files import suffix_of, writing
from bnqa.formats import raw_labels as raw_labels
from bnqa.formats.chosen_columns import ChosenColumns
from bnqa.formats.layouts.adapters import adapted, one_row_a_question
from bnqa.formats.layouts.nested import flatten, read_json
from bnqa.formats.placing import place as place_raw_label
from bnqa.formats.raw_labels import as_text, read_raw_label
from bnqa.formats.several_documents import has_several_documents, read_label, titled_texts
from bnqa.formats.sources import Records, Source
from bnqa.formats.tables import OF_OBJECTS, OTHERS, Row, name_fields, read_objects, read_table
from bnqa.formats.unread_answers import names_an_answer, unread_answer
from bnqa.keys import digest
from bnqa.records import Document, Example, Label, line_blocks

COLUMNS: Mapping[str, Sequence[str]] = {
    "id": ["example_id", "item_id", "question_id", "qid"],
    "title": ["bn_title", "title_bn", "শিরোনাম"],
    "context": ["অনুচ্ছেদ"],
    "documents": [],
    "question": ["প্রশ্ন", "question_text"],
    **raw_labels.COLUMNS,
}
ID_MARK = "id:"  # in sheets, where Excel would round a bare id to 15 digits
_SHARED = ("title", "context")


def read_rows(
    path: Source,
    columns: Mapping[str, Sequence[str]] = COLUMNS,
    required: Sequence[str] = (),
    chosen: ChosenColumns | None = None,
) -> Iterator[tuple[str, Row]]:
    """Flat rows with named columns, each with its place for error messages."""
    if isinstance(path, Records):
        return name_fields(flatten(path.placed()), columns, required, chosen)
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file, such as a release's qa/test.parquet.")
    if (suffix := suffix_of(path)) in (".json", *OF_OBJECTS):
        records = read_json(path) if suffix == ".json" else read_objects(path)
        return name_fields(flatten(records), columns, required, chosen)
    return read_table(path, columns, required=required, chosen=chosen)


def read_annotations(
    path: Source, columns: Mapping[str, Sequence[str]], chosen: ChosenColumns | None = None
) -> Iterator[tuple[str, Row]]:
    """The rows of a set in any known layout. A question may have one for each annotator."""
    columns = {"author": ["annotator"], OTHERS: [], **columns}
    return adapted(path, read_rows(path, columns, chosen=chosen))


def read_set(path: Source, chosen: ChosenColumns | None = None) -> Iterator[tuple[str, Row]]:
    """One row a question, from a set in any known layout."""
    return one_row_a_question(read_annotations(path, COLUMNS, chosen))


def read_labelled(path: Source, chosen: ChosenColumns | None = None) -> Iterator[tuple[str, Row]]:
    """As `read_set`, but a row whose answer is in an unknown column is refused."""
    for place, row in read_set(path, chosen):
        if OTHERS in row and row.keys().isdisjoint(raw_labels.COLUMNS):
            for name, value in row[OTHERS].items():
                if names_an_answer(name) and value != []:
                    raise UserError(f"{place}: {unread_answer(name)}.")
        yield place, row


def read_id(row: Row) -> str | None:
    return as_text(row["id"], "id").strip().removeprefix(ID_MARK) if "id" in row else None


@lru_cache(maxsize=4096)
def freeze(title: str, raw: str) -> Document:
    """A file's own context as a document."""
    text = normalize(raw)
    return Document(title=title, text=text, blocks=line_blocks(text))


def page_of(document: Document) -> str:
    """The title of the page that a file's own context belongs to. SQuAD writes spaces as `_`."""
    return document.title.replace("_", " ") or digest(document.text)


def to_example(place: str, row: Row) -> Example:
    """A row as an example. An answer that cannot be placed gives the label `unsure`."""
    try:
        titles, raws = zip(*titled_texts(row), strict=True)
        documents = tuple(map(freeze, map(one_line, titles), raws))
        question = one_line(as_text(row["question"], "question"))
        if has_several_documents(row):
            label = read_label(row, raws, documents)
        elif raw_label := read_raw_label(row):
            label = place_raw_label(raw_label, documents[0], raws[0]).label or Label("unsure")
        else:
            label = None
        given_id = read_id(row)
    except KeyError as error:
        raise UserError(f"{place}: the field {error} is missing or empty.") from error
    except ValueError as error:
        raise UserError(f"{place}: {error}.") from error
    return Example(
        id=given_id or digest(question, *(one.text for one in documents)),
        question=question,
        documents=documents,
        page=page_of(documents[0]),
        label=label,
    )


def read_examples(*paths: Path) -> list[Example]:
    return [to_example(place, row) for path in paths for place, row in read_set(path)]


def write_squad(path: Path, rows: Iterable[Row]) -> int:
    """Write rows with a release's `qa` columns as SQuAD 2 JSON, and count them.

    Neighbours with one context share it. A question keeps its other columns.
    """
    count = 0
    with writing(path) as stream:
        stream.write(b'{"version":"v2.0","data":[')
        for (title, context), group in groupby(rows, lambda row: [row[name] for name in _SHARED]):
            questions = [_question(row) for row in group]
            article = {"title": title, "paragraphs": [{"context": context, "qas": questions}]}
            stream.write(b"," * bool(count) + b"\n" + msgspec.json.encode(article))
            count += len(questions)
        stream.write(b"\n]}\n")
    return count


def _question(row: Row) -> Row:
    question = {name: value for name, value in row.items() if name not in _SHARED}
    if row.get("answers") is None:
        return question
    answers = [
        {"text": text, "answer_start": start} for text, start in raw_labels.given_answers(row)
    ]
    return question | {"answers": answers, "is_impossible": row["answer_type"] == "none"}
