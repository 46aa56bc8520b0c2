"""The commands that manage a team and its audits, on a store with months of work in it.

python -m benchmarks.annotation.commands [--items 38000] [--workspace FOLDER]

A workspace that is named is changed, so name a copy.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sqlalchemy import case, select, update

from annotation.audit.report import verdicts_wanted
from annotation.exchange.audits.rows import ID_START
from benchmarks.annotation.store import AUTHORS, articles, team_workspace
from benchmarks.timing import timed
from bnqa.files import read_jsonl
from bnqa.store.schema.app import leases
from bnqa.store.schema.audit import audit_cards
from bnqa.store.schema.core import items, labels, pages
from bnqa.workspace import Workspace
from tests.support.chat import ChatServer, chat_settings, finding
from tests.support.cli import COMMAND
from tests.support.files import jsonl

AUDITOR = AUTHORS[0]
SHEET_ROWS = 200
CHAT_TOKENS = 200_000


def run(line: str, name: str = "") -> None:
    timed(name or line, *COMMAND, *line.split())


def make_workspace(root: Path, size: int) -> None:
    team_workspace(root, size).store.close()


def time_reading(workspace: Workspace) -> None:
    with workspace.store.read() as db:
        item_id = db.scalar(select(labels.c.item_id).limit(1))
    for line in ("status", "plan", "people", "use-store"):
        run(line)
    run(f"show {item_id}", "show")
    run("search কী", "search, the first")
    run("search কী", "search, 1,000 hits at most")


def time_audit(workspace: Workspace) -> None:
    """One sheet, on which every real row is right and every planted one is caught."""
    with workspace.store.read() as db:
        if not +verdicts_wanted(db):
            print("There are too few predictions for an audit.")
            return
    run(f"export sheet.jsonl --batch audit --size {SHEET_ROWS}")
    planted = select(ID_START + leases.c.id).join(audit_cards, audit_cards.c.id == leases.c.card_id)
    with workspace.store.read() as db:
        wrong = set(db.scalars(planted.where(audit_cards.c.planted)))
    rows = [row for _, row in read_jsonl(Path("sheet.jsonl"))]
    verdicts = ({"verdict": "wrong" if row["id"] in wrong else "right"} for row in rows)
    jsonl(Path("sheet.jsonl"), *map(dict.__or__, rows, verdicts))
    run(f"import sheet.jsonl --author {AUDITOR}", f"import, {len(rows)} verdicts")


def time_retracting() -> None:
    for option in ("--dry-run", "", "--undo"):
        run(f"retract {AUDITOR} {option}", f"retract {option}")
    run("search কী", "search, after those")
    run(f"retract {AUDITOR}", "retract, again")  # so that no prediction stays certified


def write_predictions() -> int:
    """Each answer is its article's first word."""
    count = 0
    with Path("answers.jsonl").open("w") as file:
        for count, (_, row) in enumerate(read_jsonl(Path("pool.jsonl")), 1):
            word = row["context"].split(maxsplit=1)[0]
            answer = {"answer": word, "answer_start": row["context"].index(word)}
            print(json.dumps({"id": row["id"], "confidence": 1 / count} | answer), file=file)
    return count


def separate_splits(workspace: Workspace) -> None:
    """The store reuses articles and questions, so the leak check would leave out all of them."""
    is_held_out = pages.c.id % len(articles()) % 20 == 0
    held_out = items.c.page_id.in_(select(pages.c.id).where(is_held_out))
    with workspace.store.write() as db:
        db.execute(update(pages).values(split=case((is_held_out, "test"), else_="train")))
        db.execute(update(items).where(held_out).values(question="প্রশ্ন " + items.c.id))


def time_predictors() -> None:
    run("export pool.jsonl --kind unlabelled")
    run("import answers.jsonl --kind predictions", f"import, {write_predictions():,} predictions")
    run("self-train", "self-train, which opens their audit")
    run("import answers.jsonl --kind predictions --take-back", "import --take-back")
    server = ChatServer(finding(r"[০-৯]+"))
    with chat_settings(server, budget=CHAT_TOKENS) as chat:
        os.environ |= {f"BNQA_CHAT__{name.upper()}": str(value) for name, value in chat.items()}
        run("self-train", "self-train, with a chat model")
    print(f"{len(server.prompts):,} requests to the chat model")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=38_000)
    parser.add_argument("--workspace", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = (given.workspace or Path(folder, "workspace")).resolve()
        if not root.exists():
            # In a process of its own, or its memory would count as each command's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(make_workspace, root, given.items).result()
        os.chdir(folder)
        os.environ |= {"BNQA_WORKSPACE": str(root), "BNQA_LABEL__HINTS": "0"}
        os.environ["BNQA_LABEL__MIN_GOLD"] = str(10**9)  # no reader is trained
        workspace = Workspace.open(root)
        time_reading(workspace)
        time_audit(workspace)
        time_retracting()
        separate_splits(workspace)
        time_predictors()


if __name__ == "__main__":
    main()
