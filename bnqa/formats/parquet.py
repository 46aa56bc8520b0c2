"""Other people's Parquet files, a few rows at a time."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from bnqa.errors import UserError

MAX_MEAN_ROW_BYTES = 64 * 2**20
SPLIT_KEY = "bnqa.split"  # in the metadata of a release's file, which keeps it when it is renamed
_RELEASE_COLUMNS = {"question_source", "question_verified", "label_source"}
_BATCH_BYTES = 4 * 2**20
_BATCH_ROWS = 256


def read_records(
    path: Path, is_wanted: Callable[[str], object] = bool
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row of a file, with its place for error messages.

    The rows of a release's validation or test file get a `split`, so that they stay held out.
    """
    try:
        held_out = _held_out_split(path)
        for number, row in enumerate(read_parquet(path, str(path), is_wanted), 1):
            yield f"{path}, row {number}", held_out | row if held_out else row
    except FileNotFoundError as error:
        raise UserError(f"{path}: No such file or directory.") from error
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UserError(f"{path}: not a whole Parquet file ({error}).") from error


def _held_out_split(path: Path) -> dict[str, str]:
    """Format 1, and a copy that another program saved, state their split only in their name."""
    with pq.ParquetFile(path) as table:
        if not set(table.schema_arrow.names) >= _RELEASE_COLUMNS:
            return {}
        stated = (table.metadata.metadata or {}).get(SPLIT_KEY.encode(), b"").decode()
    names = [stated] if stated else re.split(r"[\W_\d]+", path.stem.lower())
    return next(({"split": one} for one in ("test", "validation") if one in names), {})


def read_parquet(
    source: Path | IO[bytes], place: str, is_wanted: Callable[[str], object]
) -> Iterator[dict[str, Any]]:
    """The rows, with the columns whose dotted path `is_wanted`, or with all if none is.

    A file states only the size of each group of rows, so the limit is on a group's mean.
    """
    with pq.ParquetFile(source, buffer_size=2**22, pre_buffer=False) as table:
        paths = [table.schema.column(at).path for at in range(table.metadata.num_columns)]
        wanted = [at for at, path in enumerate(paths) if is_wanted(path)] or range(len(paths))
        for number in range(table.num_row_groups):
            group = table.metadata.row_group(number)
            size = sum(group.column(at).total_uncompressed_size for at in wanted)
            mean = size // max(group.num_rows, 1) + 1
            if mean > MAX_MEAN_ROW_BYTES:
                raise UserError(
                    f"{place}: its rows are longer than the limit of {MAX_MEAN_ROW_BYTES >> 20} MB."
                )
            rows = min(_BATCH_BYTES // mean + 1, _BATCH_ROWS)
            columns = [paths[at] for at in wanted]
            for batch in table.iter_batches(rows, [number], columns, use_threads=False):
                yield from batch.to_pylist()
