"""Reading a release's rows back, a few at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bnqa.errors import UserError
from tasks.release.layout import CONFIGS, SPLITS, file_of
from tasks.release.manifest import read_manifest
from tasks.release.rows import Row


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UserError(f"{path}: not readable as Parquet ({error}).") from error


def read_file(path: Path) -> Iterator[Row]:
    with open_parquet(path) as file:
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(256, row_groups=[group], use_threads=False):
                yield from batch.to_pylist()


def splits_of(folder: Path, config: str) -> list[str]:
    """The splits of a config that the manifest lists."""
    counts = read_manifest(folder).counts
    return [split for split in SPLITS if split in counts.get(config, ())]


def read_rows(folder: Path, config: str = "qa", split: str | None = None) -> Iterator[Row]:
    """The rows of one split, or of all. Those on one article are next to each other."""
    splits = splits_of(folder, config)
    if not splits:
        known = ", ".join(name for name in CONFIGS if splits_of(folder, name))
        raise UserError(f"{folder} has no config {config}. It has: {known}.")
    if split not in (None, *splits):
        raise UserError(f"{folder}: {config} has no split {split}. It has: {', '.join(splits)}.")
    wanted = [split] if split else splits
    return (row for name in wanted for row in read_file(folder / file_of(config, name)))
