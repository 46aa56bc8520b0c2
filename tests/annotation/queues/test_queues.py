"""Who gets which item, and when."""

import threading
import time
from collections import Counter
from itertools import groupby

import pytest
from sqlalchemy import delete, select, update

from annotation.queues import shortlist, tally
from bnqa.records import Evidence, Label
from bnqa.store.schema.app import leases
from bnqa.store.schema.core import gold, items, labels, pages
from bnqa.store.work import Wording, record_wording
from tests.support import showcase
from tests.support.releases import add_set
from tests.support.seed import add_item, add_label, article
from tests.support.showcase import BRIDGE, RIVER, add_hint, answer_of


def add_pages(workspace, split, count, questions=1, **fields):
    with workspace.store.write() as db:
        for page in range(count):
            text = article(f"{split} {page}", f"নদীটি {page} কিলোমিটার লম্বা।")
            for number in range(questions):
                add_item(db, f"{split}-{page}-{number}", "কত লম্বা?", text, split=split, **fields)


def counts(workspace):
    with workspace.store.read() as db:
        return {name: n for name, n in tally.counts(db, workspace).queues.items() if n}


def ids(cards):
    return [card["item"] for card in cards]


def test_each_queue_counts_its_own_work(workspace):
    showcase.fill(workspace, *showcase.EVERYTHING)
    assert counts(workspace) == {
        "verify": 2,
        "answer": 1,
        "multi": 1,
        "review": 1,
        "rate": 1,
    }


def test_all_taken_differs_from_all_done(workspace, join):
    add_pages(workspace, "train", 1)
    first, second = join("first"), join("second")
    card = first.take("answer")
    assert second.turn("answer", want=1)["state"] == "taken"
    first.act("answer", card, "answer", kind="none")
    assert second.turn("answer", want=1)["state"] == "done"


def test_a_reload_gets_the_same_items_and_a_release_frees_them(workspace, join):
    add_pages(workspace, "train", 1, questions=3)
    first, second = join("first"), join("second")
    cards = first.turn("answer", want=3)["cards"]
    assert len(cards) == 3
    again = first.turn("answer", want=3)["cards"]
    assert ids(again) == ids(cards)
    first.turn("answer", release=[again[2]["lease"]])
    assert ids(second.turn("answer", want=3)["cards"]) == [cards[2]["item"]]


def test_a_lease_runs_out_but_late_work_is_still_saved(workspace, join):
    add_pages(workspace, "train", 1)
    slow, quick = join("slow"), join("quick")
    late = slow.take("answer")
    with workspace.store.write() as db:
        assert db.scalar(select(leases.c.expires_at)) == pytest.approx(time.time() + 1200, abs=100)
        db.execute(update(leases).values(expires_at=time.time() - 1))
    card = quick.take("answer")
    assert card["item"] == late["item"]
    assert slow.turn("answer", holding=[late["lease"]])["held"] == []
    quick.act("answer", card, "answer", kind="none")
    slow.act("answer", late, "answer", kind="wrong_page")
    assert counts(workspace) == {"review": 1}


def test_working_renews_a_lease(workspace, join):
    add_pages(workspace, "train", 1)
    first, second = join("first"), join("second")
    card = first.take("answer")
    with workspace.store.write() as db:
        db.execute(update(leases).values(expires_at=time.time() - 1))
    assert first.turn("answer", holding=[card["lease"]])["held"] == [card["lease"]]
    assert second.take("answer") is None


def test_a_skipped_item_goes_to_others_unless_asked_back(workspace, join):
    add_pages(workspace, "train", 2)
    first, second = join("first"), join("second")
    assert len(first.work("answer", "skip", limit=5)) == 2
    second.work("answer", "answer", limit=1, kind="none")
    reply = first.turn("answer", want=1)
    assert (reply["state"], reply["skipped"]) == ("others", 1)
    assert len(first.turn("answer", want=3, unskip=True)["cards"]) == 1


@pytest.mark.parametrize("settings", [{"double_share": 0.3}])
def test_a_share_goes_to_two_people_and_nothing_to_one_twice(workspace, join):
    add_pages(workspace, "train", 20, questions=4)
    first, second, third = join("first"), join("second"), join("third")
    own = ids(first.work("answer", "answer", kind="none"))
    assert len(own) == len(set(own)) == 80
    assert first.turn("answer", want=1)["state"] == "others"
    again = ids(second.work("answer", "answer", kind="none"))
    assert len(again) == len(set(again))
    assert 15 <= len(again) <= 33
    assert third.turn("answer", want=1)["state"] == "done"


@pytest.mark.parametrize("settings", [{"double_share": 1}])
def test_a_second_opinion_is_blind(workspace, join):
    showcase.fill(workspace, showcase.add_suggested)
    first, second = join("first"), join("second")
    (seen,) = first.work("answer", "answer", kind="none")
    (blind,) = second.work("answer", "answer", kind="none")
    assert "suggestion" in seen
    assert not {"suggestion", "opinions"} & blind.keys()
    with workspace.store.read() as db:
        shown = db.scalars(select(labels.c.suggestion_shown).order_by(labels.c.id)).all()
    assert shown == [True, False]


@pytest.mark.parametrize("split", ["validation", "test"])
def test_held_out_items_come_with_no_help(workspace, join, split):
    with workspace.store.write() as db:
        add_item(db, "held", "কবে?", BRIDGE, split=split, evidence=Evidence(("SECRET",), "SECRET"))
        add_set(db, "held", [BRIDGE, RIVER])
        add_hint(db, "held", answer_of("১৯৯৪"))
        add_hint(db, "held", answer_of("১৯৯৪"), documents=(BRIDGE, RIVER), task="multi")
        showcase.add_card(db, "held", answer_of("১৯৯৪"))
        add_label(db, "held", answer_of("১৯৯৪"), made_by="model")
    person = join("person", "admin")
    assert person.take("audit") is None
    plain = {"lease", "item", "task", "question", "question_en", "title", "documents"}
    for queue in ("multi", "answer"):
        (card,) = person.work(queue, "answer", kind="unsure")
        assert card.keys() == plain
    card = person.take("review")
    assert card.keys() == plain | {"opinions"}
    assert [one["kind"] for one in card["opinions"]] == ["unsure"]
    with workspace.store.read() as db:
        assert not any(db.scalars(select(labels.c.suggestion_shown)))


def test_verifying_shows_neither_the_article_nor_the_english_answer(workspace, join):
    showcase.fill(workspace, showcase.add_translation)
    with workspace.store.write() as db:
        db.execute(update(items).values(evidence=Evidence(("SECRET",))))
    response = join("person").post("verify", want=1)
    (card,) = response.json()["cards"]
    assert (card["title"], card["flags"]) == (BRIDGE.title, ["numbers", "english"])
    assert response.json()["documents"] == {}
    assert "SECRET" not in response.text


@pytest.mark.parametrize(("queue", "type"), [("answer", "answer"), ("verify", "accept")])
@pytest.mark.parametrize("settings", [{"held_out_first": 4}])
def test_held_out_items_come_early_and_one_a_page_first(workspace, join, queue, type):
    add_pages(workspace, "train", 52, verified=queue == "answer")
    for split in ("validation", "test"):
        add_pages(workspace, split, 6, questions=2, verified=queue == "answer")
    fields = {"kind": "none"} if queue == "answer" else {}
    order = [item.split("-") for item in ids(join("person").work(queue, type, **fields))]
    assert len(order) == 76
    early = Counter(split for split, _, _ in order[:16])
    assert early == {"train": 8, "validation": 4, "test": 4}
    # Then they come at their shares: one test item to 32 for training, one validation item to 48.
    assert Counter(split for split, _, _ in order[16:60]) == {
        "train": 41,
        "validation": 1,
        "test": 2,
    }
    for wanted in ("validation", "test"):
        assert len(set([page for split, page, _ in order if split == wanted][:6])) == 6


def test_held_out_items_are_drawn_at_random_whatever_the_hints(workspace, join):
    add_pages(workspace, "test", 3, questions=2)
    with workspace.store.write() as db:
        add_hint(db, "test-0-0", priority=1)
    person, firsts = join("person"), set()
    for _ in range(100):
        firsts.add(person.turn("answer", want=5)["cards"][0]["item"])
        with workspace.store.write() as db:
            db.execute(delete(leases))
    assert len(firsts) == 6


def test_training_articles_come_whole_and_most_useful_first(workspace, join):
    add_pages(workspace, "train", 4, questions=3)
    with workspace.store.write() as db:
        for item_id, priority in {"2-1": 0.9, "0-2": 0.7, "2-0": 0.2, "3-1": 0.1}.items():
            add_hint(db, f"train-{item_id}", priority=priority)
    order = ids(join("person").work("answer", "answer", kind="none"))
    assert order[:4] == ["train-2-1", "train-2-0", "train-2-2", "train-0-2"]
    assert [page for page, _ in groupby(item.split("-")[1] for item in order)] == list("2031")


def test_a_large_store_serves_training_items_until_it_is_ordered(workspace, join, monkeypatch):
    add_pages(workspace, "test", 3)
    add_pages(workspace, "train", 1)
    ordered = threading.Event()
    monkeypatch.setattr(shortlist, "LARGE", 4)
    monkeypatch.setattr(shortlist, "order", lambda *_: (ordered.wait(20), [])[1])
    assert ids(join("person").turn("answer", want=3)["cards"]) == ["train-0-0"]
    ordered.set()


def test_a_large_store_s_page_asks_again_until_it_is_ordered(workspace, join, monkeypatch):
    add_pages(workspace, "test", 4)
    may_order, order = threading.Event(), shortlist.order
    monkeypatch.setattr(shortlist, "LARGE", 4)
    monkeypatch.setattr(shortlist, "order", lambda *given: may_order.wait() and order(*given))
    person = join("person")
    reply = person.turn("answer", want=1)
    may_order.set()
    assert (reply["state"], reply["cards"]) == ("open", [])
    while not (reply := person.turn("answer", want=1))["cards"]:
        assert reply["state"] == "open"


def test_a_question_s_word_is_offered_whole_unless_its_stem_finds_more(workspace, join):
    with workspace.store.write() as db:
        add_item(db, "a", "ঢাকার সাগর", article("ঢাকা", "ঢাকা থেকে সাগর দূরে।"), split="train")
    assert join("person").take("answer")["terms"] == ["ঢাকা", "সাগর"]


def test_two_people_read_different_articles(workspace, join):
    add_pages(workspace, "train", 2, questions=3)
    assert join("first").take("answer")["title"] != join("second").take("answer")["title"]


def test_a_hint_for_other_text_is_not_shown(workspace, join):
    with workspace.store.write() as db:
        add_item(db, "moved", "কবে?", RIVER, split="train")
        add_hint(db, "moved", answer_of("১৯৯৪"))
    assert not {"suggestion", "ranking"} & join("person").take("answer").keys()


def test_an_edited_question_sends_its_answer_back(workspace, join):
    showcase.fill(workspace, showcase.add_suggested)
    person = join("person")
    person.work("answer", "answer", kind="none")
    edit = {"key": "edit", "item_id": "opened", "made_by": "human", "author": "editor"}
    with workspace.store.write() as db:
        record_wording(db, Wording(action="verified", text="সেতু কবে খোলে?", **edit))
    (card,) = person.work("answer", "answer", kind="none")
    assert card["question"] == "সেতু কবে খোলে?"
    with workspace.store.read() as db:
        assert db.scalar(select(gold.c.state)) == "settled"


def test_labelled_imports_are_left_alone_but_a_models_label_on_nq_is_not(workspace, join):
    with workspace.store.write() as db:
        for name, origin, made_by in [
            ("a", "tydi", "human"),
            ("b", "set", "model"),
            ("c", "nq", "model"),
        ]:
            add_item(db, name, "কবে?", BRIDGE, split="train", origin=origin, verified=name != "b")
            add_label(db, name, Label("none"), made_by=made_by)
        add_set(db, "a", [BRIDGE, RIVER])
        add_item(db, "d", "কবে?", BRIDGE, origin="unlabelled")
    assert counts(workspace) == {"answer": 2}
    assert sorted(ids(join("person").work("answer", "answer", kind="none"))) == ["c", "d"]


def test_changes_made_while_serving_take_effect(workspace, join):
    person = join("person")
    assert person.turn("answer", want=1)["state"] == "done"
    add_pages(workspace, "train", 3)
    card, prefetched = person.turn("answer", want=2)["cards"]
    with workspace.store.write() as db:
        db.execute(update(items).where(items.c.id != card["item"]).values(dropped="deleted"))
    holding = [card["lease"], prefetched["lease"]]
    reply = person.turn("answer", want=1, holding=holding)
    assert (reply["held"], reply["cards"]) == ([card["lease"]], [])


def test_a_label_keeps_the_text_that_was_on_screen(workspace, join):
    showcase.fill(workspace, showcase.add_suggested)
    person = join("person")
    card = person.take("answer")
    newer = article(BRIDGE.title, "সেতুটি ভেঙে গেছে।")
    with workspace.store.write() as db:
        add_item(db, "other", "কবে?", newer)
        db.execute(update(items).values(document_id=newer.id))
    person.act("answer", card, "answer", **person.span(card, "১৯৯৪"))
    with workspace.store.read() as db:
        assert db.scalar(select(items.c.document_id).where(items.c.id == "opened")) == BRIDGE.id
        assert db.scalar(select(pages.c.document_id)) == newer.id
