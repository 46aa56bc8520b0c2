"""Worker processes, which end with the one that started them, even if that one gets SIGKILL."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable


def exit_after(*steps: Callable[[], object]) -> None:
    """Run the steps in a background thread, then exit this process. The first step blocks."""

    def watch() -> None:
        for step in steps:
            step()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def start_worker() -> None:
    """The first call in a worker process."""
    os.nice(10)  # lower than the web app and `status`, which people wait for
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback
    if parent := multiprocessing.parent_process():
        exit_after(parent.join)
