"""Figures that take seconds on a large store. The last are shown while new ones are counted."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from sqlalchemy import Connection

from annotation.background import Job, is_large
from annotation.queues.tally import Counts, counts, kept_counts
from bnqa.files import replacing
from bnqa.workspace import Workspace

FRESH_SECONDS = 30

T = TypeVar("T")


class Reading(NamedTuple, Generic[T]):
    value: T | None  # None until a large store has been counted once
    as_of: float | None = None  # None if the value is exact
    is_counting: bool = False


class Recent(Generic[T]):
    """Kept in the workspace's cache, so that a server has them as soon as it starts."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        count: Callable[[Connection], T],
        shape: Any,
        one_at_a_time: threading.Lock,
    ) -> None:
        self._store, self._count, self._one_at_a_time = workspace.store, count, one_at_a_time
        self._path = workspace.cache / f"{name}.json"
        self._job = Job(self._recount, f"count the {name}")
        self._last: Reading[T] = Reading(None)
        with suppress(OSError, msgspec.DecodeError):
            saved = msgspec.json.decode(self._path.read_bytes(), type=tuple[shape, float])
            self._last = Reading(*saved)
        with self._store.read() as db:
            if is_large(db) and self._last.value is None:
                self._job.request()

    def read(self, db: Connection) -> Reading[T]:
        if not is_large(db):
            return Reading(self._count(db))
        if self._is_fresh():
            return self._last
        self._job.request()
        return self._last._replace(is_counting=True)

    def _is_fresh(self) -> bool:
        return 0 <= time.time() - (self._last.as_of or 0) < FRESH_SECONDS

    def _recount(self) -> None:
        if self._is_fresh():
            return
        with self._one_at_a_time, self._store.read() as db:
            self._last = Reading(self._count(db), time.time())
        with suppress(OSError), replacing(self._path) as scratch:
            scratch.write_bytes(msgspec.json.encode(self._last[:2]))


class LastCounts:
    """The queues' counts. After another process has written, the last until they are recounted."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._job = workspace, Job(self._recount, "count the items")
        self._last: Counts | None = None
        with workspace.store.read() as db:
            if is_large(db):
                self._job.request()

    def read(self, db: Connection) -> Counts:
        found = kept_counts(db, self._workspace)
        if found is None and is_large(db):
            counted = self._job.request()
            if self._last is None:  # a second count beside that one would slow both
                counted.wait()
            if self._last:
                return self._last
        self._last = found = found or counts(db, self._workspace)
        return found

    def _recount(self) -> None:
        with self._workspace.store.read() as db:
            self._last = counts(db, self._workspace)
