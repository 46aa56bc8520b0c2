import pytest
from sqlalchemy import func, select, update

from annotation.audit.auditors import record_of
from annotation.audit.batches import open_audits
from annotation.audit.report import read_audits
from annotation.audit.uncertified import cards as uncertified_cards
from annotation.exchange.predictions.importing import take_back_predictions
from annotation.planning.advice import read_plan, record_build
from annotation.queues import auditing
from bnqa.records import Label
from bnqa.store.database import set_metadata
from bnqa.store.schema.audit import audit_cards
from bnqa.store.schema.core import gold, items, labels, pages
from bnqa.store.work import Wording, record_wording
from tests.annotation.queues.test_audits import BOTH, read, stored, wait_until, waiting
from tests.support.auditing import (
    RIGHT,
    WRONG,
    add_predictions,
    add_questions,
    audit_to_the_end,
    is_right,
    pseudo_labels,
    waiting_cards,
)
from tests.support.auditing import judge as judge_in_store
from tests.support.seed import add_label

QUEUE = "audit-uncertified"
SIZE = 300


def fail_an_audit(workspace, label_of=lambda at: RIGHT if at % 3 else WRONG, **source):
    """Returns the predictions that nobody has judged, the most confident first."""
    predicted = {one: label_of(at) for at, one in enumerate(add_questions(workspace, SIZE))}
    add_predictions(workspace, predicted, **source)
    judged = {card.item_id for card in audit_to_the_end(workspace) if not card.planted}
    assert not pseudo_labels(workspace)
    return {one: label for one, label in predicted.items() if one not in judged}


@pytest.fixture
def no_plants(monkeypatch):
    monkeypatch.setattr(uncertified_cards, "PLANTED_SHARE", 0)


def judge(workspace, person, limit=10**6, says=is_right):
    cards = []
    while len(cards) < limit and (card := person.take(QUEUE)):
        cards.append(stored(workspace, card))
        person.act(QUEUE, card, "judge", marks=dict.fromkeys(card["parts"], says(cards[-1])))
    return cards


def labelled(workspace):
    query = select(*labels.c["item_id", "label"]).join(gold, gold.c.label_id == labels.c.id)
    return dict(read(workspace, query))


def plan(workspace):
    with workspace.store.read() as db:
        return read_plan(db, workspace)


def test_each_answer_is_judged_once_and_the_right_ones_become_labels(workspace, join, monkeypatch):
    monkeypatch.setattr(uncertified_cards, "PLANTED_SHARE", 0.2)
    left, person = fail_an_audit(workspace), join("Asha")
    assert waiting(person)[QUEUE] == len(left) > 200

    cards = judge(workspace, person, 100)
    assert waiting(person)[QUEUE] == len(left) - sum(not card.planted for card in cards)
    cards += judge(workspace, person)
    assert [card.item_id for card in cards if not card.planted] == list(left)
    assert person.turn(QUEUE, want=1)["state"] == "done"
    assert list(labelled(workspace).values()) == [RIGHT] * 200
    assert (waiting(person)[QUEUE], waiting(person)["answer"]) == (0, 100)

    planted = [card for card in cards if card.planted]
    assert {card.item_id for card in planted} <= labelled(workspace).keys()
    with workspace.store.read() as db:
        assert record_of(db, person.author) == (len(planted), 0) != (0, 0)
    open_audits(workspace)
    assert not pseudo_labels(workspace) and len(labelled(workspace)) == 200


def test_planted_cards_are_in_no_batchs_sample(workspace, join, monkeypatch):
    def planted():
        open_audits(workspace)
        with workspace.store.read() as db:
            return [one.progress.planted for one in read_audits(db)]

    monkeypatch.setattr(uncertified_cards, "PLANTED_SHARE", 1)
    fail_an_audit(workspace)
    before = planted()
    assert any(card.planted for card in judge(workspace, join("Asha"), 40))
    assert planted() == before


def test_rows_that_an_audit_holds_or_has_certified_are_not_offered(workspace, join, no_plants):
    ids, person = add_questions(workspace, 700), join("Asha")
    add_predictions(workspace, dict.fromkeys(ids, WRONG) | dict.fromkeys(ids[:500], RIGHT))
    assert person.take(QUEUE) is None  # an audit might certify them for far less
    open_audits(workspace, seed="test")
    assert person.take(QUEUE) is None
    audit_to_the_end(workspace)
    certified = pseudo_labels(workspace)
    offered = {card.item_id for card in judge(workspace, person, 20)}
    open_audits(workspace)
    assert certified and offered and not offered & certified.keys()
    assert pseudo_labels(workspace).items() >= certified.items()


def test_no_answer_is_left_to_the_answer_queue(workspace, join, no_plants):
    left = fail_an_audit(workspace, lambda at: (Label("none"), RIGHT, WRONG, WRONG)[at % 4])
    offered = [card.item_id for card in judge(workspace, join("Asha"), 20)]
    assert offered == [one for one, label in left.items() if label.kind == "span"][:20]


def test_somebody_who_passes_everything_is_stopped_and_keeps_no_label(workspace, join, monkeypatch):
    monkeypatch.setattr(uncertified_cards, "PLANTED_SHARE", 0.3)
    left, person = fail_an_audit(workspace), join("Asha")
    before = labelled(workspace)
    assert len(judge(workspace, person, says=lambda _: True)) < len(left)
    assert person.turn(QUEUE, want=1)["state"] == "disqualified"
    wait_until(lambda: labelled(workspace) == before)


def test_a_model_that_is_nearly_always_wrong_is_not_worth_judging(workspace, join, no_plants):
    left, person = fail_an_audit(workspace, lambda _: WRONG), join("Asha")
    assert 30 < len(judge(workspace, person)) <= 100 < len(left)
    assert person.turn(QUEUE, want=1)["state"] == "done"
    assert waiting(person)[QUEUE] == 0
    assert "uncertified" not in {step.goal for step in plan(workspace).steps}


def test_two_people_get_different_cards_and_a_skipped_one_is_passed_on(workspace, join, no_plants):
    left, one, other = list(fail_an_audit(workspace)), join("Asha"), join("Bina")
    first, second = one.take(QUEUE), other.take(QUEUE)
    assert [stored(workspace, card).item_id for card in (first, second)] == left[:2]
    one.act(QUEUE, first, "skip")
    other.act(QUEUE, second, "judge", marks=BOTH)
    assert other.take(QUEUE)["item"] == first["item"]


def test_an_undone_verdict_is_asked_for_again(workspace, join, no_plants):
    left, person = fail_an_audit(workspace), join("Asha")
    before, card = labelled(workspace), person.take(QUEUE)
    person.act(QUEUE, card, "judge", marks=BOTH)
    assert len(labelled(workspace)) == len(before) + 1
    person.act(QUEUE, card, "undo")
    assert labelled(workspace) == before
    assert waiting(person)[QUEUE] == len(left)
    assert person.take(QUEUE)["item"] == card["item"]


def test_a_queued_card_leaves_once_its_item_is_labelled_or_reworded(workspace, join, no_plants):
    left, person = list(fail_an_audit(workspace)), join("Asha")
    stale = person.take(QUEUE)
    with workspace.store.write() as db:
        by = {"action": "verified", "made_by": "human", "author": "other"}
        record_wording(db, Wording(key="edit", item_id=left[0], text="সেতুটি কবে হয়?", **by))
        add_label(db, left[1], RIGHT)
    person.act(QUEUE, stale, "judge", marks=BOTH)
    assert left[0] not in labelled(workspace)
    assert stored(workspace, person.take(QUEUE)).item_id == left[2]


def test_a_page_that_has_become_held_out_shows_no_answer(workspace, join, monkeypatch):
    monkeypatch.setattr(uncertified_cards, "PLANTED_SHARE", 1)
    fail_an_audit(workspace)
    uncertified_cards.top_up(workspace)
    with workspace.store.write() as db:
        first_pages = select(items.c.page_id).where(items.c.id < "q00100")
        db.execute(update(pages).where(pages.c.id.in_(first_pages)).values(split="test"))
    assert min(card.item_id for card in judge(workspace, join("Asha"), 30)) >= "q00100"


def test_a_large_store_is_drawn_from_in_the_background(workspace, join, monkeypatch):
    monkeypatch.setattr(auditing, "is_large", lambda _: True)
    monkeypatch.setattr(auditing, "_WAIT_FOR_DRAW", 0)
    person = join("Asha")
    wait_until(lambda: person.turn(QUEUE, want=1)["state"] == "done")
    fail_an_audit(workspace)
    wait_until(lambda: person.take(QUEUE))
    assert read(workspace, select(func.count()).where(audit_cards.c.uncertified))[0][0] >= 100


def test_the_plan_puts_verdicts_before_labels_and_asks_for_no_build(workspace, join, no_plants):
    left = fail_an_audit(workspace)
    record_build(workspace)
    verdicts, labelling = plan(workspace).steps[:2]
    assert (verdicts.queue, verdicts.rows) == (QUEUE, round(len(left) / 2))
    assert verdicts.rows + labelling.rows == SIZE - len(labelled(workspace))
    judge(workspace, join("Asha"), 5)
    assert plan(workspace).first.goal == "uncertified"


def test_these_verdicts_leave_an_audit_its_own_limit(workspace, join):
    def verdicts():
        open_audits(workspace)
        with workspace.store.read() as db:
            return [one.progress.verdicts for one in read_audits(db)]

    left = fail_an_audit(workspace)
    before = verdicts()
    judge(workspace, join("Asha"), 20)
    with workspace.store.write() as db:
        add_label(db, list(left)[-1], RIGHT)
    assert verdicts() == before


def test_predictions_that_were_taken_back_are_not_offered(workspace, join):
    person = join("Asha")
    fail_an_audit(workspace)
    assert person.take(QUEUE)
    take_back_predictions(workspace, workspace.root / "model.jsonl", name="model")
    assert person.take(QUEUE) is None and waiting(person)[QUEUE] == 0


def test_the_answers_of_a_reader_that_learnt_retracted_work_are_not_offered(workspace, join):
    person = join("Asha")
    fail_an_audit(workspace, predictor="reader")
    assert person.take(QUEUE)
    with workspace.store.write() as db:
        set_metadata(db, "labeller.distrusted", True)
    assert person.take(QUEUE) is None and waiting(person)[QUEUE] == 0


def test_a_queued_card_leaves_once_the_model_gives_another_answer(workspace, join, no_plants):
    left = fail_an_audit(workspace, lambda _: WRONG)
    uncertified_cards.top_up(workspace)
    better = {one: WRONG if at % 3 == 0 else RIGHT for at, one in enumerate(left)}
    add_predictions(workspace, better, model="retrained")
    open_audits(workspace, seed="test")
    while cards := [card for card in waiting_cards(workspace) if not card.uncertified]:
        judge_in_store(workspace, cards)
        open_audits(workspace, seed="test")
    offered = judge(workspace, join("Asha"))
    assert [card.label for card in offered] == [better[card.item_id] for card in offered]
    assert RIGHT in [card.label for card in offered]
