"""Every endpoint of the app, on a store with months of work in it.

python -m benchmarks.annotation.endpoints [--items 380000] [--workspace FOLDER]

A workspace that is named is kept, so a second run has its search index from the start.
"""

import argparse
import os
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import httpx
from sqlalchemy import select

from annotation.queues.definitions import QUEUES
from annotation.queues.tally import count_ahead
from benchmarks.annotation.store import AUTHORS, team_workspace
from benchmarks.annotation.timing import Timings
from bnqa.store.agreement import CRITERIA
from bnqa.store.schema.audit import audit_cards
from bnqa.workspace import Workspace
from tests.support.annotators import Annotator, Server, action
from tests.support.browsing import events_of, search, send_back

REPEATS = 5
VERDICTS = 40
CHECKS = 20


def time_queue(timed: Timings, person: Annotator, queue: str, when: str = "") -> None:
    began, reply = time.perf_counter(), timed(f"open {queue}{when}", person.turn, queue, want=3)
    while reply["state"] == "open" and not reply["cards"]:
        time.sleep(0.5)
        reply = timed(f"open {queue}{when}", person.turn, queue, want=3)
    cards = reply["cards"]
    print(f"{queue}{when}: {len(cards)} items after {time.perf_counter() - began:.1f} s")
    for _ in range(REPEATS if cards else 0):
        card = cards.pop(0)
        done = action(card, "answer", kind="none")
        if queue == "verify":
            done = action(card, "accept", text=card["question"])
        elif queue == "write":
            done = action(card, "write", text=f"এটি কবে হয়েছিল {time.time_ns()}?")
        elif queue == "rate":
            done = action(card, "rate", **dict.fromkeys(CRITERIA, 4))
        turn = {"action": done, "want": 1, "holding": [one["lease"] for one in cards]}
        cards += timed(f"submit in {queue}{when}", person.turn, queue, **turn)["cards"]
        if not cards:
            break
    person.turn(queue, release=[one["lease"] for one in cards])


def time_audit(timed: Timings, workspace: Workspace, person: Annotator) -> None:
    """Five verdicts a second, far faster than people work, so that draws run beside them."""
    judged = 0
    reply = timed("open audit", person.turn, "audit", want=1)
    while reply["state"] == "open" and judged < VERDICTS:
        turn = {}
        for card in reply["cards"]:
            with workspace.store.read() as db:
                is_planted = db.scalar(select(audit_cards.c.planted).filter_by(id=card["item"]))
            # With one real card in twelve wrong, the audit stays open.
            is_right = not is_planted and judged % 12 > 0
            turn["action"] = action(card, "judge", marks=dict.fromkeys(card["parts"], is_right))
            judged += 1
        reply = timed("submit in audit", person.turn, "audit", want=1, **turn)
        time.sleep(0.2)
        if judged % 10 == 0:
            timed("open an empty audit", person.turn, "audit-multi", want=1)
    print(f"{judged} verdicts")


def time_searches(timed: Timings, admin: Annotator, annotator: Annotator) -> None:
    today = date.today()
    week = {"since": str(today - timedelta(6)), "until": str(today)}
    filters = {
        "everything": {},
        "a rare word": {"text": "হুমায়ূন"},
        "a common word": {"text": "কী"},
        "an absent word": {"text": "কাঠঠোকরাদের"},
        "three words": {"text": "বাংলাদেশের প্রথম কে"},
        "the last page": {"page": 7000},
        "a person": {"person": AUTHORS[0]},
        "a split": {"split": "test"},
        "a state": {"state": "disputed"},
        "an absent state": {"state": "dropped"},
        "a predictor": {"predictor": "model"},
        "a week": week,
        "an empty year": {"since": "2001-01-01", "until": "2001-12-31"},
        "all but a person": {"text": "কী", "split": "train", "state": "settled"} | week,
    }
    for name, given in filters.items():
        for _ in range(REPEATS):
            reply = timed(f"search: {name}", search, admin, **given)
        print(f"search: {name}: {reply['total']:,} items")
    for _ in range(REPEATS):
        timed("search: an annotator's own", search, annotator, "কী")
    for hit in search(admin, person=annotator.author, state="settled")["hits"][: 3 * REPEATS]:
        events = timed("an item's page", events_of, admin, hit["id"])
        for own in events:
            how = own["author"], own["action"], own.get("made_by", "human"), "stands" in own
            if how == (annotator.author, "labelled", "human", True):
                status = timed("send back", send_back, admin, hit["id"], own, seen=len(events))
                assert status == 200
                break
        timed("open a correction", admin.reopen, "review", hit["id"])


def time_pages(timed: Timings, admin: Annotator, annotator: Annotator, when: str = "") -> None:
    paths = ["/", "/static/main.js", f"/join/{admin.token}"]
    names = "me", "queues", "plan", "dashboard", "rulings", "rulings?search=কী", "quality", "team"
    more = "checks", "checks/proposed", "guidelines", f"team/{AUTHORS[1]}/work", "search?text=কী"
    for path in paths + [f"/api/{name}" for name in (*names, *more)]:
        for _ in range(REPEATS):
            name = "/join" if "join" in path else path
            assert timed(name + when, admin.client.get, path).status_code < 400, path
    timed(f"/api/sent-back{when}", annotator.client.get, "/api/sent-back").raise_for_status()


def time_changes(timed: Timings, admin: Annotator) -> None:
    def post(name: str, path: str, /, **body: object) -> dict:
        return timed(name, admin.client.post, f"/api/{path}", json=body).raise_for_status().json()

    for hit in search(admin, split="train", state="settled")["hits"][:CHECKS]:
        asked = {"params": {"item": hit["id"]}}
        markable = timed("/api/checks/item", admin.client.get, "/api/checks/item", **asked)
        for is_marked in (True, False, True) if markable.json() else ():
            post("mark or unmark a check", "checks", item=hit["id"], marked=is_marked)
    guest = post("invite", "team/invite", name="guest", renew=True)["author"]
    post("revoke", f"team/{guest}/revoke")


def time_app(timed: Timings, workspace: Workspace) -> None:
    server = Server(workspace)
    began = time.perf_counter()
    with server:
        print(f"bnqa serve listens after {time.perf_counter() - began:.1f} s")
        admin, annotator = (
            Annotator(httpx.Client(base_url=server.url, timeout=120), workspace, *person)
            for person in (("admin", "admin"), (AUTHORS[0],))
        )
        time_pages(timed, admin, annotator, ", just after the start")
        for queue in ("verify", "answer", "multi"):
            time_queue(timed, annotator, queue, ", just after the start")
        while not search(admin)["is_complete"]:
            time.sleep(1)
        print(f"the search index is current after {time.perf_counter() - began:.0f} s")
        for queue in (*QUEUES, "write"):
            if not queue.startswith("audit"):
                time_queue(timed, admin, queue)
        time_audit(timed, workspace, admin)
        time_searches(timed, admin, annotator)
        time_changes(timed, admin)
        time_pages(timed, admin, annotator)
        with workspace.store.write():  # as an import does, this outdates the counts and the index
            pass
        time_pages(timed, admin, annotator, ", just after an import")
        time_queue(timed, annotator, "verify", ", just after an import")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=380_000)
    parser.add_argument("--workspace", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = given.workspace or Path(folder, "workspace")
        workspace = Workspace.open(root) if root.exists() else team_workspace(root, given.items)
        count_ahead(workspace)
        os.sync()
        timed = Timings()
        try:
            time_app(timed, workspace)
        finally:
            timed.report()


if __name__ == "__main__":
    main()
