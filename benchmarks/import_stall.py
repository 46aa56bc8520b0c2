"""How long an annotator's saves take on a real server during a large import and its take-back."""

import argparse
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx

from annotation.exchange.writing import write_rows
from benchmarks.exchange import copies
from bnqa.workspace import Workspace
from tests.support.annotators import Annotator, Server
from tests.support.cli import COMMAND
from tests.support.exchange import fill
from tests.support.postgres import postgres

PAUSE_SECONDS = 0.1


def save_and_undo(annotator, card):
    """The seconds that each takes."""
    for action, fields in (("accept", {"text": card["question"]}), ("undo", {})):
        sent = time.perf_counter()
        annotator.act("verify", card, action, **fields)
        yield time.perf_counter() - sent
        time.sleep(PAUSE_SECONDS)


def save_during(annotator, card, what, *arguments):
    """Save and undo one item for as long as the command runs."""
    waits, start = [], time.perf_counter()
    command = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL)
    while command.poll() is None:
        waits += save_and_undo(annotator, card)
    assert command.returncode == 0
    print(
        f"{what}: {time.perf_counter() - start:.1f} s; {len(waits)} saves, "
        f"median {median(waits):.2f} s, longest {max(waits):.2f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        run = {"store": stack.enter_context(postgres())} if options.postgres else {}
        workspace = fill(Workspace.create(folder / "w", {"run": run}), verified=False)
        write_rows(folder / "set.jsonl", copies("tydi-bn-train.jsonl.gz", options.size))
        server = stack.enter_context(Server(workspace))
        annotator = Annotator(httpx.Client(base_url=server.url, timeout=120), workspace, "A")
        card = annotator.take("verify")
        command = ("import", folder / "set.jsonl", "--workspace", workspace.root)
        save_during(annotator, card, "import", *command)
        save_during(annotator, card, "take-back", *command, "--take-back")


if __name__ == "__main__":
    main()
