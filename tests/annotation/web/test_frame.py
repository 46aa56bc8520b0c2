"""What the app says around the screens: empty queues, signing out and the list of keys."""

import pytest
from playwright.sync_api import expect

from annotation import people
from tests.support import showcase

pytestmark = pytest.mark.slow


def test_empty_queues_name_no_command(visit):
    tab = visit("person", "admin", language="bn")
    tab.wait(".advice b")
    assert "bnqa" not in tab("#screen").text_content()
    for queue in ("verify", "answer", "multi", "write", "review", "audit", "rate"):
        tab.open(queue)
        assert "bnqa" not in tab('.notice[data-state="done"]').text_content()


def test_a_queue_waits_for_translations_only_while_some_are_unverified(workspace, visit):
    showcase.fill(workspace, showcase.add_translation)
    tab = visit("person")
    tile = tab('.tile[href="#answer"] p')
    expect(tile).to_contain_text("once their translation is verified")
    tab.open("answer")
    expect(tab(".notice p")).to_contain_text("once their translation is verified")
    tab.open("verify")
    tab.press("Enter")
    expect(tab(".notice p")).to_have_text("No translation needs checking now.")
    tab.open("answer")
    with tab.page.expect_response("**/api/queues"):
        tab.press("4", "Enter")
    expect(tab(".notice p")).to_have_text("No question needs an answer now.")
    tab.press("h")
    expect(tile).to_have_text("No question needs an answer now.")


@pytest.mark.parametrize("page", ["", "rulings"])
def test_a_revoked_person_is_signed_out_on_any_page(workspace, visit, page):
    tab = visit("person", "admin")
    tab.open("verify")
    with workspace.store.write() as db:
        people.revoke(db, "person")
    tab.page.evaluate("page => location.hash = page", page)
    expect(tab("h1")).to_have_text("You are not signed in")
    expect(tab("#top nav a")).to_have_count(0)


@pytest.mark.parametrize("settings", [{"write_size": 1}])
def test_each_screen_lists_its_own_keys(workspace, visit):
    showcase.fill(workspace, *showcase.EVERYTHING)
    tab = visit("person", "admin")
    for page, listed, absent in (
        ("verify", {"Accept", "Edit", "Reset the text", "Offensive", "Skip"}, "sentence"),
        ("write", {"Return to the question", "Undo"}, "sentence"),
        ("rate", {"Give the mark, and go to the next line"}, "sentence"),
        ("answer", {"Accept the suggestion", "Wrong page", "Yes"}, "Next document"),
        ("multi", {"Next document", "Not in these texts"}, "word as the answer"),
        ("review", {"Take that label"}, "suggestion"),
        ("audit", {"Clear this item's marks"}, "sentence"),
        ("dashboard", {"Guidelines", "Home"}, "Skip"),
    ):
        tab.open(page)
        tab.press("Escape", "?")
        assert listed <= set(tab("dialog dd").all_text_contents()), page
        assert absent not in tab("dialog").text_content(), page
        tab.press("Escape")
        tab.wait("dialog", state="detached")


def test_a_cleared_translation_is_reset_by_button_or_key(workspace, visit):
    showcase.fill(workspace, showcase.add_translation)
    tab = visit("person")
    tab.open("verify")
    field, reset = tab("textarea"), tab.button("Reset the text")
    machines = field.input_value()
    expect(reset).to_be_hidden()
    field.fill("")
    tab.page.reload()
    expect(field).to_have_value("")
    reset.click()
    expect(field).to_have_value(machines)
    field.fill("ভুল")
    tab.press("Escape", "r", "Enter")
    tab.page.reload()
    expect(field).to_have_value(machines)
    expect(tab.button("Accept")).to_be_visible()


@pytest.mark.parametrize(
    ("found", "following"),
    [("ইতিহাস", "আগে"), ("সুবিধা", "দুই"), ("যানবাহন", "গাড়ি"), ("অবস্থান", "চন্দ্রপুর")],
)
def test_the_word_found_in_a_heading_or_header_is_taken(workspace, visit, found, following):
    showcase.fill(workspace, showcase.add_suggested)
    tab = visit("person")
    tab.open("answer")
    tab(".find input").fill(found)
    tab.press("Escape", "ArrowRight")
    assert tab.answers() == [found]
    tab.press("ArrowRight")
    assert tab.answers() == [showcase.normalize(following)]
