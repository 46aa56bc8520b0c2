"""Work that takes too long for a request to wait for."""

import logging
import multiprocessing
import threading
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, select

from bnqa.processes import start_worker
from bnqa.settings import Settings
from bnqa.store.identity import open_store
from bnqa.store.schema.core import items
from bnqa.workspace import Workspace

LARGE_ITEMS = 20_000  # at which reading every item takes about a third of a second


def is_large(db: Connection) -> bool:
    return db.scalar(select(items.c.id).offset(LARGE_ITEMS).limit(1)) is not None


def run_in_worker(work: Callable[[Workspace], None], workspace: Workspace) -> None:
    """In another process, since a thread that runs Python for long slows every request."""
    given = work, workspace.root, workspace.settings
    # A daemon, so that a server that is stopped does not wait for it.
    worker = multiprocessing.get_context("spawn").Process(target=_work, args=given, daemon=True)
    worker.start()
    worker.join()
    if (worker.exitcode or 0) > 0:  # less than 0 is a signal, as from Ctrl-C
        raise ChildProcessError("The worker failed, and has printed the cause.")


def _work(work: Callable[[Workspace], None], root: Path, settings: Settings) -> None:
    start_worker()
    work(Workspace(root, settings, open_store(root, settings.run.store, "usual")))


class Job:
    """Runs in one background thread. A request that comes during a run causes one more."""

    def __init__(self, work: Callable[[], None], purpose: str) -> None:
        self._work, self._purpose, self._lock = work, purpose, threading.Lock()
        self._requested: threading.Event | None = None
        self._is_running = False

    def request(self) -> threading.Event:
        """The event is set once a run that began after this call has ended."""
        with self._lock:
            self._requested = self._requested or threading.Event()
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, daemon=True).start()
            return self._requested

    def _take_request(self) -> threading.Event | None:
        with self._lock:
            requested, self._requested = self._requested, None
            self._is_running = requested is not None
            return requested

    def _run(self) -> None:
        while ended := self._take_request():
            try:
                self._work()
            except Exception:
                logging.getLogger("bnqa").exception("Could not %s.", self._purpose)
            ended.set()
