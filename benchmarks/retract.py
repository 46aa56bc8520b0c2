"""How long retracting one of 20 people takes in a large store, and how long others' saves wait."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from sqlalchemy import String, insert, literal, select

from benchmarks.annotation.store import fresh_workspace
from benchmarks.import_stall import save_and_undo, save_during
from bnqa.store.schema.app import leases, people
from bnqa.store.schema.core import wordings
from bnqa.workspace import Workspace
from tests.support.annotators import Annotator, Server

AUTHOR, NAME = "annotator-00000000", "Chad"


def add_person(workspace: Workspace) -> None:
    """The store has their labels and leases. This adds their verdicts on translations."""
    values = {"key": literal("app:", String) + leases.c.id, "text": leases.c.question}
    values |= {"action": literal("verified"), "made_by": literal("simulated")}
    values |= {"item_id": leases.c.item_id, "author": leases.c.author}
    values["created_at"] = leases.c.finished_at
    verified = select(*values.values()).where(leases.c.author == AUTHOR, leases.c.queue == "verify")
    with workspace.store.write() as db:
        db.execute(insert(people), {"author": AUTHOR, "name": NAME, "role": "annotator"})
        db.execute(insert(wordings).from_select(list(values), verified))


def time_preview(admin: Annotator) -> None:
    waits = []
    for _ in range(3):
        sent = time.perf_counter()
        reply = admin.client.get(f"/api/team/{AUTHOR}/work").json()
        waits.append(f"{1000 * (time.perf_counter() - sent):.0f}")
    print(f"preview: {', '.join(waits)} ms; {reply}")


def time_button(admin: Annotator, card: dict, undo: bool) -> None:
    """The server itself retracts, and so shares its process with the saves."""
    start, waits = time.perf_counter(), []
    state = admin.client.post(f"/api/team/{AUTHOR}/retract", json={"undo": undo}).json()["state"]
    replied = time.perf_counter() - start
    while state == "working":
        waits += save_and_undo(admin, card)
        state = admin.client.get(f"/api/team/{AUTHOR}/work").json()["state"]
    assert state == "done"
    print(
        f"button{', undo' * undo}: replied in {replied:.2f} s, "
        f"ended in {time.perf_counter() - start:.1f} s; "
        f"{len(waits)} saves, median {median(waits):.2f} s, longest {max(waits):.2f} s"
    )


def measure(workspace: Workspace) -> None:
    with Server(workspace) as server:
        admin = Annotator(httpx.Client(base_url=server.url, timeout=120), workspace, "A", "admin")
        card = admin.take("verify")
        admin.client.get("/api/queues")  # as the home page does, before the People page opens
        command = ("retract", NAME, "--workspace", workspace.root)
        for what, options in (("retract", ()), ("undo", ("--undo",))):
            time_preview(admin)
            save_during(admin, card, what, *command, *options)
        for undo in (False, True, False):
            time_preview(admin)
            time_button(admin, card, undo)
        time_preview(admin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=380_000)
    with tempfile.TemporaryDirectory() as folder:
        size = parser.parse_args().size
        workspace = fresh_workspace(Path(folder, "w"), size, {}, 0.25, worked=True)
        add_person(workspace)
        measure(workspace)


if __name__ == "__main__":
    main()
