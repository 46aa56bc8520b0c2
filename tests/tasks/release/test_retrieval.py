import csv

import pytest

from bnqa.errors import UserError
from bnqa.files import read_jsonl
from bnqa.records import Label
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tasks.release.retrieval import write_retrieval
from tests.support.cli import bnqa
from tests.support.docs import run_example
from tests.support.needs import ROOT
from tests.support.releases import BIRD, FAIR, FORT, POET, RIVER, fill
from tests.support.seed import add_item, add_label, article

LINES = [f"{number} নম্বর স্তম্ভ। " + "এটি লাল পাথরে গড়া। " * 20 + "শেষ।" for number in range(4)]
LONG = article("স্তম্ভ", "\n".join(LINES))
ODD_ID = 'a\t"b"'


def span(text):
    start = LONG.text.index(text)
    return start, start + len(text)


def load(folder):
    """As BEIR's loader reads it."""
    corpus, queries = (
        {row["_id"]: row["text"] for _, row in read_jsonl(folder / name)}
        for name in ("corpus.jsonl", "queries.jsonl")
    )
    qrels = {}
    for path in (folder / "qrels").iterdir():
        header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t")
        assert header == ["query-id", "corpus-id", "score"]
        for query, passage, score in rows:
            qrels.setdefault(path.stem, {}).setdefault(query, {})[passage] = int(score)
    return corpus, queries, qrels


def test_each_answer_has_the_passage_that_holds_it(workspace, tmp_path):
    with fill(workspace).store.write() as db:
        add_item(db, ODD_ID, "কোন স্তম্ভ উঁচু?", LONG, split="test")
        add_label(db, ODD_ID, Label("span", (span("3 নম্বর"), span("0 নম্বর"), span("0"))))
        add_item(db, "across", "কোথায় লেখা ভেঙেছে?", LONG)
        add_label(db, "across", Label("span", (span("শেষ।\n2 নম্বর"),)))
    folder = tmp_path / "beir"
    done = bnqa("export", folder, "--release", release(Run(workspace)), "--config", "retrieval")
    assert done.stdout == f"Wrote 5 questions to {folder}.\n"
    assert "2 questions are not queries" in done.stderr
    corpus, queries, qrels = load(folder)
    first, second, third, last = LONG.text.split("\n")
    short = [one.text for one in (RIVER, POET, FORT, BIRD, FAIR)]
    assert sorted(corpus.values()) == sorted([*short, first, f"{second}\n{third}", last])
    assert {
        split: {query: [corpus[one] for one in found] for query, found in judged.items()}
        for split, judged in qrels.items()
    } == {
        "train": {"river": [RIVER.text], "poet": [POET.text]},
        "test": {"fair": [FAIR.text], ODD_ID: [last, first], "across": [f"{second}\n{third}"]},
    }
    assert (len(queries), queries["fair"]) == (5, "পৌষের মেলা কত দিন চলে?")


def test_the_manuals_example_scores_it(sound_release, tmp_path, monkeypatch):
    import sentence_transformers
    from sentence_transformers.sentence_transformer.modules import BoW

    def bag_of(*words):
        return build(modules=[BoW(list(words))], device="cpu")

    build = sentence_transformers.SentenceTransformer
    monkeypatch.setattr(sentence_transformers, "SentenceTransformer", lambda _: bag_of("পৌষের"))
    monkeypatch.chdir(tmp_path)
    write_retrieval(sound_release, tmp_path / "beir")
    example = run_example("releases.md", "As a retrieval set")
    assert example["scores"]["cosine_ndcg@10"] == 1
    train = {query: set(found) for query, found in load(tmp_path / "beir")[2]["train"].items()}
    evaluator = type(example["evaluator"])(example["queries"], example["corpus"], train)
    assert evaluator(bag_of("নীলগঙ্গা", "অমল"))["cosine_accuracy@1"] == 1
    assert evaluator(bag_of("নীলগঙ্গা", "একটি"))["cosine_accuracy@1"] == 0.5


def test_one_split_and_a_second_export(sound_release, tmp_path):
    write_retrieval(sound_release, tmp_path, split="test")
    corpus, queries, qrels = load(tmp_path)
    assert (len(corpus), list(queries), list(qrels)) == (5, ["fair"], ["test"])
    with pytest.raises(UserError, match=r"corpus\.jsonl exists already"):
        write_retrieval(sound_release, tmp_path)
    with pytest.raises(UserError, match="none of these rows has an answer span"):
        write_retrieval(sound_release, tmp_path, split="validation", force=True)
    assert load(tmp_path) == (corpus, queries, qrels)
    write_retrieval(sound_release, tmp_path, split="train", force=True)
    corpus, queries, qrels = load(tmp_path)
    assert (set(corpus.values()), list(qrels)) == ({RIVER.text, POET.text, FORT.text}, ["train"])


def test_wrong_folders_are_refused_and_format_1_is_read(folder, tmp_path):
    (tmp_path / "file").touch()
    for source, out, message in (
        (folder, folder / "beir", "is in the release"),
        (folder, tmp_path / "file", "is a file"),
        (tmp_path / "none", tmp_path / "beir", "is not a release"),
    ):
        with pytest.raises(UserError, match=message):
            write_retrieval(source, out, force=True)
    assert write_retrieval(ROOT / "tests/formats/1/release", tmp_path / "beir")["queries"] == 3
