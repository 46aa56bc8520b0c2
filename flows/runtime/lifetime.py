"""Flow runs that end with `bnqa deploy`, even if that gets SIGKILL."""

import fcntl
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bnqa.processes import exit_after

_DEPLOY_LOCK = "FLOWS_DEPLOY_LOCK"
_SECONDS_TO_REPORT = 5


@contextmanager
def owning_flow_runs(path: Path) -> Iterator[None]:
    """Prefect starts each run in a session of its own, so runs watch this process's lock."""
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        os.environ[_DEPLOY_LOCK] = str(path)
        yield


def end_with_deployment() -> None:
    """Does nothing unless `bnqa deploy` started this process."""
    if path := os.environ.pop(_DEPLOY_LOCK, ""):

        def wait() -> None:
            with Path(path).open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)

        # On SIGTERM Prefect reports the run as crashed, if there still is a server to tell.
        exit_after(
            wait,
            lambda: os.kill(os.getpid(), signal.SIGTERM),
            lambda: time.sleep(_SECONDS_TO_REPORT),
        )
