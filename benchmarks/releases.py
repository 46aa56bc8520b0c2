"""Time `bnqa release`, `export`, `verify` and `diff` at the thesis's size, or a multiple.

python -m benchmarks.releases [--scale 10] [--words 486] [--only-release] [--keep]
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

from sqlalchemy import insert

from benchmarks.timing import timed
from bnqa.bangla.text import normalize, one_line, sentence_spans
from bnqa.batching import batched
from bnqa.files import read_jsonl
from bnqa.keys import Shares, split_of
from bnqa.records import WIKIPEDIA_LICENSE, Document, Label, SummarySpan, line_blocks
from bnqa.store.pages import save_documents
from bnqa.store.schema import core as tables
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tests.support.auditing import audit_to_the_end
from tests.support.cli import COMMAND
from tests.support.hub import publishing_to, running_hub
from tests.support.needs import DATA

CACHE = Path(__file__).parent / ".cache" / "releases"
QUESTIONS, ARTICLES, MULTI = 38_000, 30_000, 2_000
SHARES = Shares(0.1, 0.1)
HUMAN_SHARE = 0.1  # of training pages; people label every held-out page


class Corpus:
    """Distinct articles and questions, made by recombining real sentences and question words."""

    def __init__(self, words):
        self.words = words
        texts = (normalize(row["text"]) for _, row in read_jsonl(DATA / "wiki/bn-pool.jsonl.gz"))
        found = {text[start:end] for text in texts for start, end in sentence_spans(text)}
        self.sentences = sorted(one for one in found if 40 < len(one) < 400)
        self.mean = sum(len(one.split()) for one in self.sentences) / len(self.sentences)
        rows = read_jsonl(DATA / "qa/tydi-bn-train.jsonl.gz")
        self.vocabulary = [word for _, row in rows for word in one_line(row["question"]).split()]

    def article(self, number):
        """The article, and the spans of its sentences."""
        draw = random.Random(number)
        count = max(round(self.words / self.mean * draw.lognormvariate(-0.32, 0.8)), 4)
        text, spans = "", []
        for at, sentence in enumerate(draw.choices(self.sentences, k=count)):
            spans.append((len(text), len(text) + len(sentence)))
            text += sentence + ("\n" if at % 5 == 4 else " ")
        fields = {"url": f"https://bn.example.org/wiki/{number}", "revision_id": number}
        fields |= {"license": WIKIPEDIA_LICENSE, "blocks": line_blocks(text)}
        return Document(title=f"নিবন্ধ {number}", text=text, **fields), spans


def item_rows(corpus, number, page, document, spans, related):
    """An item's rows in each table, as a build and its annotators leave them."""
    draw = random.Random(-number)
    item, question = f"nq-{number}", " ".join(draw.choices(corpus.vocabulary, k=7)) + "?"
    row = {"id": item, "origin": "nq", "question_source": "translated", "verified_by": "human"}
    row |= {"question": question, "question_en": f"english question number {number}"}
    yield "items", row | {"page_id": page, "document_id": document.id}
    summary = tuple(SummarySpan(0, *span) for span in sorted(draw.sample(spans, 4)))
    start = summary[0].start
    answers = ((start, document.text.index(" ", start + 1)),)
    single = Label("span", answers, summary)
    labels = [("single", (document.id,), single)]
    if related:
        ids = (document.id, *related)
        yield "document_sets", {"item_id": item, "key": "", "size": 3, "document_ids": ids}
        labels.append(("multi", ids, Label("summary_only", summary=summary)))
    by_people = split_of(page, SHARES) != "train" or draw.random() < HUMAN_SHARE
    for at, (task, ids, label) in enumerate(labels):
        row = {"item_id": item, "question": question, "document_ids": ids, "label": label}
        if by_people:
            key = 2 * number + at
            row |= {"id": key, "key": str(key), "task": task, "kind": label.kind, "created_at": 0}
            row |= {"made_by": "human", "author": "a", "adjudicates": False}
            yield "labels", row | {"suggestion_shown": False}
            yield "gold", {"item_id": item, "task": task, "state": "settled", "label_id": key}
        else:
            row |= {"task": task, "kind": label.kind, "document_id": document.id, "round": 1}
            row |= dict.fromkeys(("confidence", "summary_confidence"), draw.random())
            yield "predictions", row | {"predictor": "reader", "model": "m"}


def fill(workspace, scale, words):
    corpus, articles, training = Corpus(words), round(ARTICLES * scale), []
    for batch in batched(range(1, articles + 1), 2000):
        order = ("pages", "page_titles", "items", "document_sets", "labels", "gold", "predictions")
        rows, documents = {name: [] for name in order}, []
        for page in batch:
            document, spans = corpus.article(page)
            documents.append((document, page))
            rows["pages"].append(
                {"id": page, "title": document.title, "split": split_of(page, SHARES)}
            )
            rows["page_titles"].append({"title": document.title, "page_id": page})
            for number in range(page, round(QUESTIONS * scale) + 1, articles):
                is_multi = number % (QUESTIONS // MULTI) == 0 and len(training) > 1
                related = training[-2:] if is_multi else None
                for table, row in item_rows(corpus, number, page, document, spans, related):
                    rows[table].append(row)
            if split_of(page, SHARES) == "train":
                training = [*training[-1:], document.id]
        with workspace.store.write() as db:
            for table in order:
                if table == "items":
                    save_documents(db, documents)
                if rows[table]:
                    db.execute(insert(getattr(tables, table)), rows[table])
    audit_to_the_end(workspace, says=lambda card: not card.planted)


def time_publishing(folder):
    with running_hub() as hub:
        env = os.environ | publishing_to(hub, folder.parent / "home")
        timed("publish, on loopback", *COMMAND, "publish", folder, "--repo", "lab/bangla", env=env)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--words", type=int, default=486, help="the mean length of an article")
    parser.add_argument("--step", choices=["fill", "all"], default="all")
    parser.add_argument("--only-release", action="store_true")
    parser.add_argument("--keep", action="store_true", help="keep the workspace for the next run")
    options = parser.parse_args()
    root = CACHE / f"{options.scale:g}x{options.words}"
    if options.step == "fill":
        shutil.rmtree(root, ignore_errors=True)
        fill(Workspace.create(root, {}), options.scale, options.words)
        (root / "filled").touch()
        return
    if not (root / "filled").exists():  # in a child, so that its memory is not counted below
        subprocess.run(
            [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--step=fill"], check=True
        )
    shutil.rmtree(root / "releases", ignore_errors=True)
    ours = timed("release, with its verification", *COMMAND, "release", "--workspace", root)
    timed("release with nothing changed", *COMMAND, "release", "--workspace", root)
    run, started = Run(Workspace.open(root)), time.process_time()
    folder = release(run)
    print(f"  of which the stage itself: {time.process_time() - started:.2f} CPU s")
    retrieval = "--release", folder, "--config", "retrieval", "--force"
    timed("export as a retrieval set", *COMMAND, "export", root / "retrieval", *retrieval)
    if not options.only_release:
        timed("verify", *COMMAND, "verify", folder)
        timed("diff", *COMMAND, "diff", folder, folder)
        script = "-m", "benchmarks.releases_baseline", root, root / "releases" / "baseline"
        theirs = timed("baseline: pandas and scikit-learn", sys.executable, *script)
        print(f"release is {theirs / ours:.2f} times as fast as the baseline")
        time_publishing(folder)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    print("rows:", {config: sum(of.values()) for config, of in manifest["counts"].items()})
    print("left out:", manifest["left_out"], "means:", manifest["statistics"]["qa"]["means"])
    print(f"size: {sum(file['bytes'] for file in manifest['files'].values()) / 1e6:.0f} MB")
    if not options.keep:
        shutil.rmtree(root)


if __name__ == "__main__":
    main()
