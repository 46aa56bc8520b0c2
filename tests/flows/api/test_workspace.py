import json
from contextlib import nullcontext

import pytest
from sqlalchemy import insert

import bnqa
from bnqa.records import Label
from bnqa.store.schema.core import items
from bnqa.store.schema.wiki import links
from bnqa.workspace import Workspace
from tests.support.cli import bnqa as run
from tests.support.postgres import postgres
from tests.support.releases import ESSAY, RIVER, fill
from tests.support.seed import add_label


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def opened(request, tmp_path_factory):
    with postgres() if request.param == "postgres" else nullcontext() as url:
        values = {"run": {"store": url}} if url else {}
        workspace = fill(Workspace.create(tmp_path_factory.mktemp("workspace"), values))
        with workspace.store.write() as db:
            add_label(db, "fort", Label("no"), author="second")
            lost = {"id": "lost", "origin": "nq", "question_source": "translated"}
            db.execute(insert(items), lost | {"en_title": "Lost"})
            db.execute(insert(links), {"en_title": "Lost", "reason": "no article", "checked_at": 0})
        yield bnqa.open_workspace(workspace.root)


def test_status_is_the_commands_and_agrees_with_the_items(opened):
    printed = json.loads(run("status", "--json", "--workspace", opened.root).stdout)
    assert opened.status_details() == printed
    status, found = opened.status().set_index("stage"), opened.items().set_index("id")
    assert list(status.loc["link"]) == [6, 5, 0, 1, "1 no article"]
    assert list(found.loc["lost", ["stage", "dropped"]]) == ["link", "no article"]
    assert list(found.loc["fort", ["stage", "label_state"]]) == ["label", "disputed"]
    assert (found["stage"] == "done").sum() == status.loc["label", "out"] == 4
    assert found["dropped"].count() == 1
    texts = opened.items(context=True).set_index("id")["context"]
    assert (texts["river"], texts["lost"]) == (RIVER.text, None)


def test_labels_are_those_that_count_with_their_source(opened):
    labels = opened.labels().set_index("id")
    assert labels["label_source"].to_dict() == (
        dict.fromkeys(("bird", "fair", "river"), "human") | {"made": "model", "poet": "pseudo"}
    )
    columns = ["answer", "summary", "confidence", "summary_confidence"]
    assert list(labels.loc["poet", columns]) == ["১৯২০", "তাঁর জন্ম ১৯২০ সালে।", 0.9, 0.9]
    assert list(labels.loc["bird", ["split", "answer_type", "answer"]]) == [
        "validation",
        "none",
        "",
    ]
    (multi,) = opened.labels("multi", context=True).itertuples()
    assert (multi.documents[2], multi.summary_spans[1]["document"]) == (ESSAY.text, 2)


def test_everyones_labels_show_a_disagreement(opened):
    labels = opened.labels(everyone=True).set_index("id")
    assert labels.loc["fort", ["answer_type", "is_gold"]].to_numpy().tolist() == [
        ["yes", False],
        ["no", False],
    ]
    assert labels.loc["river", "is_gold"]


@pytest.mark.parametrize("task", ["single", "multi"])
def test_labels_with_their_text_are_gold_for_evaluate(opened, task):
    labels = opened.labels(task, context=True)
    scores = bnqa.evaluate(labels, labels)
    assert (scores["f1"], scores["summaries"]["f1"]) == (100 if task == "single" else None, 100)


def test_an_empty_workspace_has_the_same_columns(opened, workspace, monkeypatch):
    monkeypatch.setenv("BNQA_WORKSPACE", str(workspace.root))
    empty = bnqa.open_workspace()
    for name, options in (("items", {}), ("labels", {}), ("labels", {"everyone": True})):
        none, some = (getattr(one, name)(context=True, **options) for one in (empty, opened))
        assert (len(none), list(none)) == (0, list(some))


def test_bad_arguments_are_named(workspace, tmp_path):
    with pytest.raises(bnqa.UserError, match="is not a workspace"):
        bnqa.open_workspace(tmp_path)
    with pytest.raises(bnqa.UserError, match='task should be "single" or "multi"'):
        bnqa.open_workspace(workspace.root).labels("qa")
