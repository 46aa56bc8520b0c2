import shutil
import subprocess
import sys
import zipfile

import pytest
from msgspec.structs import replace
from sqlalchemy import insert, select, update

from annotation.audit.report import read_audits
from bnqa.errors import UserError
from bnqa.records import Evidence, Label
from bnqa.store.database import get_metadata
from bnqa.store.examples import is_pseudo_label
from bnqa.store.pages import save_documents
from bnqa.store.schema.audit import audit_rows
from bnqa.store.schema.core import document_sets, hints, items, pages, predictions
from bnqa.store.schema.wiki import links
from bnqa.store.work import Wording, record_wording
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.label.audit import audit
from flows.stages.label.bundle import export_bundle, import_result
from flows.stages.label.inputs import find_gold, load, make_job
from flows.stages.label.predictions import predict
from flows.stages.label.state import with_bases
from flows.stages.label.suggest import suggest
from flows.stages.label.train import self_train
from tasks.label.card import SMALL_READER_FILE
from tasks.label.selftrain.bundle import read_bundle, train_bundle
from tests.support import rivers
from tests.support.auditing import audit_to_the_end
from tests.support.models import tiny_cross_encoder
from tests.support.seed import add_item, add_label, add_page


class Counting(Run):
    """Remembers which items each step was given."""

    def __init__(self, root):
        super().__init__(Workspace.open(root))
        self.given = {}

    def map(self, name, work, batches, **options):
        for batch, result in super().map(name, work, batches, **options):
            self.given.setdefault(name, []).extend(one.id for one in batch)
            yield batch, result


def add(run, examples, split, label=None, **columns):
    with run.store.write() as db:
        for one in examples:
            add_item(db, one.id, one.question, one.document, split=split, **columns)
            if one.label:
                add_label(db, one.id, one.label, **label or {})


def add_set(run, example, other, split="train"):
    with run.store.write() as db:
        save_documents(db, [(other, add_page(db, other, split))])
        ids = (example.document.id, other.id)
        row = {"item_id": example.id, "key": "test", "size": 2, "document_ids": ids}
        db.execute(insert(document_sets), row)


def fresh(root, **changes):
    Workspace.create(root, {"label": rivers.settings(**changes)})
    return Counting(root)


def note(run, name="labeller"):
    with run.store.read() as db:
        return get_metadata(db, name)


def pseudo(run, dataset="qa"):
    query = select(audit_rows).join(items, is_pseudo_label).where(audit_rows.c.subject == dataset)
    with run.store.read() as db:
        return {row.item_id: row for row in db.execute(query)}


def label_pool(run):
    for stage in (self_train, predict, audit):
        stage(run)


def reword(run, item_id, text):
    wording = Wording(
        key=text, item_id=item_id, action="verified", text=text, made_by="human", author="a"
    )
    with run.store.write() as db:
        record_wording(db, wording)


POOL = rivers.rivers(500, 510)


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    """Trained, with no certificate."""
    run = fresh(tmp_path_factory.mktemp("night") / "workspace")
    add(run, rivers.rivers(0, 100), "train")
    add(run, rivers.rivers(100, 115), "validation")
    add(run, rivers.unlabelled(POOL), "train")
    add(run, rivers.unlabelled(rivers.river(600)), "test")
    add(run, rivers.unlabelled(rivers.river(601)), "train", verified=False)
    label_pool(run)
    run.store.engine.dispose()
    return run.workspace.root


@pytest.fixture
def run(first_night, tmp_path):
    return Counting(shutil.copytree(first_night, tmp_path / "workspace"))


@pytest.fixture
def accepting(run, monkeypatch):
    """With no target precision, every prediction is a pseudo-label."""
    monkeypatch.setenv("BNQA_LABEL__PRECISION", "0")
    label_pool(accepting := Counting(run.workspace.root))
    return accepting


def test_a_pool_too_small_to_audit_gives_no_pseudo_labels_and_spends_nothing(run):
    assert note(run)["model"]
    assert pseudo(run) == {}
    with run.store.read() as db:
        assert set(db.scalars(select(predictions.c.item_id))) == {one.id for one in POOL}
        assert read_audits(db) == []


def test_the_readers_predictions_become_pseudo_labels_after_an_audit(run, monkeypatch):
    monkeypatch.setenv("BNQA_LABEL__PRECISION", "0.7")
    run, more = Counting(run.workspace.root), rivers.rivers(510, 580)
    add(run, rivers.unlabelled(more), "train")
    label_pool(run)
    assert pseudo(run) == {}
    assert_an_audit_certifies(run, POOL + more)


def assert_an_audit_certifies(run, pool):
    truth = {one.id: one.label.answers for one in pool}
    # A planted answer can be the right one where the reader is wrong, and would count as a miss.
    cards = audit_to_the_end(
        run.workspace, says=lambda one: not one.planted and one.label.answers == truth[one.item_id]
    )
    certified = pseudo(run)
    right = [row.label.answers == truth[one] for one, row in certified.items()]
    assert sum(right) >= 0.7 * len(right) > 20
    assert certified.keys().isdisjoint(card.item_id for card in cards if not card.planted)


def test_a_second_run_does_nothing_and_does_not_import_torch(accepting):
    suggest(run := accepting)
    script = (
        "import sys, pathlib; from bnqa.workspace import Workspace;"
        "from flows.runtime.run import Run;"
        "from flows.stages.label import audit, predictions, suggest, train;"
        "run = Run(Workspace.open(pathlib.Path(sys.argv[1])));"
        "train.self_train(run); predictions.predict(run); audit.audit(run); suggest.suggest(run);"
        "assert not {'torch', 'scipy'} & set(sys.modules)"
    )
    before = note(run), pseudo(run)
    subprocess.run([sys.executable, "-c", script, run.workspace.root], check=True)
    assert (note(run), pseudo(run)) == before


def test_only_changed_items_are_predicted_and_people_outrank_the_model(accepting):
    first, second, *_ = pseudo(run := accepting)
    model = note(run)["model"]
    reword(run, first, "নদীটির গভীরতা কত?")
    with run.store.write() as db:
        add_label(db, second, Label("none"))
    assert not {first, second} & pseudo(run).keys()

    again = Counting(run.workspace.root)
    label_pool(again)

    assert again.given == {"predict": [first]}
    assert note(run)["model"] == model


def test_training_waits_for_enough_new_gold_and_old_models_are_pruned(tmp_path):
    run = fresh(tmp_path, min_gold=8, retrain_growth=0.5, epochs=1, keep_models=1)
    models = []
    for number in range(5):
        add(run, rivers.river(number), "train")
        self_train(run)
        models.append(note(run)["model"])
        if number == 0:
            assert note(run)["messages"] == [
                "bnqa's own reader is trained after 4 more labels on training articles."
            ]

    # 4 labels, 8 (the least), 12 (half as many again), 16 (not yet), 20
    assert [models.index(model) for model in models] == [0, 1, 2, 2, 4]
    assert [path.name for path in run.workspace.models.iterdir()] == [models[-1]]


def test_a_model_is_dropped_when_an_article_that_it_learnt_becomes_held_out(tmp_path):
    run = fresh(tmp_path, epochs=1, precision=0, min_gold=8)
    add(run, rivers.rivers(0, 2) + rivers.unlabelled(rivers.river(2)), "train")
    label_pool(run)
    assert pseudo(run)
    with run.store.write() as db:
        moved = update(pages).where(pages.c.title == rivers.river(0)[0].page)
        db.execute(moved.values(split="test"))
    label_pool(run)
    assert note(run)["model"] is None
    assert pseudo(run) == {}


def test_with_no_target_all_three_datasets_get_pseudo_labels(tmp_path):
    run = fresh(tmp_path, precision=0, epochs=1)
    asked = rivers.unlabelled(rivers.river(9)[:1])
    add(run, [one for one in rivers.rivers(0, 3) if one.label.answers] + asked, "train")
    add_set(run, asked[0], rivers.river(10)[0].document)
    label_pool(run)
    assert [list(pseudo(run, name)) for name in ("qa", "sd-qbsum", "md-qbsum")] == [["9-0"]] * 3
    with run.store.read() as db:
        assert ["no guarantee" in one.describe() for one in read_audits(db)] == [True] * 3


def test_only_trusted_labels_on_training_pages_reach_the_job(tmp_path):
    run = fresh(tmp_path, rounds=1, english_warm_start=9)
    evidence = Evidence(("12 km",), "It is 12 km long.")
    kept, tested, leaky = rivers.river(0), rivers.river(1), rivers.river(2)[0]
    add(run, kept, "train", evidence=evidence)
    add(run, [tested[0], *rivers.unlabelled(tested[1:])], "test", evidence=evidence)
    add(run, [replace(leaky, question=tested[1].question.replace("?", " ?"))], "train")
    add(run, rivers.river(3), "train", {"made_by": "model"})
    add(run, rivers.river(4), "train", origin="generated", question_source="generated")
    add(run, rivers.river(5)[:1], "train", origin="tydi", question_source="native")
    add(run, rivers.unlabelled(rivers.river(9)[:1]), "train")
    add_set(run, kept[0], tested[0].document, "test")
    with run.store.write() as db:
        summary = Label("summary_only", summary=kept[0].label.summary)
        add_label(db, kept[0].id, summary, task="multi")
        labelled = find_gold(db, run.settings)
        job = make_job(db, run.workspace, labelled)

    assert [one.id for one in job.train] == ["0-0", "0-1", "0-2", "0-3", "5-0", "0-0"]
    assert job.train[-1].documents[1].text == ""
    assert [one.id for one in job.pool] == ["9-0"]
    assert sorted(one.id for one in job.warm_start) == [f"english:0-{at}" for at in range(4)]


def test_the_warm_start_counts_only_questions_with_an_english_answer(tmp_path):
    run = fresh(tmp_path, english_warm_start=4)
    add(run, rivers.unlabelled(rivers.rivers(0, 9)), "train", evidence=Evidence((), "It is long."))
    add(run, rivers.river(9), "train", evidence=Evidence(("12 km",), "It is 12 km long."))
    with run.store.read() as db:
        job = make_job(db, run.workspace, find_gold(db, run.settings))
    assert sorted(one.id for one in job.warm_start) == [f"english:9-{at}" for at in range(4)]


@pytest.mark.parametrize(("small_reader", "more"), [("small", 8), ("", 0)])
def test_the_small_reader_gets_more_english_labels(tmp_path, small_reader, more):
    run = fresh(tmp_path, english_warm_start=2, small_reader=small_reader)
    add(run, rivers.rivers(0, 3), "train", evidence=Evidence(("12 km",), "It is 12 km long."))
    with run.store.read() as db:
        job = make_job(db, run.workspace, find_gold(db, run.settings))
    assert (len(job.warm_start), len(job.small_warm_start)) == (2, more)
    assert len({one.id for one in job.warm_start + job.small_warm_start}) == 2 + more


def test_known_titles_put_an_english_answer_into_bangla(tmp_path):
    run = fresh(tmp_path)
    add(run, rivers.river(0)[:1], "train", evidence=Evidence(("the Bay of Bengal",)))
    with run.store.write() as db:
        row = {"en_title": "Bay of Bengal", "bn_title": "বঙ্গোপসাগর (সাগর)", "checked_at": 0}
        db.execute(insert(links), row)
        (example,) = load(db, "single", ["0-0"])
    assert example.evidence.short_answers == ("the Bay of Bengal", "বঙ্গোপসাগর")


def stored_hints(run):
    with run.store.read() as db:
        return {row.item_id: row for row in db.execute(select(hints))}


def test_before_any_gold_a_bounded_stock_of_hints_comes_from_the_english_answers(tmp_path):
    run = fresh(tmp_path, hints=3)
    asked = {one.id: one for one in (rivers.river(number)[0] for number in range(5))}
    for one in asked.values():
        length = int(one.answer_texts(one.label)[0])
        add(run, rivers.unlabelled([one]), "train", evidence=Evidence((f"{length} km",)))
    add(run, rivers.unlabelled(rivers.river(10)), "validation")
    add(run, rivers.unlabelled(rivers.river(11)), "train", verified=False)

    suggest(run)
    suggest(run)

    first = stored_hints(run)
    assert len(first) == len(run.given["suggest"]) == 3
    assert all(row.suggestion.answers == asked[key].label.answers for key, row in first.items())
    done = next(iter(first))
    with run.store.write() as db:
        add_label(db, done, asked[done].label)
    suggest(run)
    assert len(stored_hints(run)) == 3
    assert stored_hints(run).keys() <= asked.keys() - {done}


def test_after_training_hints_come_from_the_model(run):
    suggest(run)
    found = stored_hints(run)
    assert found.keys() == {one.id for one in POOL}
    assert sum(found[one.id].suggestion.answers == one.label.answers for one in POOL) >= 34
    assert all(0 <= row.priority <= 1 and row.ranking == ((0, 0),) for row in found.values())


@pytest.fixture
def bundled(tmp_path):
    run = fresh(tmp_path / "workspace", precision=0, epochs=1, train_on_cpu=False)
    add(run, rivers.rivers(0, 3) + rivers.unlabelled(rivers.river(3)), "train")
    add(run, rivers.river(5), "test")
    export_bundle(run, tmp_path / "job.zip")
    return run


def test_a_bundle_is_trained_elsewhere_and_checked_against_the_texts(bundled, tmp_path):
    job, _, pool = read_bundle(tmp_path / "job.zip")
    assert {one.id[0] for one in job.train + job.validation + pool} == set("0123")
    self_train(bundled)
    assert "waits for a GPU" in note(bundled)["messages"][0]
    bases = with_bases(bundled.workspace)
    with zipfile.ZipFile(tmp_path / "job.zip") as file:
        assert bases["reader"].encode() not in file.read("bundle.json")
    with pytest.raises(UserError, match="name it with --reader"):
        train_bundle(tmp_path / "job.zip", tmp_path / "result", {})
    train_bundle(tmp_path / "job.zip", tmp_path / "result", bases)
    reword(bundled, "3-1", "নদীটির গভীরতা কত?")

    import_result(bundled, tmp_path / "result")
    self_train(bundled)

    assert bundled.given["predict"] == ["3-1"]
    assert pseudo(bundled)["3-1"].question == "নদীটির গভীরতা কত?"
    with bundled.store.read() as db:
        assert set(db.scalars(select(predictions.c.model))) == {note(bundled)["model"]}
    assert len(pseudo(bundled)) == 4
    with pytest.raises(UserError, match="not trained on a bundle that this workspace exported"):
        import_result(fresh(tmp_path / "other"), tmp_path / "result")


def test_the_small_reader_travels_in_a_bundle(tmp_path):
    run = fresh(tmp_path / "workspace", small_reader=tiny_cross_encoder())
    add(run, rivers.rivers(0, 3) + rivers.unlabelled(rivers.river(3)), "train")
    export_bundle(run, tmp_path / "job.zip")
    bases, result = with_bases(run.workspace), tmp_path / "result"
    others = {name: bases[name] for name in ("reader", "summariser")}
    with pytest.raises(UserError, match="name it with --small-reader"):
        train_bundle(tmp_path / "job.zip", result, others)
    train_bundle(tmp_path / "job.zip", result, bases)

    moved = (result / SMALL_READER_FILE).rename(tmp_path / "moved")
    with pytest.raises(UserError, match="holds no small-reader"):
        import_result(run, result)
    moved.rename(result / SMALL_READER_FILE)
    import_result(run, result)

    kept = run.workspace.models / note(run)["model"] / SMALL_READER_FILE
    assert kept.read_bytes() == (result / SMALL_READER_FILE).read_bytes()
    assert note(run)["small_reader"] == tiny_cross_encoder()


def test_a_bundles_predictions_become_pseudo_labels_after_an_audit(tmp_path):
    run, pool = fresh(tmp_path / "workspace", precision=0.7, epochs=4), rivers.rivers(500, 570)
    add(run, rivers.rivers(0, 100) + rivers.unlabelled(pool), "train")
    add(run, rivers.rivers(100, 115), "validation")
    export_bundle(run, tmp_path / "job.zip")
    train_bundle(tmp_path / "job.zip", tmp_path / "result", with_bases(run.workspace))

    import_result(run, tmp_path / "result")

    assert (run.given, pseudo(run)) == ({}, {})
    assert_an_audit_certifies(run, pool)


def test_an_edited_or_cut_bundle_is_refused(bundled, tmp_path):
    with zipfile.ZipFile(tmp_path / "job.zip") as file:
        text = file.read("bundle.json").decode()
    with zipfile.ZipFile(tmp_path / "edited.zip", "w") as file:
        file.writestr("bundle.json", text.replace("মাছ", "গাছ"))
    (tmp_path / "cut.zip").write_bytes((tmp_path / "job.zip").read_bytes()[:-30])
    with pytest.raises(UserError, match="changed after export"):
        read_bundle(tmp_path / "edited.zip")
    with pytest.raises(UserError, match="not a whole training bundle"):
        read_bundle(tmp_path / "cut.zip")
