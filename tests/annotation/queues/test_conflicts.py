"""An action never replaces work that its author was not shown."""

import pytest
from sqlalchemy import select, update

from annotation import people
from bnqa.store.agreement import Ratings, rating_results
from bnqa.store.schema.app import leases
from bnqa.store.schema.core import gold, items, labels
from tests.support import showcase
from tests.support.annotators import action, expire_leases
from tests.support.cli import bnqa
from tests.support.seed import add_item, add_label
from tests.support.showcase import BRIDGE, answer_of

EDITED, OTHER = "সেতুর নকশা কে করেন?", "সেতুর নকশা কার?"


def question(workspace, item_id="designer"):
    with workspace.store.read() as db:
        return db.scalar(select(items.c.question).where(items.c.id == item_id))


def outcome(workspace):
    """The only item's state, and the kind of the label that counts."""
    with workspace.store.read() as db:
        return db.execute(select(gold.c.state, labels.c.kind).outerjoin_from(gold, labels)).first()


def both_take(workspace, queue, late, quick):
    """One item in two tabs, since the first tab's lease has expired."""
    stale = late.take(queue)
    expire_leases(workspace)
    fresh = quick.take(queue)
    assert fresh["item"] == stale["item"]
    return stale, fresh


@pytest.mark.parametrize("type", ["accept", "reject"])
@pytest.mark.parametrize("same_person", [False, True])
def test_a_late_verdict_waits_until_its_author_has_seen_the_edit(
    workspace, join, type, same_person
):
    showcase.fill(workspace, showcase.add_translation)
    late = join("late")
    quick = late.new_tab() if same_person else join("quick")
    stale, fresh = both_take(workspace, "verify", late, quick)
    quick.act("verify", fresh, "accept", text=EDITED)
    quick.work("answer", "answer", kind="none")

    fields = {"text": OTHER} if type == "accept" else {"reason": "unclear"}
    assert not late.attempt("verify", stale, type, **fields)
    assert (question(workspace), outcome(workspace)) == (EDITED, ("settled", "none"))
    card = late.reopen("verify", "designer")
    assert (card["verdict"]["text"], card["verdict"]["author"]) == (EDITED, quick.author)
    assert card["answered"] == 1
    assert not {"documents", "opinions", "own_label"} & card.keys()
    assert not late.attempt("verify", stale, type, **fields)

    assert late.attempt("verify", card, "accept", text=OTHER)
    assert (question(workspace), outcome(workspace)) == (OTHER, ("stale", None))
    late.act("verify", card, "undo")
    assert (question(workspace), outcome(workspace)) == (EDITED, ("settled", "none"))


def test_the_same_verdict_twice_is_no_conflict(workspace, join):
    showcase.fill(workspace, showcase.add_translation)
    late, quick = join("late"), join("quick")
    stale, fresh = both_take(workspace, "verify", late, quick)
    quick.act("verify", fresh, "accept", text=fresh["question"])
    assert late.attempt("verify", stale, "accept", text=stale["question"])


def test_undoing_an_edit_does_not_make_an_unseen_answer_stale(workspace, join):
    showcase.fill(workspace, showcase.add_translation)
    editor = join("editor")
    (card,) = editor.work("verify", "accept", text=EDITED)
    join("other").work("answer", "answer", kind="none")
    assert not editor.attempt("verify", card, "undo")
    assert not editor.attempt("verify", card, "accept", text=OTHER)
    assert (question(workspace), outcome(workspace)) == (EDITED, ("settled", "none"))


def test_a_revoked_persons_unsent_verdict_is_checked_like_any_other(workspace, join):
    showcase.fill(workspace, showcase.add_translation)
    card = join("revoked").take("verify")
    with workspace.store.write() as db:
        people.revoke(db, "revoked")
    join("colleague").work("verify", "accept", text=EDITED)
    assert not join("revoked").attempt("verify", card, "accept", text=card["question"])
    assert question(workspace) == EDITED


@pytest.mark.parametrize("options", [(), ("--verified",)])
def test_a_correction_imported_meanwhile_stands(workspace, join, tmp_path, options):
    showcase.fill(workspace, showcase.add_translation)
    person = join("person")
    card = person.take("verify")
    path = tmp_path / "corrections.csv"
    path.write_text(f"id,question_bn\ndesigner,{EDITED}\n", encoding="utf-8")
    bnqa("import", path, "--kind", "translations", *options, "--workspace", workspace.root)
    assert not person.attempt("verify", card, "accept", text=card["question"])
    assert person.reopen("verify", "designer")["verdict"]["text"] == question(workspace) == EDITED


def test_an_answer_to_a_question_since_edited_stays_blind(workspace, join):
    showcase.fill(workspace, showcase.add_translation)
    editor, late = join("editor"), join("late")
    editor.work("verify", "accept", text=OTHER)
    stale = late.take("answer")
    expire_leases(workspace)
    editor.act("verify", editor.reopen("verify", "designer"), "accept", text=EDITED)
    editor.work("answer", "answer", kind="wrong_page")

    assert not late.attempt("answer", stale, "answer", kind="none")
    card = late.reopen("answer", "designer")
    assert (card["question"], card.keys()) == (EDITED, stale.keys())
    assert late.attempt("answer", card, "answer", kind="none")
    assert outcome(workspace) == ("disputed", None)


def test_one_persons_second_tab_does_not_replace_their_label(workspace, join):
    showcase.fill(workspace, showcase.add_suggested)
    laptop = join("person")
    phone = laptop.new_tab()
    stale, fresh = both_take(workspace, "answer", laptop, phone)
    phone.act("answer", fresh, "answer", kind="none")
    assert not laptop.attempt("answer", stale, "answer", kind="wrong_page")

    card = laptop.reopen("answer", "opened")
    assert card["own_label"]["kind"] == "none"
    laptop.act("answer", card, "answer", kind="wrong_page")
    assert not phone.attempt("answer", fresh, "undo")
    assert outcome(workspace) == ("settled", "wrong_page")
    laptop.act("answer", card, "undo")
    assert outcome(workspace) == ("settled", "none")


def test_a_rating_replaces_only_its_authors_marks_that_were_shown(workspace, join):
    showcase.fill(workspace, showcase.add_generated)
    laptop = join("person")
    phone = laptop.new_tab()
    stale, fresh = both_take(workspace, "rate", laptop, phone)
    low, high = ({"grammar": n, "relevance": n, "answerability": n} for n in (1, 5))
    phone.act("rate", fresh, "rate", **high)
    assert not laptop.attempt("rate", stale, "rate", **low)
    card = laptop.reopen("rate", "made")
    assert card["own_marks"] == high
    for type, fields, mark in (("rate", low, 1), ("undo", {}, 5)):
        laptop.act("rate", card, type, **fields)
        with workspace.store.read() as db:
            assert rating_results(db) == Ratings(1, mark, mark, mark)


def test_a_ruling_needs_every_label_and_ruling_to_have_been_shown(workspace, join):
    showcase.fill(workspace, showcase.add_dispute)
    late, quick = join("late", "admin"), join("quick", "admin")
    stale, fresh = both_take(workspace, "review", late, quick)
    with workspace.store.write() as db:
        add_label(db, "built", answer_of("জুন"), author="third")
    assert not quick.attempt("review", fresh, "answer", kind="none")
    quick.act("review", quick.reopen("review", "built"), "answer", kind="none")

    assert not late.attempt("review", stale, "answer", kind="wrong_page")
    assert outcome(workspace) == ("settled", "none")
    card = late.reopen("review", "built")
    assert [one["is_ruling"] for one in card["opinions"]] == [False, False, False, True]
    late.act("review", card, "answer", kind="wrong_page")
    assert outcome(workspace) == ("settled", "wrong_page")


def test_an_admin_finds_changes_and_restores_an_earlier_ruling(workspace, join):
    showcase.fill(workspace, showcase.add_dispute)
    admin = join("admin", "admin")
    admin.work("review", "answer", kind="none")

    def listed(search):
        found = admin.client.get("/api/rulings", params={"search": search}).json()
        return [(one["item"], one["kind"]) for one in found]

    for search in ("", "built", "কবে তৈরি", "SWARNAREKHA"):
        assert listed(search) == [("built", "none")]
    assert listed("%") == listed("টোল\0") == []
    card = admin.reopen("review", "built")
    admin.act("review", card, "answer", kind="wrong_page")
    assert listed("") == [("built", "wrong_page")]
    admin.act("review", card, "undo")
    assert listed("") == [("built", "none")]
    assert join("annotator").client.get("/api/rulings").status_code == 403


def test_only_an_item_that_a_person_was_given_can_be_reopened(workspace, join):
    showcase.fill(workspace, showcase.add_suggested)
    person, admin = join("person"), join("admin", "admin")
    assert person.reopen("answer", "opened") is None
    assert admin.reopen("review", "unknown") is None
    assert admin.reopen("answer", "opened") is None


def test_each_tab_holds_and_frees_its_own_items(workspace, join):
    with workspace.store.write() as db:
        for name in "ab":
            add_item(db, name, "কবে?", BRIDGE, split="train")
    first, other = join("person"), join("other")
    second = first.new_tab()
    kept, freed = first.take("answer"), second.take("answer")
    assert kept["item"] != freed["item"]
    second.turn("answer", release=[kept["lease"], freed["lease"]])
    assert [card["item"] for card in other.turn("answer", want=3)["cards"]] == [freed["item"]]
    assert first.take("answer")["item"] == kept["item"]


@pytest.mark.parametrize("settings", [{"double_share": 1}])
def test_a_label_saved_in_one_tab_takes_the_item_out_of_the_other(workspace, join):
    showcase.fill(workspace, showcase.add_suggested)
    first = join("person")
    second = first.new_tab()
    stale, fresh = both_take(workspace, "answer", first, second)
    first.act("answer", stale, "answer", kind="none")
    assert second.turn("answer", holding=[fresh["lease"]])["held"] == []


def test_a_skip_and_its_undo_sent_again_do_not_retract_the_label(workspace, join):
    showcase.fill(workspace, showcase.add_suggested)
    person = join("person")
    card = person.take("answer")
    sent = [action(card, "skip"), action(card, "undo"), action(card, "answer", kind="none")]
    for one in sent + sent:
        person.turn("answer", action=one)
    assert outcome(workspace) == ("settled", "none")


def test_leases_from_the_first_release_are_taken_over_and_checked(workspace, join):
    def forget():
        with workspace.store.write() as db:
            db.execute(update(leases).values(tab=None, seen=None, action_keys=None))

    showcase.fill(workspace, showcase.add_translation)
    person = join("person")
    shared = person.take("verify")
    forget()
    assert person.new_tab().take("verify")["item"] == "designer"
    edit = action(shared, "accept", text=EDITED)
    person.turn("verify", action=edit)
    forget()
    person.turn("verify", action=edit)  # its reply was lost
    assert not person.attempt("verify", shared, "accept", text=shared["question"])
    assert question(workspace) == EDITED
