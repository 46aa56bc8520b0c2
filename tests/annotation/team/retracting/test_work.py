import time

import pytest
from sqlalchemy import func, select

from annotation.queues.tally import counts
from bnqa.records import Label
from bnqa.store.agreement import rating_results
from bnqa.store.schema.app import ratings
from bnqa.store.schema.core import labels, wordings
from bnqa.store.splits import hold_out
from bnqa.store.written import add_written, written_id
from tests.support.exchange import FORT, RIVER, item
from tests.support.seed import add_item
from tests.support.showcase import add_hint

QUESTION, EDITED, OTHER = "নদীটি কত লম্বা?", "নদীর দৈর্ঘ্য কত?", "নদী কত মাইল?"
MARKS = {"grammar": 1, "relevance": 2, "answerability": 3}


def add(workspace, *ids, verified=True, **columns):
    with workspace.store.write() as db:
        for one in ids:
            add_item(db, one, QUESTION, RIVER, split="train", verified=verified, **columns)


def waiting(workspace):
    with workspace.store.read() as db:
        return {name: count for name, count in counts(db, workspace).queues.items() if count}


def stored(workspace):
    with workspace.store.read() as db:
        return {row for table in (labels, wordings, ratings) for row in db.execute(select(table))}


def test_items_return_to_their_queues_and_undo_brings_the_work_back(workspace, join, retracting):
    add(workspace, "a", "b", verified=False)
    chad, bela = join("chad"), join("bela")
    chad.work("verify", "accept", limit=1, text=EDITED)
    bela.work("verify", "accept")
    chad.work("answer", "answer", kind="none")
    before, rows = [item(workspace, one) for one in "ab"], stored(workspace)

    assert retracting("Chad") == {"labels": 2, "translation_verdicts": 1}
    assert waiting(workspace) == {"verify": 1, "answer": 1}
    assert {item(workspace, one).question for one in "ab"} == {QUESTION}
    assert rows < (after := stored(workspace))
    assert retracting("chad") == {} and stored(workspace) == after

    assert retracting("chad", undo=True) == {"labels": 2, "translation_verdicts": 1}
    assert [item(workspace, one) for one in "ab"] == before and not waiting(workspace)
    assert retracting("chad", undo=True) == {}
    assert retracting("chad") == {"labels": 2, "translation_verdicts": 1}


@pytest.mark.parametrize("settings", [{"double_share": 1}])
def test_a_dispute_ends_and_the_second_opinion_is_asked_again(workspace, join, retracting):
    add(workspace, "a")
    bela, chad, anu = join("bela"), join("chad"), join("anu", "admin")
    bela.work("answer", "answer", kind="none")
    chad.work("answer", "answer", kind="wrong_page")
    anu.work("review", "answer", kind="bad_question")
    assert retracting("anu") == {"rulings": 1} and waiting(workspace) == {"review": 1}
    retracting("chad")
    assert item(workspace, "a").author == bela.author and waiting(workspace) == {"answer": 1}
    assert bela.take("answer") is None
    retracting("chad", undo=True)
    assert waiting(workspace) == {"review": 1}


@pytest.mark.parametrize("order", [("bela", "chad"), ("chad", "bela")])
def test_two_people_come_back_in_either_order(workspace, join, retracting, order):
    add(workspace, "a", verified=False)
    join("bela").work("verify", "accept", text=EDITED)
    join("chad").work("answer", "answer", kind="none")
    before = item(workspace, "a")
    retracting("bela")
    assert item(workspace, "a").state == "stale"
    retracting("chad")
    for name in order:
        assert retracting(name, undo=True)
    assert item(workspace, "a") == before


def test_since_keeps_earlier_work_even_where_it_was_corrected(workspace, join, retracting):
    add(workspace, "a")
    chad = join("chad")
    chad.work("answer", "answer", kind="none")
    since = time.time()
    chad.act("answer", chad.reopen("answer", "a"), "answer", kind="unsure")
    assert retracting("chad", since=since) == {"labels": 1}
    assert item(workspace, "a").state == "settled"
    assert retracting("chad") == {"labels": 1} and item(workspace, "a").state is None
    assert retracting("chad", undo=True) == {"labels": 1}
    assert item(workspace, "a").state == "unsure"


def test_undo_does_not_bring_back_what_the_person_undid(workspace, join, retracting):
    add(workspace, "a")
    chad = join("chad")
    (card,) = chad.work("answer", "answer", kind="none")
    retracting("chad")
    chad.act("answer", card, "undo")
    assert retracting("chad", undo=True) == {} and item(workspace, "a").state is None


def test_the_person_may_do_the_items_again_and_that_counts(workspace, join, retracting):
    add(workspace, "a", "b")
    chad = join("chad")
    (first,) = chad.work("answer", "answer", limit=1, kind="none")
    on_screen = chad.take("answer")
    retracting("chad")
    chad.act("answer", on_screen, "answer", kind="none")
    (again,) = chad.work("answer", "answer", kind="unsure")
    assert again["item"] == first["item"] and chad.take("answer") is None
    retracting("chad", undo=True)
    assert item(workspace, first["item"]).state == "unsure"
    assert retracting("chad") == {"labels": 2}


def test_but_not_one_that_is_held_out_since_they_saw_its_suggestion(workspace, join, retracting):
    add(workspace, "a")
    with workspace.store.write() as db:
        add_hint(db, "a", Label("none"), documents=[RIVER])
    chad = join("chad")
    (card,) = chad.work("answer", "answer", kind="none")
    retracting("chad")
    with workspace.store.write() as db:
        hold_out(db, [(item(workspace, "a").page_id, "test")])
    assert "suggestion" in card and chad.take("answer") is None
    assert join("bela").take("answer")["item"] == "a"


def test_undo_leaves_a_newer_verdict_in_force(workspace, join, retracting):
    add(workspace, "a", verified=False)
    join("chad").work("verify", "reject", reason="unclear")
    retracting("chad")
    join("bela").work("verify", "accept", text=OTHER)
    retracting("chad", undo=True)
    assert (item(workspace, "a").question, item(workspace, "a").rejected) == (OTHER, None)


def test_undo_does_not_reword_a_question_that_was_answered_meanwhile(workspace, join, retracting):
    add(workspace, "a", verified=False)
    chad, bela = join("chad"), join("bela")
    skipped = chad.take("verify")
    chad.act("verify", skipped, "skip")
    bela.work("verify", "accept")
    chad.act("verify", chad.reopen("verify", "a"), "accept", text=EDITED)
    retracting("chad")
    bela.work("answer", "answer", kind="none")
    retracting("chad", undo=True)
    assert (item(workspace, "a").question, item(workspace, "a").state) == (QUESTION, "settled")
    retracting("bela")
    assert retracting("chad", undo=True) == {"translation_verdicts": 1}
    assert item(workspace, "a").question == EDITED


def test_undo_does_not_rule_on_a_label_given_meanwhile(workspace, join, retracting):
    add(workspace, "a")
    bela, anu = join("bela"), join("anu", "admin")
    bela.work("answer", "answer", kind="unsure")
    anu.work("review", "answer", kind="wrong_page")
    retracting("anu")
    bela.act("answer", bela.reopen("answer", "a"), "answer", kind="none")
    retracting("anu", undo=True)
    assert item(workspace, "a").author == bela.author


def test_a_label_that_differs_from_a_newer_one_comes_back_for_review(workspace, join, retracting):
    add(workspace, "a")
    join("chad").work("answer", "answer", kind="none")
    retracting("chad")
    join("bela").work("answer", "answer", kind="wrong_page")
    retracting("chad", undo=True)
    assert waiting(workspace) == {"review": 1}


def test_ratings_go_and_an_undo_in_an_open_tab_does_not_revive_them(workspace, join, retracting):
    with workspace.store.write() as db:
        generated = {"origin": "generated", "question_source": "generated"}
        add_item(db, "g", QUESTION, FORT, split="train", **generated)

    def rated():
        with workspace.store.read() as db:
            assert db.scalar(select(func.count()).select_from(ratings))
            return rating_results(db).grammar, waiting(workspace).get("rate", 0)

    chad = join("chad")
    chad.work("rate", "rate", **MARKS)
    chad.act("rate", card := chad.reopen("rate", "g"), "rate", **MARKS | {"grammar": 5})
    assert retracting("chad") == {"ratings": 1} and rated() == (None, 1)
    retracting("chad", undo=True)
    assert rated() == (5, 0)
    retracting("chad")
    chad.act("rate", card, "undo")
    assert rated() == (None, 1)


def test_a_written_question_goes_with_its_writer(workspace, join, retracting):
    add(workspace, "a", verified=False)
    chad, bela, written = join("chad"), join("bela"), written_id("one")
    with workspace.store.write() as db:
        add_written(db, written, RIVER.id, OTHER, chad.author, 5)
    bela.work("answer", "answer", kind="none")
    before = item(workspace, written), waiting(workspace)
    assert before[0].state == "settled" and retracting("chad") == {"questions": 1}
    assert item(workspace, written).question is None and bela.take("answer") is None
    retracting("chad", undo=True)
    assert (item(workspace, written), waiting(workspace)) == before
