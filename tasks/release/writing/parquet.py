"""Rows into Parquet files whose bytes depend on the rows alone."""

from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_64

from bnqa.formats.parquet import SPLIT_KEY
from tasks.release.layout import file_of, schema_of
from tasks.release.read import ZSTD_THREAD, open_parquet
from tasks.release.rows import CONTEXT_UTF8, Row, documents_of

# Small row groups bound the memory of the writer and of any reader.
_GROUP_ROWS = 2000
_GROUP_CHARACTERS = 1_000_000
_PROVENANCE = ["question_source", "label_source", "origin", "predictor", "suggestion"]
_SHORT_COLUMNS = ["id", *_PROVENANCE, "title", "answer_type"]


class RowFile:
    """One split of one config. It is made by its first row, so an empty split has no file."""

    def __init__(self, folder: Path, config: str, split: str) -> None:
        self._path = path = folder / file_of(config, split)
        path.parent.mkdir(exist_ok=True)
        self.count = 0
        self._schema = schema_of(config)
        self._writer = pq.ParquetWriter(
            path,
            self._schema,
            compression="zstd",
            compression_level=3,  # level 1 is a fifth quicker, but its files are 13% larger
            use_dictionary=_SHORT_COLUMNS[1:],
            write_statistics=_SHORT_COLUMNS,
        )
        self._writer.add_key_value_metadata({SPLIT_KEY: split})
        self._rows: list[Row] = []
        self._characters = 0
        self._writing: Future[None] | None = None
        self._written: list[int] = []  # each row group's hash

    def add(self, row: Row) -> None:
        self.count += 1
        self._rows.append(row)
        for document in documents_of(row):
            self._characters += len(document["text"])
        if len(self._rows) >= _GROUP_ROWS or self._characters >= _GROUP_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        table = _table(self._rows, self._schema)
        self._written.append(content_hash(table))
        self._wait()
        self._writing = ZSTD_THREAD.submit(self._writer.write_table, table)
        self._rows, self._characters = [], 0

    def _wait(self) -> None:
        if self._writing is not None:
            self._writing.result()

    def close(self) -> None:
        with self._writer:
            try:
                if self._rows:
                    self._flush()
            finally:
                self._wait()

    def holds_its_rows(self) -> bool:
        """Read the closed file back. This releases the GIL for most of its time."""
        with open_parquet(self._path) as file:
            read = partial(file.read_row_group, use_threads=False)
            found = [content_hash(read(group)) for group in range(file.num_row_groups)]
            return file.schema_arrow == self._schema and found == self._written


def _table(rows: list[Row], schema: pa.Schema) -> pa.Table:
    others = pa.struct([field for field in schema if field.name != "context"])
    columns = pa.array(rows, others).flatten()
    if "context" in schema.names:
        columns.insert(schema.names.index("context"), _strings([row[CONTEXT_UTF8] for row in rows]))
    return pa.Table.from_arrays(columns, schema=schema)


def _strings(texts: list[bytes]) -> pa.Array:
    """Articles are most of a file. From the stored bytes, each is copied once and not encoded."""
    ends = [0, *accumulate(map(len, texts))]
    data = pa.allocate_buffer(ends[-1])  # Arrow reuses its memory, which `bytes.join` would not
    view = memoryview(data).cast("B")
    for text, (start, end) in zip(texts, pairwise(ends), strict=True):
        view[start:end] = text
    return pa.StringArray.from_buffers(len(texts), pa.array(ends, pa.int32()).buffers()[1], data)


def content_hash(table: pa.Table) -> int:
    """Of the values alone, however they lie in memory."""
    found = xxh3_64()
    for column in table.columns:
        whole = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for part in _contents(whole):
            found.update(part)
    return found.intdigest()


def _contents(array: pa.Array) -> Iterator[Any]:
    if array.null_count:
        yield array.is_null().to_numpy(zero_copy_only=False)
        array = array.drop_null()
    if pa.types.is_struct(array.type):
        for field in array.flatten():
            yield from _contents(field)
    elif pa.types.is_list(array.type):
        yield np.diff(array.offsets)
        yield from _contents(array.flatten())
    elif not pa.types.is_string(array.type):
        yield array.to_numpy(zero_copy_only=False)
    elif len(array):
        _, offsets, data = array.buffers()
        ends = np.frombuffer(offsets, np.int32)[array.offset :][: len(array) + 1]
        yield np.diff(ends)
        yield data[ends[0] : ends[-1]]
