import shutil
import subprocess
import sys

import pytest
from sqlalchemy import select

from annotation.queues.tally import counts
from bnqa.errors import UserError
from bnqa.store.agreement import Ratings, rating_results
from bnqa.store.database import get_metadata
from bnqa.store.examples import load_examples, select_items
from bnqa.store.schema.core import items, labels, pages, wordings
from bnqa.store.work import Wording, record_wording
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages import questions
from flows.stages.label.train import self_train
from flows.stages.questions import generate
from flows.stages.release.stage import release
from tasks.questions import asking
from tasks.release.read import read_rows
from tests.support import rivers
from tests.support.annotators import app_in_thread
from tests.support.browser import Tab, chromium
from tests.support.builds import reconfigured
from tests.support.mediawiki import mediawiki, wiki_settings
from tests.support.models import tiny_encoder
from tests.support.seed import add_item, add_label

pytestmark = pytest.mark.slow

NEW = {one.page: one for one in rivers.rivers(500, 510)}
CATEGORY = "নদী"


def add(workspace, examples, split):
    with workspace.store.write() as db:
        for one in examples:
            add_item(db, one.id, one.question, one.document, split=split)
            add_label(db, one.id, one.label)


def generated(workspace):
    columns = (
        *items.c["id", "question", "verified_by"],
        pages.c.split,
        *labels.c["label", "made_by"],
    )
    with workspace.store.read() as db:
        return db.execute(
            select_items("single", *columns).where(items.c.origin == "generated")
        ).all()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A workspace before and after the stage ran on a category of a real wiki, and its settings."""
    folder = tmp_path_factory.mktemp("questions")
    texts = {title: f"{one.document.text}\n[[Category:{CATEGORY}]]" for title, one in NEW.items()}
    with mediawiki(folder / "wiki", "bn", texts) as wiki:
        own = {"category": CATEGORY, "vectors": tiny_encoder(), "min_gold": 100, "epochs": 2}
        values = {"wiki": wiki_settings(wiki), "label": rivers.settings(epochs=3), "questions": own}
        values["splits"] = {"validation": 0.1, "test": 0.1}
        workspace = Workspace.create(folder / "after", values)
        add(workspace, rivers.rivers(0, 60), "train")
        add(workspace, rivers.rivers(100, 104), "validation")
        generate(Run(workspace))
        assert not generated(workspace)  # there is no labeller yet
        self_train(Run(workspace))
        shutil.copytree(workspace.root, folder / "before")
        generate(Run(workspace))
        shutil.copytree(
            workspace.models / questions.FOLDER, folder / "before/models" / questions.FOLDER
        )
        yield folder, values


def copy_of(built, name, tmp_path):
    return Workspace.open(shutil.copytree(built[0] / name, tmp_path / name))


def test_the_stage_is_off_by_default(workspace):
    generate(Run(workspace))
    with workspace.store.read() as db:
        assert get_metadata(db, questions.METADATA_KEY) is None


def test_parsed_sentences_are_refused_as_a_builds_parser(tmp_path):
    values = {"questions": {"articles": ["নদী"], "syntax": "parsed.conllu"}}
    workspace = Workspace.create(tmp_path, values)
    (tmp_path / "parsed.conllu").touch()
    with pytest.raises(UserError, match="train-parser --treebank"):
        generate(Run(workspace))


def test_questions_on_training_pages_wait_for_a_person_and_are_released_apart(built, tmp_path):
    workspace = copy_of(built, "after", tmp_path)
    rows = generated(workspace)
    with workspace.store.write() as db:
        splits = dict(
            db.execute(select(pages.c.title, pages.c.split).where(pages.c.title.in_(NEW))).all()
        )
        report = get_metadata(db, questions.METADATA_KEY)
        examples = load_examples(db, "single", [row.id for row in rows])
        first = db.execute(select(wordings).where(wordings.c.item_id == rows[0].id)).one()
        assert counts(db, workspace).queues["verify"] == len(rows)
        checked = {"text": rows[0].question, "made_by": "human", "author": "first"}
        record_wording(db, Wording(key="checked", item_id=rows[0].id, action="verified", **checked))
    assert set(report) == {title for title, split in splits.items() if split == "train"} != set(NEW)
    assert sum(page["answers"].get("kept", 0) for page in report.values()) == len(rows) >= 5
    assert {(row.split, row.made_by, row.verified_by) for row in rows} == {("train", "model", None)}
    assert (first.action, first.made_by) == ("proposed", "model")
    truth = {(one.question, one.label.answers) for one in rivers.rivers(500, 510)}
    assert {(one.question, one.label.answers) for one in examples} <= truth

    folder = release(Run(workspace))
    (row,) = (row for row in read_rows(folder, "qa-generated") if row["question_verified"])
    assert (row["question"], row["label_source"]) == (rows[0].question, "model")
    assert {row["origin"] for row in read_rows(folder, "qa")} == {"nq"}


def test_a_generated_question_is_verified_and_rated_in_the_browser(built, tmp_path):
    workspace = copy_of(built, "after", tmp_path)
    asked = {row.id: row.question for row in generated(workspace)}
    with chromium() as browser, app_in_thread(workspace) as url:
        tab = Tab(browser, url, workspace, "person")
        verified = tab.open("verify")
        assert tab("textarea").input_value() == asked[verified]
        tab.press("Enter")
        tab.saved()
        rated = tab.open("rate")
        assert tab("h1").text_content() == asked[rated]
        truth = {one.question: one for one in rivers.rivers(500, 510)}[asked[rated]]
        assert tab("mark").text_content() == truth.document.text[slice(*truth.label.answers[0])]
        tab.press("5", "4", "3", "Enter")
        tab.saved()
        assert not tab.errors
    with workspace.store.read() as db:
        assert rating_results(db) == Ratings(1, 5, 4, 3)
    rows = read_rows(release(Run(workspace)), "qa-generated")
    assert [row["id"] for row in rows] == [verified]


def test_a_second_run_loads_no_model(built):
    script = (
        "import sys, pathlib; from flows.stages.questions import *; from bnqa.workspace import *;"
        "generate(Run(Workspace.open(pathlib.Path(sys.argv[1])))); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, built[0] / "after"], check=True)


def test_a_killed_run_resumes_and_new_settings_ask_nothing_twice(built, tmp_path, monkeypatch):
    class Dying(Run):
        def map(self, name, *arguments, **options):
            for number, pair in enumerate(super().map(name, *arguments, **options)):
                if name == "generate questions" and number == 1:
                    raise KeyboardInterrupt
                yield pair

    workspace, whole = (
        copy_of(built, "before", tmp_path),
        generated(Workspace.open(built[0] / "after")),
    )
    monkeypatch.setattr(questions, "ARTICLES_PER_BATCH", 3)
    with pytest.raises(KeyboardInterrupt):
        generate(Dying(workspace))
    assert 0 < len(generated(workspace)) < len(whole)
    generate(Run(workspace))
    assert generated(workspace) == whole
    changed = built[1] | {"questions": built[1]["questions"] | {"per_article": 20}}
    generate(Run(reconfigured(workspace, changed)))
    assert generated(workspace) == whole


def test_held_out_questions_are_neither_learnt_from_nor_written(built, tmp_path, monkeypatch):
    workspace, whole = (
        copy_of(built, "before", tmp_path),
        generated(Workspace.open(built[0] / "after")),
    )
    taught, twin = [], rivers.river(0)[0]
    with workspace.store.write() as db:
        for number, question in enumerate([whole[0].question, twin.question]):
            add_item(db, f"held-{number}", question, rivers.river(200)[0].document, split="test")
    monkeypatch.setattr(asking, "train", lambda targets, *_: taught.extend(targets))
    generate(Run(workspace))
    answerable = {one.id for one in rivers.rivers(0, 60) if one.label.answers}
    assert {target.id for target in taught} == answerable - {twin.id}
    assert generated(workspace) == whole[1:]


def test_too_little_gold_and_a_category_without_a_wiki_are_explained(built, tmp_path, caplog):
    workspace, values = copy_of(built, "before", tmp_path), built[1]
    named = {"articles": [*NEW, "নেই"], "min_gold": 200}
    with caplog.at_level("INFO", "bnqa"):
        generate(Run(reconfigured(workspace, values | {"questions": named})))
    assert "wait for 20 more" in caplog.text
    assert "No article to write questions for: নেই" in caplog.text
    with pytest.raises(UserError, match="category needs the wiki"):
        generate(Run(reconfigured(workspace, values | {"wiki": {"pages": str(tmp_path)}})))
