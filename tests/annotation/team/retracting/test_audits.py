import time
from contextlib import closing

import pytest

from annotation.audit.auditors import counted_verdicts, record_of
from annotation.audit.batches import open_audits
from annotation.audit.report import read_audits
from annotation.audit.rules import all_batches
from annotation.audit.settling import settle
from bnqa.store.backups.files import Backup, back_up
from bnqa.workspace import Workspace
from flows.stages.release.inputs import read_inputs
from tests.support.auditing import (
    RIGHT,
    WRONG,
    add_predictions,
    add_questions,
    audit_to_the_end,
    judge,
    pseudo_labels,
    waiting_cards,
)
from tests.support.postgres import postgres


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def workspace(request, tmp_path):
    if request.param == "sqlite":
        yield Workspace.create(tmp_path / "workspace", {})
        return
    with postgres() as url:
        created = Workspace.create(tmp_path / "workspace", {"run": {"store": url}})
        with closing(created.store):
            yield created


on_sqlite = pytest.mark.parametrize("workspace", ["sqlite"], indirect=True)


def predicted(workspace, right=400, wrong=0):
    ids = add_questions(workspace, right + wrong)
    add_predictions(workspace, dict.fromkeys(ids, WRONG) | dict.fromkeys(ids[:right], RIGHT))


def released(workspace):
    """What the next release is made from."""
    open_audits(workspace, seed="test")
    with workspace.store.read() as db:
        return read_inputs(db).stored, read_audits(db)


def risks(workspace):
    with workspace.store.read() as db:
        return {batch.id: batch.risk for batch in all_batches(db)}


def test_certificates_and_confirmed_labels_go_and_come_back(workspace, retracting):
    predicted(workspace)
    cards = audit_to_the_end(workspace, author="chad")
    before, real = released(workspace), sum(not card.planted for card in cards)
    assert len(pseudo_labels(workspace)) > 200

    assert retracting("chad") == {"audit_verdicts": len(cards), "labels": real}
    rows, audits = released(workspace)
    assert not rows and not any(one.progress.certified or one.progress.verdicts for one in audits)
    assert {card.id for card in waiting_cards(workspace)} & {card.id for card in cards}

    assert retracting("chad", undo=True) == {"audit_verdicts": len(cards), "labels": real}
    assert released(workspace) == before and not waiting_cards(workspace)


@on_sqlite
def test_the_same_sample_is_judged_again_and_its_risk_stays_spent(workspace, retracting):
    predicted(workspace)
    first = audit_to_the_end(workspace, author="chad")
    certified, spent = pseudo_labels(workspace), risks(workspace)
    retracting("chad")
    add_predictions(workspace, {"q00000": RIGHT}, predictor="another")  # outdates unseen batches
    again = audit_to_the_end(workspace, author="bela")
    assert {card.id for card in again} == {card.id for card in first}
    assert pseudo_labels(workspace) == certified and risks(workspace) == spent
    retracting("chad", undo=True)
    assert pseudo_labels(workspace) == certified


@on_sqlite
def test_a_certificate_that_one_persons_verdicts_made_false_is_corrected(workspace, retracting):
    predicted(workspace, right=300, wrong=300)
    audit_to_the_end(workspace, author="chad", says=lambda card: not card.planted)
    assert list(pseudo_labels(workspace).values()).count(WRONG) > 200
    retracting("chad")
    audit_to_the_end(workspace, author="bela")
    kept = list(pseudo_labels(workspace).values())
    assert kept.count(RIGHT) >= 0.9 * len(kept) > 100


@on_sqlite
def test_retracting_an_auditors_misses_does_not_make_the_rest_count(workspace, retracting):
    predicted(workspace)
    open_audits(workspace, seed="test")
    cards = waiting_cards(workspace)
    judge(workspace, [card for card in cards if not card.planted], author="chad")
    since = time.time()
    judge(workspace, [card for card in cards if card.planted], author="chad", says=lambda _: True)
    assert retracting("chad", since=since)
    with workspace.store.read() as db:
        assert record_of(db, "chad").is_disqualified and not counted_verdicts(db)


def restore(path, workspace):
    with closing(Backup(path)) as saved:
        saved.merge_into(workspace.store)
    settle(workspace)


def test_a_retraction_and_its_undo_travel_in_backups(workspace, retracting, tmp_path):
    predicted(workspace)
    audit_to_the_end(workspace, author="chad")
    before = released(workspace)
    back_up(workspace.store, {}, tmp_path / "before")
    retracting("chad")
    back_up(workspace.store, {}, tmp_path / "retracted")
    restore(tmp_path / "before", workspace)
    assert not released(workspace)[0]
    retracting("chad", undo=True)
    back_up(workspace.store, {}, tmp_path / "undone")

    other = Workspace.create(tmp_path / "other", {})
    for name, rows in [("before", before[0]), ("retracted", []), ("undone", before[0])]:
        restore(tmp_path / name, other)
        assert released(other)[0] == rows
    restore(tmp_path / "retracted", other)
    assert released(other) == before
