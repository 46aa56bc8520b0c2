"""Apply each layout's adapter to rows whose columns have been named."""

import logging
from collections.abc import Iterable, Iterator

from bnqa.errors import UserError
from bnqa.formats.layouts import banglarqa, label_studio, tydi
from bnqa.formats.layouts.annotators import majority
from bnqa.formats.raw_labels import COLUMNS, KINDS, SCORED_ANSWERS, given_answers
from bnqa.formats.sources import Source
from bnqa.formats.tables import OTHERS, Row, plain_name

CROSS_LINGUAL = "has an English context"
_XOR_OTHER_LANGUAGES = ("ar", "fi", "ja", "ko", "ru", "te")
_DENIALS = ("0", "0.0", "false")

log = logging.getLogger("bnqa")


def _xorqa(row: Row, others: Row) -> None:
    """A Bangla question on an English passage. XorQA-In also has the answers in Bangla."""
    if "translated_answers" in others:
        translated = given_answers({"answers": others.pop("translated_answers")})
        row[SCORED_ANSWERS] = [text for text, _ in translated]
        row[CROSS_LINGUAL] = True


def _unanswerable(row: Row, others: Row) -> None:
    for name in ("is_answerable", "answerable"):
        if name not in others:
            continue
        said = str(others.pop(name)).strip().lower()
        if said in _DENIALS or KINDS.get(plain_name(said)) in ("no", "none"):
            row["is_impossible"] = True
            row.pop("kind", None)


_ADAPTERS = (label_studio.adapt, tydi.adapt, banglarqa.adapt, _xorqa, _unanswerable)
# A row with none of these columns, and no annotator, needs no adapter.
_SIGNS = frozenset(
    (
        "annotation_id",
        "document_plaintext",
        "translated_answers",
        "is_answerable",
        "answerable",
        "lang",
    )
)


def _is_in_another_language(row: Row, others: Row) -> bool:
    """TyDi QA and XOR-TyDi QA put all their languages in one file."""
    if "document_plaintext" in others:
        return others.get("language", "bengali") != "bengali"
    return others.get("lang") in _XOR_OTHER_LANGUAGES and "context" not in row


def adapted(path: Source, rows: Iterable[tuple[str, Row]]) -> Iterator[tuple[str, Row]]:
    foreign = 0
    for place, row in rows:
        if "author" not in row and (OTHERS not in row or _SIGNS.isdisjoint(row[OTHERS])):
            yield place, row
            continue
        others = row.pop(OTHERS, {})
        if _is_in_another_language(row, others):
            foreign += 1
            continue
        try:
            for adapt in _ADAPTERS:
                adapt(row, others)
        except ValueError as error:
            raise UserError(f"{place}: {error}.") from error
        except (LookupError, TypeError, AttributeError) as error:
            raise UserError(f"{place}: a field is missing or malformed ({error!r}).") from error
        yield place, (row | {OTHERS: others} if others else row)
    if foreign:
        log.warning("%s: left out %d questions in other languages", path, foreign)


def one_row_a_question(rows: Iterable[tuple[str, Row]]) -> Iterator[tuple[str, Row]]:
    """Joins the rows that Label Studio has for each annotator of a task."""
    tasks: dict[str, list[tuple[str, Row]]] = {}
    for place, row in rows:
        if label_studio.IS_TASK in row:
            key = repr([row.get(name) for name in ("id", "question", "context")])
            tasks.setdefault(key, []).append((place, row))
        else:
            yield place, row
    for (place, first), *rest in tasks.values():
        try:
            label = majority([first, *(row for _, row in rest)])
        except ValueError as error:
            raise UserError(f"{place}: {error}.") from error
        yield place, {name: one for name, one in first.items() if name not in COLUMNS} | label
