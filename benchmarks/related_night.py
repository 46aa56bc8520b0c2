"""The gather stage on a whole workspace: its first run, an idle one, and a night of 1% changes.

python -m benchmarks.related_night [QUESTIONS]
"""

import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import insert, update

from benchmarks import related_data as data
from bnqa.keys import split_of
from bnqa.store.pages import save_documents
from bnqa.store.tables import items, page_titles, pages
from bnqa.store.wiki_tables import lookups, snapshots
from bnqa.workspace import Workspace
from flows.stages.related import gather
from tests.support.bridges import Counting
from tests.support.seed import article

ARTICLE_WORDS = 300


def seed(db, questions):
    """Fetched articles with two links each, and questions of four words from one sentence."""
    chance, count = random.Random(0), questions * 30 // 38
    texts = list(data.made_up_texts([ARTICLE_WORDS] * count))
    titles = [f"{text.split()[0]} {at}" for at, text in enumerate(texts)]
    found = [
        article(title, text, see_also=tuple(chance.sample(titles, 2)))
        for title, text in zip(titles, texts, strict=True)
    ]
    ids, titles = [one.id for one in found], [one.title for one in found]
    rows = {
        pages: lambda at: {"id": at, "split": split_of(at), "document_id": ids[at]},
        page_titles: lambda at: {"page_id": at},
        snapshots: lambda at: {"address": "", "latest": "1", "fetched": "1"},
        lookups: lambda at: {"target": titles[at], "checked_at": 0},
    }
    for table, row in rows.items():
        db.execute(insert(table), [row(at) | {"title": titles[at]} for at in range(count)])
    save_documents(db, zip(found, range(count), strict=True))
    asked = []
    for number in range(questions):
        at = number % count
        sentence = chance.choice(texts[at].split("।")[:-1]).split()
        row = {"id": str(number), "origin": "nq", "question_source": "translated", "page_id": at}
        asked.append(row | {"document_id": ids[at], "question": " ".join(sentence[:4]) + " কী?"})
    db.execute(insert(items), asked)
    return found


def timed(name, run):
    run.gathered, started = 0, time.process_time()
    gather(run)
    print(
        f"{name}: {run.gathered:,} items, {time.process_time() - started:.2f} core-seconds",
        flush=True,
    )


def main():
    questions = int(sys.argv[1]) if len(sys.argv) > 1 else 38_000
    with tempfile.TemporaryDirectory() as folder:
        values = {"wiki": {"pages": folder}, "related": {"model": ""}}
        run = Counting(Workspace.create(Path(folder), values))
        with run.store.write() as db:
            found = seed(db, questions)
        timed("first run", run)
        timed("second run", run)
        with run.store.write() as db:
            for at in range(0, len(found), 100):
                edited = replace(found[at], text=found[at].text + " নতুন", revision_id=2)
                (new,) = save_documents(db, [(edited, at)])
                db.execute(update(pages).where(pages.c.id == at).values(document_id=new))
                db.execute(update(items).where(items.c.page_id == at).values(document_id=new))
        timed("1% of the articles revised", run)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:,.0f} MB")


if __name__ == "__main__":
    main()
