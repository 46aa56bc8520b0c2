"""A Prefect server of the workspace's own, which ends when the process that started it does.

Prefect's temporary server keeps running after its parent is killed, and keeps no run history.
"""

import logging
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bnqa.errors import UserError
from bnqa.garbage import collector_paused
from bnqa.processes import exit_after

log = logging.getLogger("bnqa")

START_SECONDS = 600
DRAIN_SECONDS = 30
LEAST_FREE_BYTES = 8 * 2**20


class Server:
    """Listens at once, so a client can be imported and set up while the server is starting."""

    def __init__(self, home: Path, *, port: int = 0, full: bool = False) -> None:
        """`full` adds the UI and the scheduler."""
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise UserError(f"Port {port} is taken. Choose another with --port.") from error
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.api = f"{self.address}/api"
        home.mkdir(parents=True, exist_ok=True)
        self.log = home / "server.log"
        environment = {"PREFECT_HOME": str(home), "PREFECT_API_URL": self.api}
        environment |= {"PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui")}
        if not full:  # blocks serve only deployments and the UI
            environment["PREFECT_SERVER_REGISTER_BLOCKS_ON_START"] = "false"
            environment["PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION"] = "false"
        with listener, self.log.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(listener.fileno()), "full" if full else "api"],
                env=os.environ | environment,
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,  # it must survive Ctrl-C, to record how the run ended
            )

    def wait_until_ready(self) -> None:
        import requests

        with requests.Session() as session:
            session.trust_env = False
            try:
                session.get(f"{self.api}/health", timeout=START_SECONDS).raise_for_status()
            except requests.RequestException as error:
                raise UserError(
                    f"Prefect's server did not start. See {self.log}. Its folder holds only the "
                    "history of runs, and may be deleted."
                ) from error

    def stop(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()


@contextmanager
def prefect_api(home: Path) -> Iterator[None]:
    """Flows inside report to the user's Prefect server, or else to one started for them."""
    if os.environ.get("PREFECT_API_URL"):
        yield
        return
    # Started first, since only importing Prefect tells whether a profile names a server.
    server = Server(home)
    try:
        with collector_paused(freeze=True):  # it would take a quarter of the import
            from prefect.events.worker import EventsWorker
            from prefect.logging.handlers import APILogWorker
            from prefect.settings import PREFECT_API_URL, temporary_settings

            import flows.pipeline  # noqa: F401  (imported while the server starts)

        if PREFECT_API_URL.value():
            server.stop()
            yield
            return
        log.info("Starting Prefect's server")
        server.wait_until_ready()
        with temporary_settings({PREFECT_API_URL: server.api}), ExitStack() as ending:
            # Logs and task states are sent in the background, and must arrive before it stops.
            ending.callback(EventsWorker.drain_all, timeout=DRAIN_SECONDS)
            ending.callback(APILogWorker.drain_all, timeout=DRAIN_SECONDS)
            yield
    except Exception as error:
        # The server's database fails first on a full disk, with an error that names no cause.
        if shutil.disk_usage(home).free < LEAST_FREE_BYTES:
            raise UserError(
                f"The disk that holds {home.parent} is full. Work saved so far is safe: free some "
                "space and run again."
            ) from error
        raise
    finally:
        server.stop()


def _serve(listener: int, *, full: bool) -> None:
    exit_after(sys.stdin.read, lambda: time.sleep(0.2))  # time to finish its last write
    with collector_paused(freeze=True):
        import uvicorn
        from prefect.server.api.server import create_app

        app = create_app(ephemeral=not full)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    server.run([socket.socket(fileno=listener)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]), full=sys.argv[2] == "full")
