"""From saved pages and a pool, through gathering and self-training, to multi-document rows."""

import pytest
from sqlalchemy import select

from bnqa.records import Label, SummarySpan
from bnqa.store.examples import load_examples
from bnqa.store.schema.core import items
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.collect.clean import clean
from flows.stages.collect.fetch import fetch
from flows.stages.collect.link import link
from flows.stages.collect.scan import scan
from flows.stages.collect.translate import translate
from flows.stages.label.predictions import predict
from flows.stages.label.train import self_train
from flows.stages.related.gather import gather
from flows.stages.release.stage import release
from tasks.release.read import read_rows
from tests.support.bridges import write_pool
from tests.support.corpus import Corpus
from tests.support.models import tiny_encoder
from tests.support.seed import add_label

pytestmark = pytest.mark.slow


def gold_summary(example, answer):
    found = (
        SummarySpan(at, start, end)
        for at, document in enumerate(example.documents)
        for start, end in document.sentences()
        if answer in document.text[start:end] and example.question[:-4] in document.text[start:end]
    )
    return tuple(found)


def test_multi_document_labels_train_a_model_whose_summaries_are_released(tmp_path):
    corpus = Corpus(40, 80)
    values = corpus.write(tmp_path)
    # Reordered, so that the pool tells of each fact without copying its article.
    told = [" ".join(one["summary"][0].removesuffix("।").split()[::-1]) for one in corpus.questions]
    values["related"]["pools"] = [write_pool(tmp_path / "pool.jsonl", told)]
    models = {"reader": tiny_encoder(), "small_reader": "", "summariser": tiny_encoder()}
    values["label"] = models | {"min_gold": 5, "precision": 0, "rounds": 1, "max_steps": 3}
    values["release"] = {"unverified_translations": True}
    run = Run(Workspace.create(tmp_path / "workspace", values))
    for stage in (scan, link, fetch, clean, translate, gather):
        stage(run)
    answers = {one["id"]: one["answer"] for one in corpus.questions[:40]}
    with run.store.write() as db:
        for example in load_examples(db, "multi", list(answers)):
            answer, summary = answers[example.id], gold_summary(example, answers[example.id])
            start = example.document.text.index(answer, summary[0].start)
            add_label(db, example.id, Label("span", ((start, start + len(answer)),), summary[:1]))
            add_label(db, example.id, Label("summary_only", summary=summary), task="multi")
        ids = db.scalars(select(items.c.id)).all()
        gathered = {one.id: one.documents for one in load_examples(db, "multi", ids)}
    self_train(run)
    predict(run)
    rows = list(read_rows(release(run), "md-qbsum"))

    assert {row["label_source"] for row in rows} == {"human", "pseudo"}
    for row in rows:
        texts = [document["text"] for document in row["documents"]]
        assert texts == [document.text for document in gathered[row["id"]]]
        spans = row["summary_spans"]
        assert row["summary"] == " ".join(
            texts[s["document"]][s["start"] : s["end"]] for s in spans
        )
    licences = {document["license"] for row in rows for document in row["documents"]}
    assert licences == {"CC BY-SA 4.0", "CC BY 4.0"}
