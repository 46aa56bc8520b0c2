"""Rows into Parquet files whose bytes depend on the rows alone."""

from concurrent.futures import Future
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bnqa.formats.parquet import SPLIT_KEY
from tasks.release.layout import file_of, schema_of
from tasks.release.read import ZSTD_THREAD
from tasks.release.rows import Row, documents_of

# Small row groups bound the memory of the writer and of any reader.
_GROUP_ROWS = 2000
_GROUP_CHARACTERS = 4_000_000
_PROVENANCE = ["question_source", "label_source", "origin", "predictor", "suggestion"]
_SHORT_COLUMNS = ["id", *_PROVENANCE, "title", "answer_type"]


class RowFile:
    """One split of one config. It is made by its first row, so an empty split has no file."""

    def __init__(self, folder: Path, config: str, split: str) -> None:
        path = folder / file_of(config, split)
        path.parent.mkdir(exist_ok=True)
        self.count = 0
        self._schema = schema_of(config)
        self._writer = pq.ParquetWriter(
            path,
            self._schema,
            compression="zstd",
            compression_level=3,
            use_dictionary=_SHORT_COLUMNS[1:],
            write_statistics=_SHORT_COLUMNS,
        )
        self._writer.add_key_value_metadata({SPLIT_KEY: split})
        self._rows: list[Row] = []
        self._characters = 0
        self._writing: Future[None] | None = None

    def add(self, row: Row) -> None:
        self.count += 1
        self._rows.append(row)
        self._characters += sum(len(document["text"]) for document in documents_of(row))
        if len(self._rows) >= _GROUP_ROWS or self._characters >= _GROUP_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        table = pa.Table.from_pylist(self._rows, self._schema)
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
