"""Reading users' files and writing ours, with errors that name the file and the place."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

import msgspec

from bnqa.errors import UserError

MAX_LINE_CHARS = 64 * 2**20
MAX_FILE_CHARS = 512 * 2**20


def suffix_of(path: Path) -> str:
    """The file's type, under any `.gz`: `.jsonl` for `Labels.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """A UTF-8 file, gzipped if its name says so. Line ends come as they are."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{path}: the gzip data is cut short or damaged ({error}).") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise UserError(f"{path}: {error.strerror}.") from error


def read_text(path: Path, *, limit: int = MAX_FILE_CHARS) -> str:
    with open_text(path) as stream:
        text = stream.read(limit + 1)
    if len(text) > limit:
        raise UserError(f"{path}: longer than the limit of {limit:,} characters. Split it.")
    return text


def parse_json(text: str, place: str) -> Any:
    if not text or text.isspace():
        raise UserError(f"{place}: it is empty.")
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise UserError(f"{place}: {error}.") from error
    except RecursionError as error:
        raise UserError(f"{place}: the JSON is nested too deeply.") from error


def read_jsonl(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON-lines file, with its place for error messages."""
    with open_text(path) as stream:
        for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_CHARS + 1), ""), 1):
            place = f"{path}, line {number}"
            if len(line) > MAX_LINE_CHARS:
                raise UserError(f"{place}: longer than the limit of {MAX_LINE_CHARS:,} characters.")
            if not line.strip():
                continue
            row = parse_json(line, place)
            if not isinstance(row, dict):
                raise UserError(f"{place}: expected one JSON object a line.")
            yield place, row


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` once the block ends well, so no half file is ever seen."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        if scratch.is_file():
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
        scratch.replace(path)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that appears once it is whole, gzipped if its name says so."""
    with replacing(path) as scratch, scratch.open("wb") as stream:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile(fileobj=stream, mode="wb", compresslevel=4, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield stream
