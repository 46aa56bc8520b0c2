"""Browsing must not spoil a label that somebody may yet give blind."""

import pytest
from sqlalchemy import select, update

from annotation.team.checks.marks import mark
from bnqa.records import Evidence
from bnqa.store.schema.audit import audit_cards
from bnqa.store.schema.core import labels
from tests.support import showcase
from tests.support.browsing import events_of, found, page_of, predict, search
from tests.support.seed import add_item, add_label


def add_held_out(db):
    evidence = Evidence(("June 1998",), "It opened in June 1998.")
    add_item(db, "held", showcase.OPENED, showcase.BRIDGE, split="test", evidence=evidence)


def everything_seen_by(person, item_id):
    """All that Browse tells a person, without what is particular to one save."""
    page = page_of(person, item_id)
    searches = [
        search(person, text, **filters)
        for text in ("", "১৯৯৪", "১৯৯৮", item_id)
        for filters in ({}, {"state": "disputed"}, {"state": "settled"}, {"split": "test"})
    ]
    return page, searches


@pytest.mark.parametrize("settings", [{"double_share": 1}])
def test_others_work_changes_nothing_that_an_annotator_sees(workspace, join):
    showcase.fill(workspace, add_held_out)
    first, second, admin = join("First"), join("Second"), join("Lead", "admin")
    nothing = everything_seen_by(second, "held")
    assert nothing[0] is None
    card = first.take("answer")
    first.act("answer", card, "answer", **first.span(card, "১৯৯৪"))
    assert everything_seen_by(second, "held") == nothing
    assert found(second, person=first.author) == set()
    assert second.reopen("answer", "held") is None

    own = everything_seen_by(first, "held")
    assert own[0]["item"].keys() == {"id", "question", "question_en", "title", "document", "events"}
    card = second.take("answer")
    second.act("answer", card, "answer", **second.span(card, "১৯৯৮"))
    admin.act("review", admin.take("review"), "answer", kind="none")
    assert everything_seen_by(first, "held") == own
    assert (found(first, "১৯৯৪"), found(first, "১৯৯৮")) == ({"held"}, set())


def test_somebody_who_only_verified_a_question_gets_no_article(workspace, join):
    showcase.fill(workspace, showcase.add_translation)
    person = join("Rina")
    person.work("verify", "accept")
    assert page_of(person, "designer")["documents"] == {}


def test_no_model_s_answer_to_a_held_out_item_is_shown_or_found(workspace, join):
    with workspace.store.write() as db:
        add_held_out(db)
        predict(db, "held", "১৯৯৪")
        add_label(db, "held", showcase.answer_of("১৯৯৪"), made_by="model", author="model-1")
    admin = join("Lead", "admin")
    page = page_of(admin, "held")
    assert [one["action"] for one in page["item"]["events"]] == ["verified"]
    assert page["item"]["hidden"] == 2
    assert "June" not in str(page)
    assert found(admin, "১৯৯৪") == set()
    assert not {"suggestion", "opinions"} & admin.reopen("review", "held").keys()
    assert admin.take("answer")["item"] == "held"


def as_shown(person, item_id):
    (event,) = events_of(person, item_id)
    return {name: value for name, value in event.items() if name not in ("key", "at", "card")}


def test_a_planted_card_looks_like_a_real_one(workspace, join):
    with workspace.store.write() as db:
        for name in ("real", "planted"):
            add_item(db, name, showcase.OPENED, showcase.BRIDGE, split="train")
            showcase.add_card(db, name, showcase.answer_of("১৯৯৪"))
        db.execute(update(audit_cards).filter_by(id="planted").values(planted=True))
    person, admin = join("Rina"), join("Lead", "admin")
    person.work("audit", "judge", marks={"qa": True, "sd-qbsum": True})
    assert events_of(admin, "real", "labelled")[0]["is_from_audit"]
    assert events_of(admin, "planted", "audited")[0]["is_planted"]
    assert as_shown(person, "planted") == as_shown(person, "real")
    assert found(person, "১৯৯৪") == {"real", "planted"}
    assert found(admin, "১৯৯৪") == {"real"}


def test_a_check_looks_like_real_work_and_stays_a_check_when_corrected(workspace, join):
    admin = join("Lead", "admin")
    with workspace.store.write() as db:
        for name in ("real", "check"):
            add_item(db, name, showcase.OPENED, showcase.BRIDGE, split="train")
        add_label(db, "check", showcase.answer_of("১৯৯৮"))
        mark(db, "check", "single", admin.author, "The opening, not the start.", None)
    person = join("Rina")
    assert len(person.work("answer", "answer", kind="none")) == 2
    assert as_shown(person, "check") == as_shown(person, "real")
    assert (found(person), found(person, "১৯৯৮")) == ({"real", "check"}, set())
    person.act("answer", person.reopen("answer", "check"), "answer", kind="unsure")
    assert len(events_of(admin, "check", "checked")) == 2
    assert len(events_of(admin, "check", "labelled")) == 1


@pytest.mark.parametrize("settings", [{"double_share": 1}])
@pytest.mark.parametrize(
    "look",
    [
        page_of,
        lambda admin, _: found(admin, "১৯৯৪"),
        lambda admin, one: admin.reopen("review", one),
    ],
)
def test_an_admin_who_saw_a_label_is_not_asked_for_the_second(workspace, join, look):
    showcase.fill(workspace, add_held_out)
    first, admin = join("First"), join("Lead", "admin")
    look(admin, "held")  # nothing to see yet
    card = first.take("answer")
    first.act("answer", card, "answer", **first.span(card, "১৯৯৪"))
    assert found(admin, "সেতু") == {"held"}  # a list shows no answer
    held = admin.take("answer")
    admin.turn("answer", release=[held["lease"]])
    look(admin, "held")
    assert admin.turn("answer", want=1)["state"] == "others"
    assert join("Second").take("answer")["item"] == "held"

    # A tab that had it before the look saves a label that is not blind.
    admin.act("answer", held, "answer", kind="none")
    with workspace.store.read() as db:
        assert db.scalar(select(labels.c.suggestion_shown).filter_by(author=admin.author))


def test_an_audit_s_card_goes_to_somebody_who_has_not_browsed_its_item(workspace, join):
    showcase.fill(workspace, showcase.add_suggested)
    with workspace.store.write() as db:
        predict(db, "opened", "১৯৯৮")
        showcase.add_card(db, "opened", showcase.answer_of("১৯৯৪"))
    admin = join("Lead", "admin")
    page_of(admin, "opened")
    assert admin.take("audit")["item"] == "opened"  # or nobody could judge it
    other = join("Rina")
    assert admin.turn("audit", want=1)["state"] == "others"
    assert other.take("audit")["item"] == "opened"
