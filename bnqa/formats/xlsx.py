"""Excel workbooks as rows of text."""

import gzip
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from bnqa.errors import UserError

MAX_BYTES = 2**30
MAX_COLUMNS = 256
_MAX_EXACT = 10**15  # Excel keeps 15 digits of a number


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        LookupError,
        SyntaxError,
        TypeError,
        ValueError,
    ) as error:
        raise UserError(
            f"{path}: not a whole Excel workbook ({error}). Save it as .xlsx, with no password."
        ) from error


def read_sheets(path: Path) -> Iterator[Iterator[tuple[str, Sequence[str]]]]:
    """The rows of each visible sheet, with their places. A formula gives its saved value."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with _reading(path), opener(path, "rb") as stream, warnings.catch_warnings(action="ignore"):
        data = io.BytesIO(stream.read(MAX_BYTES + 1))
        if (
            len(data.getbuffer()) > MAX_BYTES
            or sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_BYTES
        ):
            raise UserError(f"{path}: unpacks to more than {MAX_BYTES:,} bytes. Split it.")
        book = openpyxl.load_workbook(data, read_only=True, data_only=True)
    return (_cells(path, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible")


def _cells(path: Path, sheet: Any) -> Iterator[tuple[str, Sequence[str]]]:
    sheet.reset_dimensions()  # some programs state them wrongly, which would drop rows
    with _reading(path):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [_text(value) for value in values[:MAX_COLUMNS]]
            yield f"{path}, sheet {sheet.title}, row {number}", cells


def _text(value: Any) -> str:
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < _MAX_EXACT:
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
