"""The People page and the team's rules, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from bnqa.records import Label
from tests.support.annotators import invite
from tests.support.browser import DESKTOP, PHONE
from tests.support.exchange import LONG, WET, fill, item
from tests.support.seed import add_label

pytestmark = pytest.mark.slow

on_each_device = pytest.mark.parametrize(
    ("language", "device"), [("en", DESKTOP), ("bn", PHONE)], ids=["desktop", "phone"]
)


def tab_to(tab, selector):
    """By keyboard alone."""
    target = tab(selector).first
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        tab.press("Tab")
    raise AssertionError(f"Tab never reaches {selector}")


def activate(tab, selector):
    tab_to(tab, selector)
    tab.press("Enter")


def assert_whole(tab, selector, language):
    """Nothing runs off the screen, and a Bangla screen has no English."""
    fits = "element => element.scrollWidth <= element.clientWidth"
    assert tab(selector).evaluate(fits) and tab("html").evaluate(fits)
    if language == "bn":
        text = re.sub(r"annotator-\w+|Esc", "", tab(selector).inner_text())
        assert not re.search("[A-Za-z]", text), text


@on_each_device
def test_an_admin_invites_and_revokes(visit, browser, language, device):
    admin = visit("অনু", "admin", language=language, device=device)
    activate(admin, "a[href='#people']")
    tab_to(admin, ".people input")
    admin.page.keyboard.insert_text("বেলা")
    admin.press("Enter")
    link = admin("dialog input").input_value()
    assert_whole(admin, "dialog", language)
    admin.press("Enter")
    expect(admin("dialog [role=status]")).not_to_be_empty()
    admin.press("Escape")
    assert_whole(admin, ".sheet.people", language)
    with browser.new_context(**device) as context:
        bela = context.new_page()
        bela.goto(link)
        expect(bela.locator(".home")).to_be_visible()
        expect(bela.locator("a[href='#people']")).to_have_count(0)

        activate(admin, "[aria-label='বেলা'] button:nth-child(2)")
        activate(admin, "dialog .primary")
        expect(admin("[aria-label='বেলা'] button")).to_have_count(2)
        assert bela.goto(link).status == 403

        activate(admin, "[aria-label='বেলা'] button")
        activate(admin, "dialog .primary")
        assert bela.goto(admin("dialog input").input_value()).status == 200
    admin.press("Escape")
    activate(admin, "[aria-label='অনু'] button:nth-child(2)")
    activate(admin, "dialog .primary")
    expect(admin("dialog .problem")).to_contain_text(re.compile("last admin|শেষ অ্যাডমিন"))
    assert_whole(admin, "dialog", language)


@on_each_device
def test_an_admin_sees_how_many_then_retracts_and_undoes(workspace, visit, language, device):
    chad, _ = invite(fill(workspace, verified=True), "চাঁদ")
    with workspace.store.write() as db:
        for one in (LONG, WET):
            add_label(db, one, Label("none"), author=chad.author)
    admin = visit("অনু", "admin", language=language, device=device)
    admin.open("people")
    activate(admin, "[aria-label='চাঁদ'] button:last-child")
    expect(admin(".in_force button")).to_contain_text(re.compile("2|২"))
    assert_whole(admin, "dialog", language)
    admin("dialog input").fill("2999-01-01")
    expect(admin(".in_force .prompt")).to_be_visible()
    admin("dialog input").fill("2020-01-01")
    assert item(workspace, LONG).state == "settled"

    activate(admin, ".in_force button")
    expect(admin(".retracted li b")).to_have_text(re.compile("2|২"))
    assert item(workspace, LONG).state is None
    assert_whole(admin, "dialog", language)
    activate(admin, ".retracted button")
    expect(admin(".in_force li b")).to_have_text(re.compile("2|২"))
    assert item(workspace, LONG).state == "settled"


def test_a_half_typed_date_does_not_mean_all_of_the_work(workspace, visit):
    admin = visit("anu", "admin")
    with fill(workspace, verified=True).store.write() as db:
        add_label(db, LONG, Label("none"), author=admin.author)
    admin.open("people")
    admin.button("Retract work").click()
    expect(admin.button("Retract 1")).to_be_visible()
    tab_to(admin, "dialog input")
    admin.press("1")
    expect(admin("dialog [role=status]")).to_contain_text("Complete the date")
    expect(admin.button("Retract 1")).to_have_count(0)


RULES = """\
# তারিখ
1. **সালে** রাখুন। <b id="made">মোটা</b> <script>window.ran = 1</script>
2. [তালিকা](https://example.org/list) ![ছবি](/static/icon.svg)

| প্রশ্ন | উত্তর |
|---|---|
| কবে | ১৯৭১ |
"""


@on_each_device
def test_the_teams_rules_are_shown_as_text(workspace, visit, language, device):
    tab = visit("বেলা", language=language, device=device)
    (workspace.root / "guidelines-extra.md").write_text(RULES, encoding="utf-8")
    tab.open("guidelines")
    expect(tab(".rules ol li").first).to_contain_text("<script>window.ran = 1</script>")
    expect(tab(".rules ol li").last).to_have_text(
        "তালিকা (https://example.org/list) ছবি (/static/icon.svg)"
    )
    assert tab(".rules strong").all_inner_texts() == ["সালে"] and tab(".rules td").count() == 2
    assert tab(".rules :is(a, b, img, script)").count() == 0 and tab(".rules h2").count() > 1
    assert tab("html").evaluate("element => element.scrollWidth <= element.clientWidth")

    (workspace.root / "guidelines-extra.md").rename(workspace.root / "guidelines.md")
    tab.open("guidelines")
    expect(tab(".rules h2")).to_have_text(["তারিখ"])
    (workspace.root / "guidelines.md").write_text(RULES, encoding="utf-16")
    tab.open("guidelines")
    expect(tab(".rules")).to_contain_text(re.compile(r"guidelines\.md: not UTF-8|পড়া যাচ্ছে না"))
