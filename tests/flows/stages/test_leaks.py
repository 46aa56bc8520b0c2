import logging

import pytest

from annotation.exchange.importing import import_file
from bnqa.bangla.text import normalize
from bnqa.files import read_jsonl
from bnqa.keys import digest, split_of
from bnqa.records import Label
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.label.bundle import export_bundle
from flows.stages.label.inputs import find_gold, make_job
from flows.stages.release.exporting import export_labels, export_translations
from flows.stages.release.stage import release
from tasks.label.selftrain.bundle import read_bundle
from tasks.release.leaks import Benchmarks
from tasks.release.manifest import read_manifest
from tasks.release.verify import verify
from tests.support.files import jsonl
from tests.support.releases import BIRD, FAIR, POET, RIVER, answer, rewrite, rows_of
from tests.support.seed import add_item, add_label, article
from tests.support.stubs import stub, stub_row

PASSAGE = (
    "লালগড় দুর্গের চারটি ফটক পাথর কেটে বানানো। উত্তরের ফটক পেরোলে রাজার পুরনো বাগান, গভীর দিঘি, "
    "ঘোড়ার আস্তাবল, অস্ত্রের ঘর, শস্যের গোলা চোখে পড়ে। শীতকালে দূর গ্রামের মানুষ মেলা দেখতে আসে।"
)
OTHER = "শ্বেতা নদী চারটি জেলা পেরিয়ে সাগরে মেশে। জেলেরা ভোরে নৌকা ভাসিয়ে ইলিশ ধরে।"
FORT = article("লালগড়", f"লালগড় একটি প্রাচীন দুর্গ।\n{PASSAGE}\nএখন এটি জাদুঘর।")


def untitled(name, text, question, split="train"):
    contexts = (normalize(f"{text} {number}") for number in range(1000))
    context = next(one for one in contexts if split_of(digest(one)) == split)
    return {"id": name, "context": context, "question": question, "answer": "চারটি"}


def trained_on(workspace):
    with workspace.store.read() as db:
        job = make_job(db, workspace, find_gold(db, workspace.settings))
    return [one.id for one in job.train + job.warm_start + job.small_warm_start]


def test_an_untitled_copy_of_a_page_held_out_later_is_not_trained_on(workspace, tmp_path):
    copy = untitled("copy", PASSAGE, "ফটক কয়টি?")
    other = untitled("other", OTHER, "জেলা কয়টি?")
    import_file(workspace, jsonl(tmp_path / "set.jsonl", copy, other))

    assert trained_on(workspace) == ["set:copy", "set:other"]
    with workspace.store.write() as db:
        add_item(db, "held", "দুর্গটি কে গড়েন?", FORT, split="test")
    assert trained_on(workspace) == ["set:other"]


def test_an_article_that_a_held_out_import_copies_is_not_trained_on_or_released(tmp_path):
    workspace = Workspace.create(tmp_path / "w", {"release": {"imports": {"set": "CC0"}}})
    with workspace.store.write() as db:
        add_item(db, "fort", "দুর্গটি এখন কী?", FORT, split="train")
        add_label(db, "fort", answer(FORT, "জাদুঘর"))
        add_item(db, "river", "নীলগঙ্গা নদী কত লম্বা?", RIVER, split="train")
        add_label(db, "river", answer(RIVER, "২১০"))
    assert trained_on(workspace) == ["fort", "river"]
    copy = untitled("copy", PASSAGE, "ফটক কয়টি?", "test")
    import_file(workspace, jsonl(tmp_path / "set.jsonl", copy))
    assert trained_on(workspace) == ["river"]

    folder = release(Run(workspace))
    ids = [[row["id"] for row in rows_of(folder, "qa", split)] for split in ("train", "test")]
    assert ids == [["river"], ["set:copy"]]
    rewrite(folder, "qa", "train", lambda rows: rows[0].update(context=RIVER.text + FORT.text))
    assert verify(folder, Benchmarks()).faults["held-out page"] == 1


LEAKS = {
    "article is held out": 2,
    "article is in a benchmark": 1,
    "near-duplicate of a held-out question": 1,
    "question is in a benchmark": 1,
}


@pytest.fixture
def leaky(tmp_path):
    """One training label that is safe, and five that leak. The held-out item has no label."""
    known = {"title": POET.title, "context": "ক", "question": "পাখিটি শীতে কোথায় যায়?"}
    settings = {"imports": {"set": "CC0"}, "benchmarks": [str(jsonl(tmp_path / "b.jsonl", known))]}
    workspace = Workspace.create(tmp_path / "w", {"release": settings})
    import_file(workspace, jsonl(tmp_path / "set.jsonl", untitled("copy", PASSAGE, "ফটক কয়টি?")))
    with workspace.store.write() as db:
        add_item(db, "held", "দুর্গটি কে কবে গড়েন?", FORT, split="test")
        for name, question, document in [
            ("safe", "নীলগঙ্গা নদী কত লম্বা?", RIVER),
            ("same text", "এখন এটি কী?", article("অন্য নাম", FORT.text)),
            ("same question", "দুর্গটি কবে কে গড়েন?", FAIR),
            ("known article", "কবির জন্ম কবে?", POET),
            ("known question", known["question"], BIRD),
        ]:
            for item_id in (name, f"{name}, unlabelled"):
                add_item(db, item_id, question, document, split="train")
            add_label(db, name, Label("none"))
    return workspace


def ids_in(path):
    return [row["id"] for _, row in read_jsonl(path)]


@pytest.mark.parametrize("split", ["train", None])
def test_an_export_leaves_out_and_counts_what_the_release_does(leaky, tmp_path, caplog, split):
    with caplog.at_level(logging.INFO, "bnqa"):
        export_labels(leaky, tmp_path / "out.jsonl", split=split)
    assert ids_in(tmp_path / "out.jsonl") == ["safe"]
    assert set(caplog.messages) == {
        f"Left {n} out of the export: {why}" for why, n in LEAKS.items()
    }
    assert read_manifest(release(Run(leaky))).left_out["qa"] == LEAKS


def test_training_and_bundles_leave_out_what_the_release_does(leaky, tmp_path):
    assert trained_on(leaky) == ["safe"]
    export_bundle(Run(leaky), tmp_path / "bundle.zip")
    job, _, unlabelled = read_bundle(tmp_path / "bundle.zip")
    assert [one.id for one in job.train] == ["safe"]
    assert {one.id for one in job.pool + unlabelled} == {"safe, unlabelled"}


def test_training_translations_repeat_no_held_out_or_benchmark_question(leaky, tmp_path):
    export_translations(leaky, tmp_path / "out.jsonl", split="train")
    found = {one.partition(",")[0] for one in ids_in(tmp_path / "out.jsonl")}
    assert found == {"safe", "same text", "known article"}


def test_stubs_are_released_and_a_copy_of_a_held_out_one_is_not(tmp_path):
    workspace = Workspace.create(tmp_path / "w", {"release": {"imports": {"set": "CC0"}}})
    splits = {number: split_of(stub(number)[0]) for number in range(300)}
    held = next(number for number, split in splits.items() if split == "test")
    copy = untitled("copy", stub(held)[1], "কোন দেশের?") | {"answer": "বাংলাদেশের"}
    import_file(workspace, jsonl(tmp_path / "set.jsonl", *map(stub_row, splits), copy))
    training = {f"set:{number}" for number, split in splits.items() if split == "train"}
    assert set(trained_on(workspace)) == training
    folder = release(Run(workspace))
    assert read_manifest(folder).left_out["qa"] == {"article is held out": 1}
    assert not verify(folder, Benchmarks()).faults
