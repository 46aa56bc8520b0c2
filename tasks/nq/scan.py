"""Stream a shard, never unpacking it to disk."""

import codecs
import io
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

import msgspec
from isal import igzip, isal_zlib
from msgspec import Struct

from bnqa.errors import UserError
from tasks.nq.record import Question, parse_line
from tasks.nq.remote import RemoteFile
from tasks.nq.sources import is_remote

MAX_RECORD_BYTES = 64 * 2**20
_BUFFER_BYTES = 2**20


class Shard(Struct, frozen=True):
    source: str
    limit: int | None = None  # records to read at most


class Scanned(Struct):
    questions: list[Question]
    broken: int = 0
    first_fault: str | None = None
    complete: bool = False
    failure: str | None = None  # why the shard could not be read to its end

    @property
    def records(self) -> int:
        return len(self.questions) + self.broken

    @property
    def skipped(self) -> str:
        return (
            f"skipped {self.broken} of {self.records} records as broken (first {self.first_fault})"
        )


def scan_shard(shard: Shard) -> Scanned:
    """A failure comes back with the questions before it, so that other shards can go on."""
    scanned = Scanned([])
    try:
        with closing(_records(shard.source)) as records:
            for parse, record in islice(records, shard.limit):
                try:
                    scanned.questions.append(parse(record))
                except (ValueError, RecursionError) as error:
                    scanned.broken += 1
                    scanned.first_fault = (
                        scanned.first_fault or f"record {scanned.records}: {error}"
                    )
    except UserError as error:
        scanned.failure = str(error)
    except (EOFError, isal_zlib.error, igzip.BadGzipFile, ValueError) as error:
        scanned.failure = (
            f"{shard.source}: truncated or damaged after {scanned.records} records "
            f"({str(error).rstrip('.')}). Download it again."
        )
    except OSError as error:
        scanned.failure = f"{shard.source}: {error.strerror or error}."
    else:
        if scanned.broken and not scanned.questions:
            scanned.failure = f"{shard.source}: not an NQ shard ({scanned.first_fault})."
    scanned.complete = not scanned.failure and scanned.records != shard.limit
    return scanned


def _records(source: str) -> Generator[tuple[Callable[[Any], Question], Any], None, None]:
    """Each record, with the function that parses it."""
    name = (urlsplit(source).path if is_remote(source) else source).lower()
    raw: Any = RemoteFile(source) if is_remote(source) else Path(source).open("rb", buffering=0)  # noqa: SIM115
    with io.BufferedReader(raw, _BUFFER_BYTES) as stream:
        if name.endswith(".parquet"):
            from tasks.nq.parquet import parse_row, read_rows

            yield from ((parse_row, row) for row in read_rows(stream))
        elif name.endswith(".gz"):
            inflated: Any = igzip.IGzipFile(fileobj=stream)
            yield from _lines(io.BufferedReader(inflated, _BUFFER_BYTES))
        else:
            yield from _lines(stream)


def _lines(stream: IO[bytes]) -> Iterator[tuple[Callable[[bytes], Question], bytes]]:
    while line := stream.readline(MAX_RECORD_BYTES):
        if len(line) == MAX_RECORD_BYTES:
            raise ValueError(f"a record is longer than {MAX_RECORD_BYTES >> 20} MB")
        if line.isspace():
            continue
        line = line.removeprefix(codecs.BOM_UTF8)
        if not line.endswith(b"\n") and line.startswith(b"{") and not _is_whole(line):
            raise EOFError("its last record is cut short")
        yield parse_line, line


def _is_whole(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return True
