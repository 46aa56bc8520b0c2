"""Writing tables: JSON lines, or sheets in which every cell stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from bnqa.errors import UserError
from bnqa.files import suffix_of, writing
from bnqa.formats.tables import FORMULA_START, JSON_LINES, Row

SHEETS = (".csv", ".tsv", ".xlsx")
CELL_UNITS = 32_000  # Excel holds 32,767 UTF-16 units in a cell


def write_table(
    path: Path,
    rows: Iterable[Row],
    *,
    widths: Mapping[str, int] | None = None,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> int:
    """Write rows and count them. `widths` and `choices` lay out a workbook's columns.

    In a sheet, lists and objects are JSON text, and a long cell runs on in columns named
    `context +1`, `context +2`, which `read_table` joins again.
    """
    suffix = suffix_of(path)
    if suffix in JSON_LINES:
        with writing(path) as stream:
            return sum(bool(stream.write(msgspec.json.encode(row) + b"\n")) for row in rows)
    if suffix not in SHEETS:
        raise UserError(f"{path}: name it .jsonl, .csv, .tsv or .xlsx.")
    cells = [dict(_cells(row)) for row in rows]
    header = list(dict.fromkeys(name for row in cells for name in row))
    is_typed = suffix == ".xlsx"
    table = [header, *([_guarded(row.get(one, ""), is_typed) for one in header] for row in cells)]
    with writing(path) as stream:
        if is_typed:
            from bnqa.formats.xlsx import write_sheet  # slow to import

            stream.write(write_sheet(path, table, widths or {}, choices or {}))
        else:
            # Without the mark, Excel reads UTF-8 as another encoding.
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
            csv.writer(text, delimiter="," if suffix == ".csv" else "\t").writerows(table)
            text.detach()
    return len(cells)


def _guarded(cell: str, is_typed: bool) -> str:
    """A cell typed as text needs the apostrophe only where the reader would take one off."""
    is_needed = FORMULA_START.match(cell) and (not is_typed or cell.startswith("'"))
    return "'" + cell if is_needed else cell


def _cells(row: Row) -> Iterator[tuple[str, str]]:
    for name, value in row.items():
        text = _text(value)
        is_wide = len(text) * 2 > CELL_UNITS and max(text) > "\uffff"
        size = CELL_UNITS // 2 if is_wide else CELL_UNITS
        yield name, text[:size]
        for number, start in enumerate(range(size, len(text), size), 1):
            yield f"{name} +{number}", text[start : start + size]


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return msgspec.json.encode(value).decode()
