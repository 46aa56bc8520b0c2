"""Reads the tutorial, and runs its commands and settings as a reader would."""

import os
import re
import signal
import subprocess
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path

from bnqa.settings.template import render
from tests.support.docs import DOCS

# The commands that run until they are stopped, and what each prints once it is ready.
SERVERS = {"bnqa serve": "http://", "bnqa deploy": "Deployed"}


def sections() -> dict[str, list[tuple[str, str]]]:
    """Under each heading, the language and the text of each code block."""
    _, *parts = (DOCS / "tutorial.md").read_text("utf-8").split("\n## ")
    return {
        part.partition("\n")[0]: re.findall(r"```(\w+)\n(.*?)```", part, re.DOTALL)
        for part in parts
    }


class Terminal(ExitStack):
    """A shell in `folder`. `ports` maps the tutorial's ports to free ones, by command."""

    def __init__(self, folder: Path, env: dict[str, str], ports: dict[str, int]) -> None:
        super().__init__()
        self.folder, self.env, self.ports = folder, env, ports
        self.workspace = folder / "datasets/bangla-nq"
        self.printed: dict[str, str] = {}

    def configure(self, *changes: dict[str, dict]) -> None:
        path = self.workspace / "bnqa.toml"
        values = tomllib.loads(path.read_text("utf-8"))
        for table, lines in (pair for change in changes for pair in change.items()):
            values[table] |= lines
        path.write_text(render(values), "utf-8")

    def run(self, line: str) -> str:
        """Returns the command, without its comment."""
        command = line.partition("  #")[0].strip()
        print(f"\n$ {command}", flush=True)
        if command in SERVERS:
            self._start(command)
            return command
        assigned = re.fullmatch(r"(\w+)=\$\((.*)\)", command)
        script = assigned[2] if assigned else command
        done = subprocess.run(
            ["bash", "-c", script.replace(":4200/", f":{self.ports['bnqa deploy']}/")],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        print(done.stdout, end="", flush=True)
        done.check_returncode()
        self.printed[command] = done.stdout
        if assigned:
            self.env[assigned[1]] = done.stdout.strip()
        return command

    def _start(self, command: str) -> None:
        log = self.folder / f"{command.split()[1]}.log"
        process = subprocess.Popen(
            [*command.split(), "--port", str(self.ports[command])],
            cwd=self.folder,
            env=self.env,
            stdout=self.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
        )
        self.callback(process.wait)
        self.callback(os.kill, process.pid, signal.SIGTERM)
        while SERVERS[command] not in log.read_text("utf-8"):
            assert process.poll() is None, log.read_text("utf-8")
            time.sleep(0.05)
        print(log.read_text("utf-8"), end="", flush=True)
