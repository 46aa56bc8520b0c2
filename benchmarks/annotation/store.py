"""Stores of any size for the app's benchmarks: real articles and questions, paired at random."""

import random
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, String, cast, func, insert, literal, select, update

from annotation.audit.batches import open_audits
from annotation.queues.tally import count_ahead
from bnqa.bangla.text import one_line
from bnqa.batching import batched
from bnqa.files import read_jsonl
from bnqa.keys import Shares, split_of
from bnqa.records import Document, Evidence, Label, SummarySpan
from bnqa.store.examples import is_verified
from bnqa.store.identity import STORE_FILE
from bnqa.store.pages import save_documents
from bnqa.store.schema.app import leases, people
from bnqa.store.schema.core import (
    document_sets,
    documents,
    hints,
    items,
    pages,
    predictions,
    wordings,
)
from bnqa.store.schema.wiki import links
from bnqa.store.work import Judgement, append_labels
from bnqa.workspace import Workspace
from tests.support.needs import DATA
from tests.support.seed import article

CACHE = Path(__file__).parents[1] / ".cache" / "annotation"
QUESTIONS_A_PAGE = 3
AUTHORS = [f"annotator-{number:08}" for number in range(20)]


@cache
def articles() -> list[Document]:
    rows = read_jsonl(DATA / "wiki" / "bn-articles.jsonl.gz")
    return [article(row["title"], row["text"]) for _, row in rows if row["text"].strip()]


def questions(count: int) -> Iterator[tuple[int, str, int]]:
    """Each item's page, its question, and the number of the page's article."""
    rows = read_jsonl(DATA / "qa" / "tydi-bn-train.jsonl.gz")
    asked = [one_line(row["question"]) for _, row in rows]
    chance = random.Random(0)
    places = [number // QUESTIONS_A_PAGE + 1 for number in range(count)]
    chance.shuffle(places)
    for page in places:
        yield page, chance.choice(asked), page % len(articles())


def _seed(workspace: Workspace, count: int, unverified: float) -> None:
    chance, texts = random.Random(1), articles()
    evidence = Evidence(("an answer",), "A long answer of the usual length. " * 18)
    with workspace.store.write() as db:
        ids = save_documents(db, [(text, None) for text in texts])
        splits = {
            page: split_of(page, Shares(0.1, 0.1))
            for page in range(1, count // QUESTIONS_A_PAGE + 2)
        }
        rows = [{"id": page, "title": f"{page}", "split": split} for page, split in splits.items()]
        db.execute(insert(pages), rows)
        for batch in batched(questions(count), 10_000):
            made, worded, hinted = [], [], []
            for page, question, at in batch:
                item_id, verified = str(chance.getrandbits(63)), chance.random() >= unverified
                made.append(
                    {"id": item_id, "origin": "nq", "question_source": "translated"}
                    | {"question_en": "a question of about the usual length", "evidence": evidence}
                    | {"page_id": page, "document_id": ids[at], "question": question}
                    | {"verified_by": "simulated" if verified else None}
                )
                worded.append(
                    {"key": item_id, "item_id": item_id, "text": question, "author": "seed"}
                    | {"action": "verified" if verified else "proposed", "created_at": 0}
                    | {"made_by": "simulated"}
                )
                if verified and splits[page] == "train":
                    block = texts[at].blocks[0]
                    guess = Label("summary_only", summary=(SummarySpan(0, block.start, block.end),))
                    hinted.append(
                        {"item_id": item_id, "task": "single", "key": "", "suggestion": guess}
                        | {"document_ids": (ids[at],), "ranking": ((0, 0), (0, 1), (0, 2))}
                        | {"priority": chance.random()}
                    )
            for table, values in ((items, made), (wordings, worded), (hints, hinted)):
                db.execute(insert(table), values)


def _work(workspace: Workspace) -> None:
    """Months of work: 20 people verified and labelled most items, and a model answered the rest."""
    chance, now = random.Random(2), time.time()
    spans = {text.id: text.sentences()[:4] for text in articles()}
    with workspace.store.write() as db:
        db.execute(update(items).values(en_title="English " + cast(items.c.page_id, String)))
        titles = select(items.c.en_title, items.c.en_title, literal(now)).distinct()
        db.execute(insert(links).from_select(["en_title", "bn_title", "checked_at"], titles))
        verified = select(*items.c["id", "question", "document_id"]).where(is_verified)
        for batch in batched(db.execute(verified).all(), 10_000):
            rows = defaultdict(list)
            for item_id, question, document_id in batch:
                on = {"item_id": item_id, "question": question, "document_ids": (document_id,)}
                first, second = chance.sample(AUTHORS, 2)
                share = chance.random()
                answerers = [first, second][: (share < 0.7) + (share < 0.07)]
                for queue, author in [("verify", first), *(("answer", one) for one in answerers)]:
                    at = now - chance.uniform(0, 200 * 86_400)
                    rows[leases].append(
                        on
                        | {"id": chance.randbytes(16).hex(), "queue": queue, "author": author}
                        | {"state": "done", "seconds": chance.uniform(5, 120)}
                        | {"taken_at": at, "expires_at": at, "finished_at": at}
                    )
                for author in answerers or [None]:
                    start, end = spans[document_id][chance.random() < 0.2 and -1]
                    answer = ((start, min(start + 20, end)),)
                    label = Label("span", answer, (SummarySpan(0, start, end),))
                    if author:
                        key = chance.randbytes(16).hex()
                        who = {"key": key, "task": "single", "made_by": "simulated"}
                        rows[None].append(Judgement(label=label, author=author, **who, **on))
                        continue
                    guess = on | {"document_id": document_id, "model": "model", "label": label}
                    guess |= {"task": "single", "predictor": "model", "kind": "span", "round": 1}
                    guess |= dict.fromkeys(("confidence", "summary_confidence"), share)
                    rows[predictions].append(guess)
            append_labels(db, rows.pop(None, []))
            for table, values in rows.items():
                db.execute(insert(table), values)


def fresh_workspace(
    root: Path, count: int, settings: dict, unverified: float = 0, *, worked: bool = False
) -> Workspace:
    kept = CACHE / f"store-{count}-{unverified}{'-worked' * worked}"
    if not kept.exists():
        partial = kept.with_name("partial")
        shutil.rmtree(partial, ignore_errors=True)
        seeded = Workspace.create(partial, {})
        _seed(seeded, count, unverified)
        if worked:
            _work(seeded)
        seeded.store.engine.dispose()
        partial.rename(kept)
    root.mkdir(parents=True)
    shutil.copy(kept / STORE_FILE, root)
    return Workspace.create(root, {"simulated": True} | settings)


def _add_writing_and_rating(db: Connection) -> None:
    """Every page has its article to write on, and a few unverified questions were generated."""
    own = select(items.c.document_id).where(items.c.page_id == pages.c.id).limit(1)
    db.execute(update(pages).values(document_id=own.scalar_subquery()))
    first = select(func.min(pages.c.id), pages.c.document_id).group_by(pages.c.document_id)
    for page, document in db.execute(first).all():
        db.execute(update(documents).filter_by(id=document).values(page_id=page))
    some = items.c.verified_by.is_(None), items.c.page_id % 20 == 0
    db.execute(update(items).where(*some).values(question_source="generated"))


def team_workspace(root: Path, count: int) -> Workspace:
    """As a build leaves it: with an open audit, and with sets of an item's own article."""
    workspace = fresh_workspace(root, count, {}, 0.25, worked=True)
    one = '"' + items.c.document_id + '"'
    sets = select(items.c.id, literal(""), literal(3), "[" + one + "," + one + "," + one + "]")
    with workspace.store.write() as db:
        db.execute(insert(document_sets).from_select(document_sets.c.keys(), sets))
        team = [{"author": author, "name": author, "role": "annotator"} for author in AUTHORS]
        db.execute(insert(people), team)
        _add_writing_and_rating(db)
    open_audits(workspace, seed="benchmark")
    count_ahead(workspace)
    return workspace
