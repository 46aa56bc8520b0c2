import pytest
from sqlalchemy import select, update

from annotation.audit.batches import open_audits
from annotation.exchange.predictions.importing import import_predictions, take_back_predictions
from bnqa.errors import UserError
from bnqa.formats.squad import read_examples
from bnqa.records import Example, Label
from bnqa.store.backups.files import Backup, back_up
from bnqa.store.pages import save_documents
from bnqa.store.schema.core import items, predictions
from bnqa.store.work import Wording, record_wordings
from bnqa.workspace import Workspace
from flows.stages.release.exporting import export_unlabelled
from tasks.certify.outcomes import Prediction
from tasks.evaluate.prediction_rows import Question, prediction_row
from tests.support import auditing
from tests.support.exchange import GATES, LONG, RIVER, WET, item
from tests.support.files import jsonl
from tests.support.seed import add_item, add_label, article

SENTENCE = "এর দৈর্ঘ্য ২১০ মাইল।"
FIRST, LAST = "নীলগঙ্গা একটি নদী 🌊।", "নদী বর্ষায় ভরে যায়।"
LENGTH = {"id": LONG, "answer": "২১০ মাইল", "confidence": 0.9}
SEASON = {"id": WET, "answer": "বর্ষায়", "confidence": 0.5}


@pytest.fixture
def predict(workspace, tmp_path):
    def predict(*rows, name="mine", **options):
        return import_predictions(
            workspace, jsonl(tmp_path / "p.jsonl", *rows), name=name, **options
        )

    return predict


def stored(workspace):
    with workspace.store.read() as db:
        return {row.item_id: row for row in db.execute(select(predictions))}


def texts(label):
    spans = [*label.answers, *(span[1:] for span in label.summary)]
    return [RIVER.text[start:end] for start, end in spans]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "xlsx"])
def test_the_export_holds_only_unlabelled_training_questions_that_do_not_leak(
    verified, tmp_path, suffix
):
    with verified.store.write() as db:
        add_label(db, WET, Label("none"))
        add_item(db, "unchecked", "নদীটি কোথায়?", RIVER, split="train", verified=False)
        add_item(db, "copy", item(verified, GATES).question, RIVER, split="train")
    path = tmp_path / f"pool.{suffix}"
    assert export_unlabelled(verified, path) == 1
    (one,) = read_examples(path)
    assert (one.id, one.question, one.label) == (LONG, "নদীটি কত লম্বা?", None)
    assert one.document.text == RIVER.text


@pytest.mark.parametrize(
    ("fields", "kind", "placed"),
    [
        ({"summary": [SENTENCE]}, "span", ["২১০ মাইল", SENTENCE]),
        ({"summary": "অন্য কোনো বাক্য।"}, "span", ["২১০ মাইল"]),
        ({"answer": "210 মাইল", "answer_start": 3}, "span", ["২১০ মাইল"]),
        ({"answer": ["২১০", "বর্ষায়"]}, "span", ["২১০"]),
        ({"answer": "নদী", "summary": [LAST, FIRST]}, "span", ["নদী", FIRST, LAST]),
        ({"answer": ""}, "none", []),
        ({"answer": None, "summary": [SENTENCE]}, "none", []),
        ({"answer": "হ্যাঁ", "summary": SENTENCE}, "yes", [SENTENCE]),
        ({"answer": "No"}, "no", []),
    ],
)
def test_predictions_are_placed_as_labels_are(verified, predict, fields, kind, placed):
    assert predict(LENGTH | fields).imported == 1
    row = stored(verified)[LONG]
    assert (row.predictor, row.kind, texts(row.label), row.confidence) == (
        "mine",
        kind,
        placed,
        0.9,
    )
    assert item(verified, LONG).state is None


@pytest.mark.parametrize(
    "label",
    [Label("span", ((0, 8),), ((0, 0, 20),)), Label("none", (), ((0, 0, 20),)), Label("yes")],
)
def test_what_predict_prints_imports_as_it_is(verified, predict, label):
    example = Example(id=LONG, question="", documents=(RIVER,), page="")
    made = Prediction(id=LONG, label=label, confidence=0.7, summary_confidence=0.2)
    predict(prediction_row(Question(example, [RIVER.text]), made))
    row = stored(verified)[LONG]
    assert row.label == (Label("none") if label.kind == "none" else label)
    assert (row.confidence, row.summary_confidence) == (0.7, 0.2)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        *((LENGTH | {"confidence": bad}, "from 0 to 1") for bad in (85, -0.1, "high", "nan")),
        (LENGTH | {"confidence": None}, "confidence is empty"),
        ({"id": LONG, "answer": "২১০"}, "'confidence' is missing"),
        ({"id": LONG, "reply": "২১০", "confidence": 1}, "'answer' is missing"),
        (LENGTH | {"id": "7"}, "no item has the id 7"),
        (LENGTH | {"id": WET}, "has the same id"),
        (LENGTH | {"answer": "", "kind": "unsure"}, "not unsure"),
        (LENGTH | {"summary": "1 2"}, "sentence numbers"),
    ],
)
def test_a_faulty_file_is_refused_whole(verified, predict, row, message):
    with pytest.raises(UserError, match=f"line 2: .*{message}"):
        predict(SEASON, row)
    assert not stored(verified)


@pytest.mark.parametrize("name", ["reader", "Chat", "translator", " "])
def test_our_own_predictors_names_are_reserved(verified, predict, name):
    with pytest.raises(UserError, match="--name"):
        predict(LENGTH, name=name)


def test_every_row_that_is_left_out_is_counted_by_its_cause(verified, predict):
    with verified.store.write() as db:
        for name in ("done", "blank", "other"):
            add_item(db, name, f"{name} কী?", RIVER, split="train")
        add_label(db, "done", Label("none"))
    report = predict(
        LENGTH,
        SEASON | {"answer": "শীতে"},
        *(LENGTH | {"id": one} for one in (GATES, "7", "done")),
        LENGTH | {"id": "other", "context": "২১০ মাইল"},
        {"id": "blank", "answer": "", "confidence": ""},
        skip_unknown=True,
    )
    assert (report.rows, report.imported, report.superseded, report.empty) == (7, 1, 1, 1)
    assert report.left_out == len(report.causes) == 4
    assert "  1 left out: the item is held out" in report.lines()
    assert stored(verified).keys() == {LONG}


def test_a_question_or_text_that_changed_since_the_export_is_left_out(verified, predict, tmp_path):
    export_unlabelled(verified, tmp_path / "pool.jsonl")
    newer = article(RIVER.title, RIVER.text + " শেষ।")
    with verified.store.write() as db:
        same = {"action": "verified", "made_by": "human", "author": "a"}
        record_wordings(db, [Wording(key="new", item_id=LONG, text="নদীটি কত চওড়া?", **same)])
        save_documents(db, [(newer, item(verified, WET).page_id)])
        db.execute(update(items).where(items.c.id == WET).values(document_id=newer.id))
    with pytest.raises(UserError, match=r"2 left out: .* changed since the export"):
        predict(LENGTH, SEASON)
    export_unlabelled(verified, tmp_path / "pool.jsonl")
    assert predict(LENGTH, SEASON).imported == 2


def test_the_same_rows_change_nothing_and_new_ones_are_a_new_model(verified, predict, tmp_path):
    assert predict(LENGTH, dry_run=True).imported == 1
    assert not stored(verified)
    predict(LENGTH, SEASON)
    first = stored(verified)
    sheet = tmp_path / "mine.csv"
    sheet.write_text(f"ID;Answer;Confidence\nid:{WET};বর্ষায়;0,5\nid:{LONG};২১০ মাইল;90%\n")
    assert import_predictions(verified, sheet).unchanged == 2
    assert stored(verified) == first

    predict(LENGTH, SEASON | {"confidence": 0.6})
    assert {row.model for row in stored(verified).values()}.isdisjoint([first[LONG].model])


def test_a_backup_keeps_imported_predictions_but_not_the_reader_s(verified, predict, tmp_path):
    predict(LENGTH)
    auditing.add_predictions(verified, {WET: Label("none")}, predictor="reader")
    back_up(verified.store, {}, tmp_path / "backup")
    other, backup = Workspace.create(tmp_path / "other", {}), Backup(tmp_path / "backup")
    backup.merge_into(other.store)
    backup.close()
    assert stored(other) == {LONG: stored(verified)[LONG]}


def test_taking_back_ends_certificates_and_the_file_can_come_again(workspace, predict, tmp_path):
    summary = auditing.TEXT[slice(*auditing.RIGHT.summary[0][1:])]
    ids = auditing.add_questions(workspace, 1100)  # more than one transaction holds
    rows = [{"id": one, "answer": "১৯৪৭", "summary": summary, "confidence": 1} for one in ids]
    predict(*rows)
    auditing.audit_to_the_end(workspace)
    certified = auditing.pseudo_labels(workspace)
    assert len(certified) > 800
    assert predict(*rows).imported == 0

    assert take_back_predictions(workspace, tmp_path / "mine.jsonl") == ("mine", 1100)
    open_audits(workspace)
    assert not auditing.pseudo_labels(workspace)
    assert not auditing.waiting_cards(workspace)
    with pytest.raises(UserError, match="No predictions"):
        take_back_predictions(workspace, tmp_path / "mine.jsonl")

    assert predict(*rows).imported == len(certified)
    auditing.audit_to_the_end(workspace)
    assert len(auditing.pseudo_labels(workspace)) > 500
