"""Every screen fits a desktop and a phone, in both languages."""

import re

import pytest
from playwright.sync_api import Route, expect

from tests.support import showcase
from tests.support.browser import DEVICES, PHONE
from tests.support.seed import add_item, add_label, add_page, article
from tests.support.showcase import BRIDGE, MARKET, RIVER

pytestmark = pytest.mark.slow

SCREENS = {
    "verify": ".verify",
    "answer": ".labelling .proposal",
    "multi": ".labelling .tab",
    "write": ".write",
    "review": ".labelling .proposal",
    "review-multi": ".labelling .tab",
    "audit": ".auditing",
    "audit-multi": ".auditing",
    "audit-translations": ".auditing",
    "rate": ".rate",
    "rulings": ".rulings table",
    "dashboard": ".dashboard",
    "guidelines": ".guidelines",
}
# The page's own words: not an English original, a key's name, or the language switch.
OWN_TEXT = """() => {
    const page = document.body.cloneNode(true);
    const others = "[lang=en], textarea, kbd, noscript, .brand, .language";
    for (const one of page.querySelectorAll(others)) one.remove();
    return page.textContent;
}"""
IN_BOTH_LANGUAGES = r"annotator-\w+|Enter|Esc|EM|F1"


def phone(width):
    return PHONE | {"viewport": {"width": width, "height": 740}}


def add_the_rest(db):
    add_page(db, MARKET)
    add_item(db, "ruled", "কে?", BRIDGE, split="train")
    add_label(db, "ruled", showcase.answer_of("১৯৯৪"), author="annotator-1", adjudicates=True)
    add_item(db, "doubt", "কেন?", BRIDGE, split="train")
    showcase.add_set(db, "doubt", [BRIDGE, RIVER])
    add_label(db, "doubt", showcase.Label("unsure"), task="multi", author="annotator-1")


@pytest.mark.parametrize("settings", [{"write_size": 1}])
@pytest.mark.parametrize("language", ["bn", "en"])
@pytest.mark.parametrize("device", DEVICES)
def test_every_screen_fits_and_is_in_one_language(workspace, visit, device, language):
    showcase.fill(workspace, *showcase.EVERYTHING, showcase.add_other_cards, add_the_rest)
    tab = visit("রহিমা", "admin", language=language, device=DEVICES[device])
    tab.wait(".advice b")
    for page, shown in {"": ".tile", **SCREENS}.items():
        if page:
            tab.open(page)
        tab.wait(shown)
        assert tab.layout_faults() == [], page
        if language == "bn" and page != "guidelines":
            own = re.sub(IN_BOTH_LANGUAGES, "", tab.page.evaluate(OWN_TEXT))
            assert re.findall("[A-Za-z]{2,}", own) == [], page
        if tab("[data-item]").count():
            expect(tab.button("Guidelines" if language == "en" else "নির্দেশিকা")).to_be_visible()


@pytest.mark.parametrize("language", ["bn", "en"])
def test_the_offline_notice_covers_nothing_and_moves_nothing(workspace, visit, language):
    showcase.fill(workspace, showcase.add_translation, showcase.add_generated)
    tab = visit("person", "admin", language=language, device=phone(390))
    tab.intercept_turns()
    tab.open("verify")
    top = tab(".verify").bounding_box()["y"]
    tab.on_turn = Route.abort
    tab(".verify .primary").tap()
    tab.wait('.status[data-state="offline"]')
    assert (tab.layout_faults(), tab(".verify").bounding_box()["y"]) == ([], top)
    second = tab.item()
    box = tab(".status").bounding_box()
    tab.page.touchscreen.tap(box["x"] + box["width"] - 3, box["y"] + box["height"] / 2)
    assert tab.item() == second


def test_a_tap_on_a_message_closes_it_and_presses_nothing(workspace, visit):
    showcase.fill(workspace, showcase.add_translation, showcase.add_generated)
    tab = visit("person", device=phone(390))
    tab.open("verify")
    tab.button("Accept").tap()
    second, undo = tab.item(), tab.button("Undo").bounding_box()
    tab("textarea").fill("")
    tab.button("Save the edit").tap()
    tab.page.touchscreen.tap(undo["x"] + undo["width"] / 2, undo["y"] + undo["height"] / 2)
    assert (tab.item(), tab("#toast").is_hidden()) == (second, True)


@pytest.mark.parametrize("width", [320, 390])
def test_the_five_marks_of_a_rating_stay_on_one_line(workspace, visit, width):
    showcase.fill(workspace, showcase.add_generated)
    tab = visit("person", device=phone(width))
    tab.open("rate")
    heights = tab(".scale button").evaluate_all("all => all.map(one => one.offsetTop)")
    assert (len(heights), len(set(heights)), tab.layout_faults()) == (15, 3, [])


@pytest.mark.parametrize("device", DEVICES)
def test_a_long_draft_scrolls_inside_the_panel(workspace, visit, device):
    filler = "নদীটি পাহাড় থেকে নেমে সমতলের বহু গ্রাম পেরিয়ে যায় এবং " * 7
    first, second = "উত্তরের সবচেয়ে উঁচু শৃঙ্গের বরফ", "দক্ষিণের সবচেয়ে বড়ো মোহনার চর"
    with workspace.store.write() as db:
        text = article("নদী", f"{first} {filler}থামে।\n{second} {filler}মেশে।")
        add_item(db, "long", "নদীটি কোথায়?", text, split="train")
    tab = visit("person", device=DEVICES[device])
    tab.open("answer")
    if device == "phone":
        tab.button("More").tap()
    tab.press("ArrowDown", "ArrowDown", "Space")
    tab.select(first)
    tab.press("+")
    tab.select(second)
    assert (len(tab.answers()), len(tab.summary()), tab.layout_faults()) == (2, 2, [])
    expect(tab.button("Save")).to_be_in_viewport(ratio=1)
