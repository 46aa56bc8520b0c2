"""On a large store, no request waits for a count or a draw."""

import threading

import pytest

from annotation import background
from annotation.queues import auditing
from annotation.web import dashboard, recent
from tests.support import showcase
from tests.support.auditing import add_questions


@pytest.fixture(autouse=True)
def every_store_is_large(monkeypatch):
    monkeypatch.setattr(background, "LARGE_ITEMS", 0)


def test_the_dashboard_shows_the_last_agreement_while_it_counts(workspace, join, monkeypatch):
    showcase.fill(workspace, showcase.add_dispute)
    may_count, count = threading.Event(), dashboard.agreement
    monkeypatch.setattr(dashboard, "agreement", lambda *given: may_count.wait() and count(*given))
    admin = join("Lead", "admin")

    def figures():
        return admin.client.get("/api/dashboard").json()

    assert (figures()["agreement"], figures()["is_counting"]) == (None, True)
    may_count.set()
    while (first := figures())["is_counting"]:
        pass
    assert first["agreement"]["answer"]["items"] == 1
    while not (workspace.cache / "agreement.json").exists():
        figures()

    may_count.clear()
    monkeypatch.setattr(recent, "FRESH_SECONDS", 0)
    restarted = dashboard.recent_agreement(workspace, threading.Lock())
    with workspace.store.read() as db:
        scores, as_of, is_counting = restarted.read(db)
    assert (scores["answer"].items, as_of, is_counting) == (1, first["agreement_as_of"], True)
    may_count.set()


def test_the_queues_show_their_last_counts_until_a_change_is_counted(workspace, join, monkeypatch):
    add_questions(workspace, 2)
    person = join("Rina")

    def waiting():
        return person.client.get("/api/queues").json()["answer"]

    assert waiting() == 2
    may_count, count = threading.Event(), recent.counts
    monkeypatch.setattr(recent, "counts", lambda *given: may_count.wait() and count(*given))
    add_questions(workspace, 1, start=2)
    assert waiting() == 2
    may_count.set()
    while (found := waiting()) != 3:
        assert found == 2


@pytest.mark.slow
def test_an_audit_s_page_asks_again_until_the_cards_are_drawn(workspace, visit, monkeypatch):
    showcase.fill(workspace, showcase.add_suggested)
    drawing = threading.Event()
    monkeypatch.setattr(auditing.LiveAudits, "refill", lambda *_: drawing.is_set())
    tab = visit("Rina")
    with tab.page.expect_response("**/api/queues/audit") as asked:
        tab.page.evaluate("location.hash = 'audit'")
    assert (asked.value.json()["state"], asked.value.json()["cards"]) == ("open", [])
    with workspace.store.write() as db:
        showcase.add_card(db, "opened", showcase.answer_of("১৯৯৪"))
    drawing.set()
    assert tab.item() == "opened"
