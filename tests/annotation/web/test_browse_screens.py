import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from annotation.browse.events import Action
from annotation.browse.items import State
from annotation.web.app import STATIC
from tests.support import showcase
from tests.support.annotators import invite
from tests.support.browser import DESKTOP, PHONE
from tests.support.seed import add_item, add_label

pytestmark = pytest.mark.slow

DEVICES = [
    pytest.param(DESKTOP, id="desktop"),
    pytest.param(PHONE | {"viewport": {"width": 390, "height": 740}}, id="phone"),
]
NOTE = "<img src=x onerror=alert(1)> Take the day of the opening."


def link(tab, name):
    return tab.page.get_by_role("link", name=name, exact=True)


def fits(tab):
    width = tab.page.viewport_size["width"]
    return tab.page.evaluate("document.documentElement.scrollWidth") <= width


def tab_to(tab, target):
    """Press Tab until the target has the focus."""
    target.wait_for()
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        tab.press("Tab")
    raise AssertionError("The keyboard does not reach it.")


@pytest.mark.parametrize("device", DEVICES)
def test_an_admin_finds_an_item_and_sends_it_back_and_its_author_corrects_it(
    workspace, visit, device
):
    showcase.fill(workspace, *showcase.EVERYTHING)
    admin, rina = visit("Lead", "admin", device=device), visit("Rina", device=device)
    with workspace.store.write() as db:
        add_label(db, "opened", showcase.answer_of("১৯৯৪"), author=rina.author)

    link(admin, "Browse").click()
    expect(admin(".hit")).to_have_count(6)
    admin("[name=text]").fill("1994")
    admin.button("Search").click()
    expect(admin(".hit")).to_have_count(4)
    admin("[name=person]").select_option(label="Rina")
    expect(admin(".hit")).to_have_count(1)
    admin.page.reload()
    expect(admin(".hit")).to_have_count(1)
    expect(admin("[name=person] option:checked")).to_have_text("Rina")
    assert fits(admin)
    admin(".hit").click()
    admin.wait(".reader")
    assert (admin.highlighted("answer"), fits(admin)) == (["১৯৯৪"], True)
    admin.button("Send back").click()
    admin("dialog textarea").fill(NOTE)
    admin("dialog button.primary").click()
    expect(admin(".event .note")).to_have_text(NOTE)

    rina.page.reload()
    expect(rina(".returned .note")).to_have_text(NOTE)
    assert fits(rina)
    link(rina, "Correct").click()
    rina.wait(".labelling")
    expect(rina(".returned .note")).to_have_text(NOTE)
    rina.select("১৯৯৮ সালের ২৩ জুন")
    rina("button.save").tap() if device.get("has_touch") else rina.press("Enter")
    expect(rina(".event:not(.past) mark")).to_have_text("১৯৯৮ সালের ২৩ জুন")
    expect(rina(".returned .note")).to_have_count(0)
    link(rina, "Back to the list").click()
    expect(rina(".hit")).to_have_count(1)


def test_searching_correcting_and_sending_back_by_keyboard_in_bangla(workspace, visit):
    admin = visit("প্রধান", "admin", language="bn")
    rina, _ = invite(workspace, "রিনা")
    with workspace.store.write() as db:
        add_item(db, "সেট:১/?#%", showcase.OPENED, showcase.BRIDGE, split="train", question_en=None)
        add_label(db, "সেট:১/?#%", showcase.answer_of("১৯৯৪"), author=rina.author)

    def english():
        return re.findall("[a-z]{3,}", admin("#screen").inner_text().replace("seed", ""))

    admin.open("browse")
    admin.press("/")
    admin.page.keyboard.insert_text("চালু")
    admin.press("Enter")
    expect(admin.page).to_have_url(re.compile("text="))
    tab_to(admin, admin("[name=split]"))
    admin.press("ArrowDown")
    expect(admin.page).to_have_url(re.compile("split=train"))
    admin.wait('.hits[aria-busy="false"] .hit')
    assert english() == []
    admin.page.set_viewport_size({"width": 390, "height": 740})
    assert fits(admin)
    admin.press("Escape", "ArrowDown", "Enter")
    admin.wait(".reader")
    assert english() == []
    tab_to(admin, admin.button("ফেরত পাঠান"))
    admin.press("Enter")
    admin.page.keyboard.insert_text("আবার দেখুন")
    admin.press("Tab", "Enter")
    tab_to(admin, admin.button("প্রত্যাহার করুন"))
    admin.press("Enter")
    admin.wait('[data-action="withdrawn"]')
    tab_to(admin, link(admin, "উত্তর সংশোধন করুন"))
    admin.press("Enter")
    admin.wait(".labelling")
    admin.page.reload()
    admin.wait(".labelling")
    admin.press("4", "Enter")
    admin.wait('[data-action="ruled"]')
    assert english() == []


def test_every_state_and_event_has_its_two_strings():
    strings = (STATIC / "browse" / "strings.js").read_text()
    names = [f"state {one}" for one in get_args(State)] + [
        f"event {one}" for one in get_args(Action)
    ]
    assert [
        name for name in names if not re.search(f'"{name}": \\["[A-Z].*", "[ঀ-৿]', strings)
    ] == []


def test_a_shared_address_survives_signing_in(workspace, visit):
    showcase.fill(workspace, showcase.add_dispute)
    admin = visit("Lead", "admin")
    for address, shown in (("#item/built", ".item-page"), ("#browse?state=disputed", ".hit")):
        admin.context.clear_cookies()
        admin.page.goto("about:blank")
        admin.page.goto(f"{admin.url}/{address}")
        expect(admin("h1")).to_have_text("You are not signed in")
        admin.page.goto(f"{admin.url}/join/{invite(workspace, 'Lead')[1]}")
        admin.wait(shown)
        assert admin.page.url == f"{admin.url}/{address}"
    rina = visit("Rina")
    for address, said in (
        ("item/built", "no work of yours"),
        ("verify/built", "no longer available"),
    ):
        rina.page.goto(f"{rina.url}/#{address}")
        expect(rina(".notice")).to_contain_text(said)


def test_a_correction_from_a_stale_tab_is_kept_and_replaces_nothing(workspace, visit):
    showcase.fill(workspace, showcase.add_dispute)
    admin = visit("Lead", "admin")
    admin.open("review/built")
    with workspace.store.write() as db:
        add_label(db, "built", showcase.answer_of("চার বছর"), author="third")
    admin.press("4", "Enter")
    admin.wait(".item-page")
    expect(admin(".unsaved")).to_contain_text("The item changed after you opened it.")
    expect(admin('[data-action="ruled"]')).to_have_count(0)
    admin.button("Open").click()
    expect(admin(".choice")).to_contain_text("চার বছর")
