"""Conflicts, refusals and several tabs, in real Chromium."""

import json

import pytest
from playwright.sync_api import Route, expect
from sqlalchemy import delete, select, update

from annotation import people
from bnqa.store.schema.app import leases
from bnqa.store.schema.core import gold, items, labels
from tests.support import showcase
from tests.support.annotators import expire_leases, invite
from tests.support.seed import add_item
from tests.support.showcase import BRIDGE, add_hint

pytestmark = pytest.mark.slow

EDITED, MINE = "সেতুর নকশা কে করেন?", "সেতুর নকশা কার?"


def add_questions(workspace, count, *, verified=True):
    """Items q0, q1 and so on, which come in this order."""
    with workspace.store.write() as db:
        for place in range(count):
            add_item(db, f"q{place}", f"প্রশ্ন {place}?", BRIDGE, split="train", verified=verified)
            add_hint(db, f"q{place}", priority=0.8 - place / 100)


def question(workspace):
    with workspace.store.read() as db:
        return db.scalar(select(items.c.question).where(items.c.id == "q0"))


def settled(workspace):
    with workspace.store.read() as db:
        return dict(db.execute(select(gold.c.item_id, labels.c.kind).join_from(gold, labels)).all())


def edit(tab, text):
    tab("textarea").fill(text)
    tab.press("Enter")


def test_skip_undo_and_enter_leave_a_colleagues_edit(workspace, visit, join):
    add_questions(workspace, 1, verified=False)
    tab = visit("late")
    tab.open("verify")
    tab.press("0", "Enter")
    tab.wait(".notice")
    join("quick").work("verify", "accept", text=EDITED)
    tab.press("z", "Enter")
    tab.wait(".verify")
    tab.press("Enter")
    expect(tab(".choice .replaced")).to_contain_text(EDITED)
    tab.press("Enter", "1")
    tab.button("Discard mine").click()
    tab.wait('.notice[data-state="done"]')
    expect(tab(".notices")).to_be_empty()
    assert question(workspace) == EDITED


def test_a_late_edit_is_kept_across_a_reload_until_its_author_chooses(workspace, visit, join):
    add_questions(workspace, 3, verified=False)
    tab, quick = visit("late"), join("quick")
    tab.open("verify")
    expire_leases(workspace)
    quick.work("verify", "accept", limit=1, text=EDITED)
    quick.work("answer", "answer", kind="none")
    edit(tab, MINE)
    expect(tab(".unsaved")).to_contain_text("Not saved. The item changed")
    assert tab.item() not in (None, "q0")  # the next item is not taken from the screen
    expect(tab(".status")).to_be_empty()

    tab.page.reload()
    expect(tab(".choice .own")).to_contain_text(MINE)
    expect(tab(".choice .replaced")).to_contain_text(f"{EDITED}Answers to this wording: 1.")
    assert (question(workspace), settled(workspace)) == (EDITED, {"q0": "none"})
    tab.button("Continue with mine").click()
    expect(tab("textarea")).to_have_value(MINE)
    expect(tab(".notices .replaced")).to_contain_text(EDITED)
    tab.press("Enter")
    tab.saved()
    expect(tab(".notices")).to_be_empty()
    assert question(workspace) == MINE


def test_an_answer_keeps_its_draft_when_the_question_is_edited(workspace, visit, join):
    add_questions(workspace, 1, verified=False)
    editor, tab = join("editor"), visit("late")
    editor.work("verify", "accept")
    tab.open("answer")
    editor.act("verify", editor.reopen("verify", "q0"), "accept", text=EDITED)
    tab.drag("১৯৯৪")
    tab.press("Enter")
    expect(tab(".choice")).to_contain_text(f"প্রশ্ন 0?The question now{EDITED}")
    tab.button("Continue with mine").click()
    assert (tab.item(), tab.answers()) == ("q0", ["১৯৯৪"])
    tab.press("Enter")
    tab.saved()
    assert settled(workspace) == {"q0": "span"}


@pytest.mark.parametrize("is_from_first_release", [False, True])
def test_an_unsent_verdict_is_not_replayed_over_an_edit(
    workspace, visit, join, is_from_first_release
):
    add_questions(workspace, 2, verified=False)
    tab = visit("revoked")
    tab.open("verify")
    with workspace.store.write() as db:
        people.revoke(db, "revoked")
        held = dict(db.execute(select(leases.c.item_id, leases.c.id)).all())
    if is_from_first_release:
        with workspace.store.write() as db:
            db.execute(update(leases).values(tab=None, seen=None))
        for item_id, lease in held.items():
            action = {"type": "accept", "text": MINE, "lease": lease, "key": "1-2", "seconds": 3}
            entry = {"queue": "verify", "draftName": f"draft:verify:{item_id}", "action": action}
            stored = [f"bnqa:{tab.author}:out:1:{item_id}", json.dumps(entry)]
            tab.page.evaluate("stored => localStorage.setItem(...stored)", stored)
    else:
        edit(tab, MINE)
        expect(tab("h1")).to_have_text("You are not signed in")
    join("colleague").work("verify", "accept", limit=1, text=EDITED)

    # Without a page in the address, signing in would return to the queue and open the item itself.
    tab.page.goto(f"{tab.url}/join/{invite(workspace, 'revoked')[1]}#home")
    tab.button("Open").click()
    tab.button("Continue with mine").click()
    expect(tab("textarea")).to_have_value(MINE)
    with workspace.store.read() as db:
        questions = db.scalars(select(items.c.question).order_by(items.c.id)).all()
    assert questions == [EDITED, MINE if is_from_first_release else "প্রশ্ন 1?"]


def test_an_old_review_screen_leaves_a_newer_ruling_which_can_be_reopened(workspace, visit, join):
    showcase.fill(workspace, showcase.add_dispute)
    tab = visit("late", "admin")
    tab.open("review")
    expire_leases(workspace)
    join("quick", "admin").work("review", "answer", kind="none")
    tab.press("a", "Enter")
    expect(tab(".choice .replaced")).to_contain_text("Not in this article")
    tab.button("Discard mine").click()
    tab.wait('.notice[data-state="done"]')
    assert settled(workspace) == {"built": "none"}

    tab.page.reload()
    tab.button("Rulings").click()
    tab(".rulings input").fill("টোল")
    expect(tab(".rulings")).to_contain_text("No ruling was found")
    tab(".rulings input").fill("তৈরি")
    tab.button("Open").click()
    expect(tab(".notices .replaced")).to_contain_text("Not in this article")
    tab.press("b", "Enter")
    tab.saved()
    assert settled(workspace) == {"built": "span"}


def test_each_tab_has_its_own_items_through_home_a_reload_and_a_copy(workspace, visit, join):
    add_questions(workspace, 6)
    first = visit("person")
    assert first.open("answer") == "q0"
    second = first.duplicate()
    assert second.item() == "q3"
    first.page.reload()
    assert first.item() == "q0"
    with second.page.expect_response("**/api/queues/answer"):
        second.press("h", "Enter")
    cards = join("other").turn("answer", want=5)["cards"]
    assert [card["item"] for card in cards] == ["q3", "q4", "q5"]


@pytest.mark.parametrize("way_out", ["reload", "home"])
def test_an_offline_save_and_undo_keep_the_draft(workspace, visit, way_out):
    add_questions(workspace, 4)
    tab = visit("person")
    tab.intercept_turns()
    tab.open("answer")
    tab.on_turn = Route.abort
    tab.drag("১৯৯৪")
    tab.press("Enter")
    tab.wait('[data-item="q1"]')
    tab.press("z", "Enter")
    expect(tab(".status")).to_contain_text("2 kept here")
    if way_out == "reload":
        tab.page.on("dialog", lambda dialog: dialog.accept())
        tab.page.reload()
        tab.on_turn = Route.continue_
    else:
        tab.press("h", "Enter")
        tab.wait(".home")
        tab.on_turn = Route.continue_
        tab.wait_until_sent()
        tab.open("answer")
    assert (tab.item(), tab.answers()) == ("q0", ["১৯৯৪"])


def test_a_second_tab_that_sends_an_undo_late_does_not_retract_the_label(workspace, visit):
    add_questions(workspace, 3)
    tab = visit("person")
    tab.intercept_turns()
    other = tab.duplicate()
    tab.open("answer")
    tab.on_turn = Route.abort
    tab.press("0", "Enter")
    tab.wait('[data-item="q1"]')
    tab.press("z", "Enter")
    tab.wait('[data-item="q0"]')
    tab.press("4", "Enter")
    expect(tab(".status")).to_contain_text("3 kept here")
    delayed = []

    def only_from(sender, route):
        if route.request.frame.page is not sender.page:
            return route.abort()
        if sender is other and route.request.post_data_json["action"]["type"] == "undo":
            return delayed.append(route)
        return route.continue_()

    tab.on_turn = lambda route: only_from(other, route)
    other.page.evaluate("dispatchEvent(new Event('online'))")
    while not delayed:
        other.page.wait_for_timeout(10)
    tab.on_turn = lambda route: only_from(tab, route)
    tab.saved()
    with other.page.expect_response("**/api/queues/answer"):
        delayed[0].continue_()
    assert settled(workspace) == {"q0": "none"}


def test_a_refusal_stays_on_screen_in_bangla_and_keeps_the_draft(workspace, visit):
    add_questions(workspace, 1)
    tab = visit("person", language="bn")
    tab.open("answer")
    tab.drag("১৯৯৪")
    with workspace.store.write() as db:  # as when the store is replaced by an older copy
        db.execute(delete(leases))
    tab.press("Enter")
    expect(tab(".choice h1")).to_contain_text("আপনাকে দেওয়া হয়নি")
    tab(".brand").click()
    tab.wait(".home")
    tab.page.reload()
    expect(tab(".unsaved")).to_contain_text("আপনাকে দেওয়া হয়নি")
    tab(".unsaved button").first.click()
    tab(".choice button").last.click()
    assert tab.answers() == ["১৯৯৪"]
    tab.press("Enter")
    tab.saved()
    assert settled(workspace) == {"q0": "span"}
