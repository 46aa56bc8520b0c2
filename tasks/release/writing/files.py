"""A release's Parquet files: written split by split, and each read back once it is closed."""

import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from bnqa.keys import Split
from tasks.release.layout import CONFIGS, HUMAN, SPLITS, file_of
from tasks.release.manifest import Counts, File, describe
from tasks.release.rows import Row
from tasks.release.verify import Findings
from tasks.release.writing.parquet import RowFile


class DataFiles:
    def __init__(self, folder: Path, threads: Executor) -> None:
        self._folder, self._threads = folder, threads
        self._rows: dict[str, int] = {}
        self._is_whole: dict[str, Future[bool]] = {}
        self._described: dict[str, Future[File]] = {}
        self._originals: dict[str, str] = {}  # of the copies

    @contextmanager
    def writing(self, split: Split, *, copy_to_human: bool) -> Iterator[Callable[[str, Row], None]]:
        """Gives a function that adds a row to a config. The files are complete afterwards."""
        files: dict[str, RowFile] = {}

        def add(config: str, row: Row) -> None:
            if config not in files:
                files[config] = stack.enter_context(closing(RowFile(self._folder, config, split)))
            files[config].add(row)

        with ExitStack() as stack:
            yield add
        for config, file in sorted(files.items(), key=lambda one: -one[1].count):
            name = file_of(config, split)
            self._is_whole[name] = self._threads.submit(file.holds_its_rows)
            self._finish(name, file.count)
            if copy_to_human:
                self._copy(name, file_of(config + HUMAN, split))

    def _copy(self, original: str, name: str) -> None:
        (self._folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(self._folder / original, self._folder / name)
        self._originals[name] = original
        self._finish(name, self._rows[original])

    def _finish(self, name: str, rows: int) -> None:
        self._rows[name] = rows
        self._described[name] = self._threads.submit(flushed, self._folder / name)

    def counts(self) -> Counts:
        found: Counts = {}
        for config in CONFIGS:
            for split in SPLITS:
                if rows := self._rows.get(file_of(config, split)):
                    found.setdefault(config, {})[split] = rows
        return found

    def checksums(self, findings: Findings) -> dict[str, File]:
        """A file that does not hold the rows that were added is a fault."""
        described = {name: future.result() for name, future in self._described.items()}
        for name, file in described.items():
            original = self._originals.get(name, name)
            if file != described[original] or not self._is_whole[original].result():
                findings.add("checksum", f"{name} does not hold the rows that were written")
        return described


def flushed(path: Path) -> File:
    """Its checksum, once it is on the disk."""
    with path.open("rb+") as written:
        os.fsync(written.fileno())
    return describe(path)
