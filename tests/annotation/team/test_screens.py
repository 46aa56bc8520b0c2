"""Practice, the Checks page and quality by person, in Chromium."""

import re

import pytest
from playwright.sync_api import Route, expect

from bnqa.records import Label
from tests.support.browser import DESKTOP, PHONE
from tests.support.seed import add_label
from tests.support.team import Habit, Team, add_checks, add_rivers, example_of

pytestmark = pytest.mark.slow

views = pytest.mark.parametrize(("device", "language"), [(DESKTOP, "en"), (PHONE, "bn")])
NOTE = "<b>দৈর্ঘ্য</b>, গভীরতা নয়"


def assert_whole(tab, language, selector="#screen"):
    """Nothing is cut off, and in Bangla no English is left but for markup and pseudonyms."""
    assert tab.page.evaluate("document.documentElement.scrollWidth <= visualViewport.width")
    text = re.sub(r"annotator-\w+|</?b>|Enter", "", tab(selector).inner_text())
    assert language == "en" or not re.search("[A-Za-z]", text), text


def tab_to(tab, selector):
    for _ in range(30):
        tab.press("Tab")
        if tab.page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"Tab does not reach {selector}")


@views
def test_an_admin_marks_a_check_by_keyboard_and_a_new_person_practises_it(
    workspace, visit, device, language
):
    example = example_of("0-0")
    with workspace.store.write() as db:
        add_rivers(db, 0, 1, split="train")
        add_label(db, "0-0", example.label, author="প্রথম")
    admin = visit("প্রধান", "admin", device=device, language=language)
    admin.open("dashboard")
    tab_to(admin, "a[href='#checks']")
    admin.press("Enter")
    admin.wait(".proposed .check")
    tab_to(admin, "textarea")
    admin.page.keyboard.insert_text(NOTE)
    admin.press("Tab", "Enter")
    admin.wait(".check[data-state=in_use]")
    expect(admin(".marked h2")).to_have_text(re.compile("1|১"))
    assert_whole(admin, language)

    tab = visit("করিম", device=device, language=language)
    assert tab.open("answer") == "0-0"
    tab.wait(".practising")
    tab.press("4", "Enter")
    tab.wait(".feedback[data-right=false]")
    tab.page.reload()
    expect(tab(".feedback .note")).to_have_text(NOTE)
    expect(tab(".approved mark")).to_have_text(example.answer_texts(example.label))
    assert_whole(tab, language)
    tab.press("Enter")
    tab.wait(".labelling")
    assert tab.item() != "0-0" and not tab(".practising").count()

    admin.open("checks")
    expect(admin(".marked .check .prompt")).to_contain_text(re.compile("0/1|০/১"))
    tab_to(admin, ".marked button:last-child")
    admin.press("Enter")
    admin.wait(".check[data-state=unmarked]")


def test_the_right_label_of_practice_done_offline_comes_with_the_connection(workspace, visit):
    with workspace.store.write() as db:
        first, second = add_checks(db, 2)
    tab = visit("Karim")
    tab.intercept_turns()
    assert tab.open("answer") == first
    tab.on_turn = Route.abort
    example = example_of(first)
    tab.select(*example.answer_texts(example.label))
    tab.press("Enter")
    tab.wait('.status[data-state="offline"]')
    assert not tab(".labelling").count()
    tab.on_turn = Route.continue_
    tab.wait(".feedback[data-right=true]")
    tab.button("Next").click()
    assert tab.item() == second


def test_a_label_that_changed_under_the_page_is_shown_again_and_not_marked(workspace, visit):
    with workspace.store.write() as db:
        add_rivers(db, 0, 6, split="train")
        for item in (f"{page}-{at}" for page in range(6) for at in range(4)):
            add_label(db, item, example_of(item).label)
    tab = visit("Admin", "admin")
    tab.open("checks")
    with workspace.store.write() as db:
        add_label(db, "5-0", Label("wrong_page"))
    changed = tab("[data-check='5-0']")
    changed.get_by_role("button").click()
    expect(changed).to_contain_text("Wrong page")
    expect(changed).to_have_attribute("data-state", "unmarked")
    tab("[data-check='5-1']").get_by_role("button").click()
    tab.wait(".check[data-state=in_use]")
    tab.button("Show more").click()
    expect(tab(".proposed .check")).to_have_count(24)


@views
@pytest.mark.parametrize("settings", [{"double_share": 1}])
def test_admins_see_the_careless_person_last_and_names_with_pseudonyms(
    workspace, visit, device, language
):
    with workspace.store.write() as db:
        add_rivers(db, 0, 20, split="train")
        add_checks(db, 8)
    habits = {"অনিক": Habit(slips=1), "করিম": Habit(slips=0), "রিনা": Habit(slips=0)}
    team = Team(workspace, habits, seed=0)
    team.work(habits, 30)
    tab, author = visit("প্রধান", "admin", device=device, language=language), team.authors["অনিক"]
    tab.open("dashboard")
    last = tab(".quality tbody tr").last
    expect(last).to_have_attribute("data-standing", "low")
    expect(last.locator("[data-figure=practice]")).to_have_text(re.compile("0/3|০/৩"))
    assert_whole(tab, language, ".quality")
    expect(tab(".dashboard td:first-child").filter(has_text=f"অনিক{author}")).to_have_count(2)
    tab.open("review")
    expect(tab(".proposal .caption").filter(has_text=f"অনিক ({author})")).to_have_count(1)


@views
def test_an_items_own_page_marks_it_unless_it_is_held_out(workspace, visit, device, language):
    with workspace.store.write() as db:
        for page, split in enumerate(("train", "test")):
            add_rivers(db, page, page + 1, split=split)
            add_label(db, f"{page}-0", example_of(f"{page}-0").label)
    tab = visit("Admin", "admin", device=device, language=language)
    tab.open("item/1-0")
    assert tab(".item-page").count() and not tab(".check").count()
    tab.open("item/0-0")
    tab(".check button").click()
    tab.wait(".check[data-state=in_use]")
    tab(".brand").click()
    tab(".tile[href='#checks']").click()
    tab(".marked .check h3 a").click()
    tab.wait(".item-page .check[data-state=in_use]")
