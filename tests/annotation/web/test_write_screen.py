"""The Write screen in real Chromium."""

import pytest
from playwright.sync_api import Route, expect
from sqlalchemy import select

from bnqa.store.schema.core import items
from tests.support import showcase
from tests.support.browser import DEVICES
from tests.support.seed import add_item, add_page
from tests.support.showcase import BRIDGE, MARKET, RIVER

pytestmark = pytest.mark.slow

FIRST, SECOND, THIRD = "এর নাম কে দেন?", "এটি কত পুরোনো?", "এখানে কারা আসেন?"


@pytest.fixture
def settings():
    return {"write_size": 100}


@pytest.fixture
def articles(workspace):
    with workspace.store.write() as db:
        for one in (BRIDGE, MARKET, RIVER):
            add_page(db, one, "train")


def written(workspace):
    with workspace.store.read() as db:
        query = select(items.c.question, items.c.document_id).where(items.c.origin != "nq")
        return dict(db.execute(query.where(items.c.question.is_not(None))).all())


@pytest.mark.parametrize("device", DEVICES)
def test_one_person_writes_in_bangla_and_another_answers(workspace, visit, device):
    showcase.fill(workspace, lambda db: add_page(db, MARKET, "train"))
    tab = visit("writer", language="bn", device=DEVICES[device])
    tab('.tile[href="#write"]').click()
    expect(tab(".write .context")).to_have_text("চন্দ্রপুর হাট সপ্তাহে দুই দিন বসে।")
    assert "সবজি" not in tab.page.content()
    tab("textarea").fill("where is it")
    tab.button("জমা দিন").click()
    expect(tab("#toast")).to_have_text("প্রশ্নটি বাংলায় লিখুন।")
    tab("textarea").fill("<b>হাটে</b> কী বিক্রি হয়?")
    tab.button("জমা দিন").click()
    tab.wait('.notice[data-state="done"]')
    tab.open("answer")
    tab.wait('.notice[data-state="others"]')

    other = visit("other", device=DEVICES[device])
    other.open("answer")
    expect(other("h1.question")).to_have_text(showcase.normalize("<b>হাটে</b> কী বিক্রি হয়?"))


def test_writing_skipping_and_undoing_by_keyboard_alone(workspace, visit, articles):
    tab = visit("writer")
    tab.press("4")
    tab.wait(".write")
    first = tab.item()
    tab.page.keyboard.type(f"{FIRST} z0")
    tab.page.reload()
    expect(tab("textarea")).to_have_value(f"{FIRST} z0")
    tab.press("Enter", "Escape", "z", "Enter")
    assert tab.item() == first
    tab.press("Backspace", "Backspace", "Enter", "Escape", "0", "Enter")
    third = tab.item()
    tab.press("Escape", "e", "Enter")
    tab.page.keyboard.type(THIRD)
    tab.press("Enter")
    tab.wait('.notice[data-state="others"]')
    assert written(workspace) == {FIRST: first, THIRD: third}
    tab.press("s")
    tab.wait(".write")
    assert tab.item() not in (first, third)


def test_questions_written_offline_are_sent_later(workspace, visit, articles):
    tab = visit("writer")
    tab.intercept_turns()
    tab.open("write")
    tab.on_turn = Route.abort
    for question in (FIRST, SECOND):
        tab.page.keyboard.type(question)
        tab.press("Enter")
    expect(tab(".status")).to_contain_text("2 kept here")
    assert written(workspace) == {}
    tab.on_turn = Route.continue_
    tab.saved()
    assert written(workspace).keys() == {FIRST, SECOND}


def test_a_repeated_question_comes_back_with_the_reason_and_can_be_changed(workspace, visit):
    showcase.fill(workspace, lambda db: add_item(db, "old", FIRST, MARKET))
    tab = visit("writer", language="bn")
    tab.open("write")
    tab.page.keyboard.type(FIRST)
    tab.press("Enter")
    expect(tab(".choice h1")).to_contain_text("আগেই করা")
    tab(".choice button").last.press("Enter")
    expect(tab("textarea")).to_have_value(FIRST)
    tab("textarea").fill(SECOND)
    tab.press("Enter")
    tab.wait('.notice[data-state="done"]')
    assert (written(workspace), tab(".unsaved").count()) == ({SECOND: MARKET.id}, 0)


def test_a_writer_finds_their_question_in_browse_and_corrects_it(workspace, visit, articles):
    tab = visit("writer")
    tab.open("write")
    tab.page.keyboard.type(FIRST)
    tab.press("Enter")
    tab.saved()
    tab.open("browse")
    tab("a[href^='#item/']").click()
    expect(tab(".event")).to_contain_text("Wrote the question")
    expect(tab(".event .tag")).to_have_text("Write questions")
    tab.page.get_by_role("link", name="Correct", exact=True).click()
    tab("textarea").fill(SECOND)
    tab.press("Enter")
    expect(tab(".event")).to_have_count(2)
    assert list(written(workspace)) == [SECOND]
