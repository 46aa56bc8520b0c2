"""Back up what cannot be made again, and open a backup.

A backup is itself a SQLite store, so it moves between SQLite and PostgreSQL, and opens in later
releases through the same migrations.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from bnqa.errors import StoreError, UserError
from bnqa.files import replacing
from bnqa.passwords import hide_passwords_in
from bnqa.store.backups.merge import MERGED, merge
from bnqa.store.backups.rows import stored_rows
from bnqa.store.database import Store, get_metadata, set_metadata
from bnqa.store.journal import read_complete

_SETTINGS = "backed-up settings"
_FILES = "backed-up files"
_RELEASE = "release"


def back_up(
    store: Store, settings: dict[str, Any], path: Path, files: Mapping[str, str] = {}
) -> None:
    """One snapshot, taken while people and builds go on writing. `files` has texts by name."""
    with replacing(path) as scratch:
        with closing(Store(scratch, name=str(path))) as empty, empty.write() as db:
            set_metadata(db, _SETTINGS, hide_passwords_in(settings))
            set_metadata(db, _FILES, files)
        try:
            _copy(store, scratch)
        except sqlite3.OperationalError as error:
            raise StoreError(f"{path}: {error}. Check the free disk space.") from error


def _copy(store: Store, path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy, read_complete(store) as source:
        # No journal, since the file gets its name only once it is whole.
        copy.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000")
        for table in MERGED:
            names, marks = ", ".join(f'"{one.name}"' for one in table.c), ",?" * len(table.c)
            insert = f"INSERT INTO {table.name} ({names}) VALUES ({marks[1:]})"
            for rows in stored_rows(source, table, 200):
                copy.executemany(f"{insert} ON CONFLICT DO NOTHING", rows)
        copy.commit()


class Backup:
    """A backup, opened as a copy so that the file itself is never changed."""

    def __init__(self, path: Path) -> None:
        self._folder = tempfile.TemporaryDirectory()
        refusal = UserError(f"{path} is not a whole bnqa backup.")
        copy = Path(shutil.copyfile(path, Path(self._folder.name, "backup.sqlite")))
        try:
            self.store = Store(copy, name=str(path))
            with self.store.read() as db:
                self.settings: dict[str, Any] = get_metadata(db, _SETTINGS)
                self.files: dict[str, str] = get_metadata(db, _FILES, {})
                if (
                    self.settings is None
                    or db.exec_driver_sql("PRAGMA quick_check").scalar() != "ok"
                ):
                    raise refusal
        except OSError as error:
            raise refusal from error

    def close(self) -> None:
        self.store.close()
        self._folder.cleanup()

    def merge_into(self, store: Store) -> dict[str, int]:
        with self.store.read() as source:
            _keep_release_number(source, store)
            return merge(source, store)


def _keep_release_number(source: Connection, store: Store) -> None:
    """Releases are not in a backup, but their numbers must not be used again for other rows."""
    number = get_metadata(source, _RELEASE, {}).get("number", 0)
    with store.write() as db:
        last = get_metadata(db, _RELEASE, {"rows": {}, "left_out": {}})
        if number > last.get("number", 0):
            set_metadata(db, _RELEASE, last | {"number": number})
