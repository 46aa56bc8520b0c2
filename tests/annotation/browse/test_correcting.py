import pytest
from fastapi.testclient import TestClient
from sqlalchemy import func, select

from annotation.queues.tally import counts
from annotation.web.app import create_app
from bnqa.records import Label
from bnqa.store.schema.core import gold, items, labels
from bnqa.workspace import Workspace
from tests.support import showcase
from tests.support.annotators import Annotator
from tests.support.browsing import events_of, found, page_of, predict, send_back, sent_back_to
from tests.support.postgres import postgres
from tests.support.seed import add_label

EDITED = "সেতুর নকশা কে করেন?"


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def any_store(request, workspace, tmp_path):
    if request.param == "sqlite":
        yield workspace
        return
    with postgres() as url:
        made = Workspace.create(tmp_path / "other", {"run": {"store": url}})
        yield made
        made.store.close()


@pytest.fixture
def team(workspace, join):
    """Rina has answered the item, and then corrected her answer."""
    showcase.fill(workspace, showcase.add_suggested)
    admin, rina = join("Lead", "admin"), join("Rina")
    rina.work("answer", "answer", kind="none")
    card = rina.reopen("answer", "opened")
    rina.act("answer", card, "answer", **rina.span(card, "১৯৯৪"))
    return admin, rina


def settled(workspace, item_id="opened"):
    with workspace.store.read() as db:
        chosen = select(labels).join(gold, gold.c.label_id == labels.c.id)
        return db.execute(chosen.where(gold.c.item_id == item_id)).first()


def waiting(workspace):
    with workspace.store.read() as db:
        return counts(db, workspace).queues["answer"]


def test_a_correction_adds_a_row_and_the_history_shows_both(workspace, team):
    admin, rina = team
    admin.act("review", admin.reopen("review", "opened"), "answer", kind="wrong_page")
    history = events_of(admin, "opened", "labelled", "ruled")
    assert [(one["label"]["kind"], one.get("stands")) for one in history] == [
        ("none", None),
        ("span", True),
        ("wrong_page", True),
    ]
    assert (history[1]["answers"], settled(workspace).author) == (["১৯৯৪"], admin.author)
    assert page_of(admin, "opened")["names"][rina.author] == "Rina"


def test_a_correction_never_replaces_work_that_came_after_it_was_opened(team):
    admin, rina = team
    ruling, wording = admin.reopen("review", "opened"), admin.reopen("verify", "opened")
    rina.act("answer", rina.reopen("answer", "opened"), "answer", kind="none")
    assert not admin.attempt("review", ruling, "answer", kind="wrong_page")
    assert not admin.attempt("verify", wording, "accept", text=EDITED)
    assert admin.attempt("verify", admin.reopen("verify", "opened"), "accept", text=EDITED)
    assert found(admin, "নকশা", state="stale") == {"opened"}
    assert rina.reopen("verify", "opened") is None


def test_an_admin_corrects_a_prediction_and_the_label_says_that_it_was_shown(workspace, join):
    showcase.fill(workspace, showcase.add_prediction, predict)
    admin = join("Lead", "admin")
    assert events_of(admin, "toll", "predicted")[0]["answers"] == ["৪০০ টাকা"]
    card = admin.reopen("review", "toll")
    admin.act("review", card, "answer", **admin.span(card, "৯০০ টাকা"))
    assert settled(workspace, "toll").suggestion_shown


def test_work_that_came_in_a_sheet_can_be_corrected_too(workspace, join):
    rina = join("Rina")
    with workspace.store.write() as db:
        showcase.add_suggested(db)
        add_label(db, "opened", Label("none"), author=rina.author)
    card = rina.reopen("answer", "opened")
    assert (card["own_label"]["kind"], "suggestion" in card) == ("none", False)
    rina.act("answer", card, "answer", kind="wrong_page")
    assert settled(workspace).kind == "wrong_page"


def test_work_that_is_sent_back_stops_counting_until_it_is_done_again(workspace, team):
    admin, rina = team
    assert waiting(workspace) == 0
    old, latest = events_of(admin, "opened", "labelled")
    assert send_back(admin, "opened", old) == 409
    assert send_back(admin, "opened", latest, " ") == 422
    assert send_back(admin, "opened", latest, seen=2) == 409  # the page was older
    assert send_back(rina, "opened", latest) == 403
    assert [send_back(admin, "opened", latest, "<b>Opened</b>", "same") for _ in "12"] == [200] * 2
    assert send_back(admin, "opened", latest) == 409  # from a second tab
    assert (settled(workspace), waiting(workspace)) == (None, 1)
    assert [(one["item"], one["note"]) for one in sent_back_to(rina)] == [
        ("opened", "<b>Opened</b>")
    ]
    assert found(rina, state="sent_back") == found(admin, state="sent_back") == {"opened"}
    assert sent_back_to(admin) == []

    card = rina.take("answer")
    rina.act("answer", card, "answer", **rina.span(card, "১৯৯৮"))
    assert (sent_back_to(rina), found(admin, state="sent_back")) == ([], set())
    assert settled(workspace).author == rina.author
    assert send_back(admin, "opened", events_of(admin, "opened", "labelled")[-1], "Again") == 200
    assert [one["note"] for one in sent_back_to(rina)] == ["Again"]


def test_withdrawing_a_send_back_restores_the_work(workspace, team):
    admin, rina = team
    before = settled(workspace)
    send_back(admin, "opened", events_of(admin, "opened", "labelled")[-1])
    (sent,) = events_of(admin, "opened", "sent_back")
    assert [send_back(admin, "opened", sent, "") for _ in "12"] == [200, 409]
    assert (settled(workspace), waiting(workspace), sent_back_to(rina)) == (before, 0, [])
    with workspace.store.read() as db:
        assert db.scalar(select(func.count()).where(labels.c.kind.is_not(None))) == 2


def test_a_wording_is_found_sent_back_and_corrected(any_store):
    app = create_app(showcase.fill(any_store, *showcase.EVERYTHING, predict))
    admin, rina = (
        Annotator(TestClient(app, base_url="http://127.0.0.1"), any_store, *person)
        for person in (("Lead", "admin"), ("Rina",))
    )
    assert found(admin, "400") == {"toll"}
    assert page_of(admin, "toll\0") and page_of(admin, "absent") is None
    rina.work("verify", "reject", reason="unclear")
    assert found(admin, state="rejected", person="Rina") == {"designer", "made"}
    assert (
        send_back(admin, "designer", events_of(admin, "designer", "rejected")[0], "\0Edit") == 200
    )
    assert "designer" in found(admin, state="unverified")
    assert [(one["queue"], one["note"]) for one in sent_back_to(rina)] == [("verify", "Edit")]
    rina.act("verify", rina.reopen("verify", "designer"), "accept", text=EDITED)
    with any_store.store.read() as db:
        assert db.scalar(select(items.c.question).filter_by(id="designer")) == EDITED
    assert (sent_back_to(rina), found(rina, "নকশা")) == ([], {"designer"})
