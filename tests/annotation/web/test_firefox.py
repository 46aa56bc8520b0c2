"""The main path in real Firefox, with an input method composing as Avro does."""

import pytest
from marionette_driver.keys import Keys

from bnqa.bangla.text import normalize
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tasks.release.read import read_rows
from tests.support import showcase
from tests.support.annotators import app_in_thread
from tests.support.firefox import firefox
from tests.support.seed import add_page
from tests.support.showcase import MARKET

pytestmark = pytest.mark.slow

ENTER, ESCAPE, RIGHT = Keys.RETURN, Keys.ESCAPE, Keys.ARROW_RIGHT


def type_with_input_method(tab, text, field):
    """Its keys include shortcuts, and the Enter that ends the composition. None may act."""
    item = tab.run("() => document.querySelector('[data-item]').dataset.item")
    for size, code in enumerate(("KeyZ", "Digit1", "Digit0", "Enter"), 1):
        tab.compose(text[:size], code)
        tab.until("(one, text) => document.querySelector(one).value === text", field, text[:size])
    tab.commit(text, "Enter")
    tab.until("(one, text) => document.querySelector(one).value === text", field, text)
    assert tab.run("() => document.querySelector('[data-item]').dataset.item") == item


@pytest.mark.parametrize("settings", [{"write_size": 1}])
def test_write_verify_answer_and_audit_reach_a_release(workspace, tmp_path):
    showcase.fill(workspace, showcase.add_translation, lambda db: add_page(db, MARKET, "train"))
    asked, edited = "চন্দ্রপুর হাট সপ্তাহে কত দিন বসে?", "সেতুটির নকশা কে করেন?"
    with app_in_thread(workspace) as url, firefox(tmp_path) as tab:
        tab.sign_in(url, workspace, "writer")
        tab.open("verify")
        tab.press("e", ENTER, (Keys.CONTROL, "a"))
        type_with_input_method(tab, edited, "textarea")
        tab.press(ENTER)
        tab.saved()

        tab.open("write")
        type_with_input_method(tab, asked, "textarea")
        tab.press(ENTER)
        tab.saved()

        tab.open("answer")
        tab.drag(normalize("লক্ষ্মী বড়ুয়া"))
        tab.wait(".panel .chip")
        tab.press(ENTER)
        tab.wait('.notice[data-state="others"]')

        tab.sign_in(url, workspace, "other")
        tab.open("answer")
        tab.press("/")
        type_with_input_method(tab, "দুই দিন", ".find input")
        tab.press(ESCAPE, RIGHT, (Keys.SHIFT, RIGHT), ENTER)
        tab.saved()

        showcase.fill(workspace, showcase.add_prediction)
        tab.open("audit")
        tab.press(ENTER)
        tab.saved()

    rows = read_rows(release(Run(workspace)), "qa-human")
    assert {row["question"]: row["answers"]["text"] for row in rows} == {
        edited: [normalize("লক্ষ্মী বড়ুয়া")],
        asked: ["দুই দিন"],
        "সেতুতে বাসের টোল কত?": ["৪০০ টাকা"],
    }
