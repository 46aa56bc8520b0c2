"""The audit in real Chromium."""

import time

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from annotation.audit.auditors import record_of, standing, verdict_history
from annotation.audit.batches import open_audits
from bnqa.bangla.text import normalize
from bnqa.store.schema.audit import audit_cards
from bnqa.store.schema.core import labels
from tests.support import auditing, showcase
from tests.support.annotators import expire_leases
from tests.support.browser import PHONE

pytestmark = pytest.mark.slow


def verdicts(workspace, tab):
    tab.wait_until_sent()
    with workspace.store.read() as db:
        return {one.card_id: tuple(one.marks.values()) for one in standing(verdict_history(db))}


def open_real_audit(workspace):
    """The most confident 500 of 560 predictions are right."""
    ids = auditing.add_questions(workspace, 560)
    predicted = dict.fromkeys(ids[:500], auditing.RIGHT) | dict.fromkeys(ids[500:], auditing.WRONG)
    auditing.add_predictions(workspace, predicted)
    open_audits(workspace, seed="test")


def test_predictions_go_through_an_audit_to_certified_rows(workspace, visit):
    open_real_audit(workspace)
    tab = visit("Asha", "admin")
    expect(tab('a.tile[href="#audit"]')).not_to_have_class("tile empty")
    tab.open("audit")
    while tab.item():
        is_right = tab(".predicted").text_content() == "১৯৪৭"
        tab.press(*(["Enter"] if is_right else ["ArrowLeft", "ArrowLeft"]))
    tab.wait('.notice[data-state="done"]')

    deadline = time.monotonic() + 60
    while not (certified := list(auditing.pseudo_labels(workspace).values())):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert len(certified) > 250
    assert certified.count(auditing.RIGHT) >= 0.9 * len(certified)
    with workspace.store.read() as db:
        assert set(db.scalars(select(labels.c.label))) == {auditing.RIGHT}
        caught, missed = record_of(db, tab.author)
    tab.open("dashboard")
    expect(tab("tr").filter(has_text="Short answers")).to_contain_text("at least 90% right")
    row = f"Asha {tab.author} {caught}/{caught + missed}"
    expect(tab.page.get_by_role("row", name=row, exact=True)).to_be_visible()


def test_somebody_who_only_presses_enter_is_told_why_the_audit_stops(workspace, visit):
    open_real_audit(workspace)
    tab = visit("Asha")
    tab.open("audit")
    while tab.item():
        tab.press("Enter")
    expect(tab('.notice[data-state="disqualified"]')).to_contain_text("made wrong on purpose")


def test_the_answers_that_an_audit_leaves_are_confirmed_from_the_home_page(workspace, visit):
    ids = auditing.add_questions(workspace, 300)
    predicted = {one: auditing.RIGHT if at % 2 else auditing.WRONG for at, one in enumerate(ids)}
    auditing.add_predictions(workspace, predicted)
    auditing.audit_to_the_end(workspace)
    tab = visit("Asha")
    expect(tab('a.tile[href="#audit-uncertified"]')).to_contain_text("Confirm the model's answers")
    tab.page.keyboard.press("c")
    tab.wait(".auditing")
    passed = 0
    for _ in range(12):
        passed += (is_right := tab(".predicted").text_content() == "১৯৪৭")
        shown = tab.item()
        tab.press(*(["Enter"] if is_right else ["ArrowLeft", "ArrowLeft"]))
        assert tab.item() != shown
    tab.wait_until_sent()
    with workspace.store.read() as db:
        own = db.scalars(select(labels.c.label).where(labels.c.author == tab.author)).all()
    assert own == [auditing.RIGHT] * passed != []


def test_the_answer_and_the_summary_are_judged_apart(workspace, visit):
    showcase.fill(workspace, showcase.add_prediction)
    tab = visit("Asha")
    tab.open("audit")
    expect(tab(".predicted")).to_have_text("৪০০ টাকা")
    assert tab.highlighted("answer") == ["৪০০ টাকা"]
    expect(tab(".shown tbody tr")).to_have_count(1)
    expect(tab(".auditing")).not_to_contain_text("জাদুঘর")
    tab.press("d")
    expect(tab(".auditing")).to_contain_text("জাদুঘর")
    for keys, marks in [
        (["ArrowRight", "ArrowLeft"], (True, False)),
        (["ArrowLeft", "Enter"], (False, True)),
        (["ArrowLeft", "Backspace", "Enter"], (True, True)),
        (["6", "Enter"], (False, False)),
    ]:
        tab.press(*keys)
        assert verdicts(workspace, tab) == {"toll": marks}
        tab.press("z", "Enter")
        assert verdicts(workspace, tab) == {}


def test_typing_or_a_key_held_down_saves_nothing(workspace, visit):
    showcase.fill(workspace, showcase.add_prediction)
    tab = visit("Asha")
    tab.open("audit")
    for text in ("what 6", "1960"):
        tab.page.keyboard.type(text)
        tab.press("ArrowLeft", "ArrowLeft", "Enter")
    for _ in range(5):
        tab.page.keyboard.down("ArrowRight")
    tab.page.keyboard.up("ArrowRight")
    tab.press("Backspace")
    tab.page.keyboard.type("dhaka")  # D opens the article, and the word goes to Find
    tab.press("ArrowLeft", "ArrowLeft", "Enter")
    expect(tab(".find input")).to_have_value("dhaka")
    tab.press("Escape", "?")
    expect(tab("dialog")).to_contain_text("first for the answer")
    assert (tab.item(), verdicts(workspace, tab)) == ("toll", {})


def test_each_kind_of_card_fits_a_phone_in_bangla(workspace, visit):
    showcase.fill(workspace, showcase.add_other_cards)
    tab = visit("Asha", language="bn", device=PHONE)
    for queue, shown, hidden, pressed in [
        ("audit", "রেল সেতু", "জাদুঘর", "দুটোই ঠিক"),
        ("audit", "জাদুঘর", "সারাংশ", "ভুল"),
        ("audit-multi", "স্বর্ণরেখা নদী", "পাহাড়", "ঠিক"),
        ("audit-translations", "how long is the bridge", "১,৮৪০", "ভুল"),
    ]:
        tab.open(queue)
        expect(tab(".evidence")).to_contain_text(normalize(shown))
        expect(tab(".evidence")).not_to_contain_text(normalize(hidden))
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 375
        tab.button(pressed).tap()
        tab.saved()
    expected = {"train": (True, True), "cost": (False,), "effect": (True,), "length": (False,)}
    assert verdicts(workspace, tab) == expected


def test_a_stale_tab_shows_both_verdicts(workspace, visit):
    showcase.fill(workspace, showcase.add_prediction)
    tab = visit("Asha")
    tab.open("audit")
    expire_leases(workspace)
    with workspace.store.read() as db:
        cards = db.execute(select(audit_cards)).all()
    auditing.judge(workspace, cards, author=tab.author, says=lambda _: False)
    tab.press("Enter")
    expect(tab(".choice .replaced")).to_contain_text("Answer: Wrong")
    expect(tab(".choice .own")).to_contain_text("Answer: Right")
    tab.button("Continue with mine").click()
    tab.press("Enter")
    assert verdicts(workspace, tab) == {"toll": (True, True)}
