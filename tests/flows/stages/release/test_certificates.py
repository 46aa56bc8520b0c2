"""What the manifest and the card claim after real audits."""

import secrets
import shutil

import pytest
from sqlalchemy import update

from annotation.audit.batches import open_audits
from annotation.audit.drawing import draw
from annotation.audit.verdicts import record_verdict
from bnqa.store.database import upsert
from bnqa.store.schema.core import flags, items
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tasks.release.manifest import read_manifest
from tasks.release.read import read_rows
from tests.support.auditing import (
    RIGHT,
    WRONG,
    add_predictions,
    add_questions,
    audit_to_the_end,
    is_right,
    judge,
    question_of,
    waiting_cards,
)
from tests.support.builds import reconfigured
from tests.support.seed import add_label


def predicted(root, values, size=500):
    """One prediction in 50 is wrong."""
    workspace = Workspace.create(root, values)
    ids = add_questions(workspace, size)
    made = {one: RIGHT if at % 50 else WRONG for at, one in enumerate(ids)}
    add_predictions(workspace, made, predictor="my|model")
    return workspace


def published(workspace):
    folder = release(Run(workspace))
    rows = {row["id"]: row for row in read_rows(folder)}
    return rows, read_manifest(folder), (folder / "README.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def audited_once(tmp_path_factory):
    workspace = predicted(tmp_path_factory.mktemp("audited"), {})
    cards = audit_to_the_end(workspace)
    workspace.store.close()
    return workspace.root, cards


@pytest.fixture
def audited(audited_once, tmp_path):
    return Workspace.open(shutil.copytree(audited_once[0], tmp_path / "copy")), audited_once[1]


def test_rows_and_certificates_follow_the_verdicts(audited):
    workspace, cards = audited
    rows, manifest, card = published(workspace)
    right = {one.item_id for one in cards if not one.planted and is_right(one)}
    wrong = {one.item_id for one in cards if not one.planted} - right
    judged = len(right | wrong)
    planted, unaudited = len(cards) - judged, 500 - judged
    made = {
        key: (row["label_source"], row["predictor"], row["suggestion"]) for key, row in rows.items()
    }
    assert wrong and wrong.isdisjoint(rows) and len(rows) == 500 - len(wrong)
    assert {made[key] for key in right} == {("human", None, "confirmed")}
    assert {made[key] for key in made.keys() - right} == {("pseudo", "my|model", None)}
    assert [(one.subject, one.rows, one.released) for one in manifest.certificates] == [
        ("qa", unaudited, unaudited),
        ("sd-qbsum", unaudited, unaudited),
    ]
    assert (
        f"| Short answers | my\\|model | people | 90% | {unaudited} | {unaudited} | 0 "
        f"| {len(cards)} | {len(right)} of {judged} ({len(right) / judged:.1%}) "
        f"| {planted} of {planted} (100.0%) | 0 of {planted} (0.0%) |"
    ) in card
    for words in (
        "90% for qa, 90% for sd-qbsum",
        "as often as planted",
        f"confirmed ({2 * len(right)})",
    ):
        assert words in card
    for words in ("simulated", "below bnqa's default", "no guarantee", "not in this release"):
        assert words not in card


def test_the_card_says_how_many_certified_rows_have_left(audited):
    workspace, _ = audited
    rows, before, _ = published(workspace)
    gone = [key for key, row in rows.items() if row["predictor"]][:3]
    with workspace.store.write() as db:
        db.execute(update(items).where(items.c.id.in_(gone)).values(dropped="empty"))
    _, after, card = published(workspace)
    assert after.certificates[0].rows == after.certificates[0].released + 3
    assert after.certificates[0].rows == before.certificates[0].rows
    assert "6 of them are not in this release" in card


def test_a_verdict_that_changes_no_row_and_no_statement_makes_no_release(audited):
    workspace, _ = audited
    add_predictions(workspace, dict.fromkeys(add_questions(workspace, 500, start=500), RIGHT))
    first = release(Run(workspace))
    judge(workspace, waiting_cards(workspace)[:1], says=lambda card: False)
    assert release(Run(workspace)) == first


def test_a_lower_confidence_makes_a_release_of_the_same_rows(audited):
    workspace, _ = audited
    rows, before, _ = published(workspace)
    add_predictions(workspace, dict.fromkeys(add_questions(workspace, 500, start=500), RIGHT))
    same, after, card = published(reconfigured(workspace, {"label": {"confidence": 0.8}}))
    assert (same, before.version, after.version) == (rows, "v0001", "v0002")
    assert "80% for qa" in card


def test_a_low_target_a_miss_and_a_simulated_auditor_are_stated(tmp_path):
    values = {"label": {"precision": 0.7}}
    workspace = predicted(tmp_path, values | {"simulated": True})
    open_audits(workspace, seed="test")
    planted = []
    while cards := waiting_cards(workspace):
        planted += [one for one in cards if one.planted]
        with workspace.store.write() as db:
            for one in cards:
                marks = dict.fromkeys(one.parts, is_right(one) or one in planted[1:2])
                by = {"author": "program", "made_by": "simulated"}
                record_verdict(db, key=secrets.token_hex(), card_id=one.id, marks=marks, **by)
        draw(workspace)
    _, manifest, card = published(workspace)
    assert (manifest.certificates[0].caught, manifest.certificates[0].missed) == (
        len(planted) - 1,
        1,
    )
    for words in ("70% is below bnqa's default of 90%", "| simulated | 70% |", "is a program"):
        assert words in card

    with workspace.store.write() as db:
        add_label(db, "q00000", RIGHT)
    rows, manifest, _ = published(reconfigured(workspace, values))
    assert (list(rows), manifest.certificates) == (["q00000"], [])
    assert "certified by a simulated auditor in a real workspace" in manifest.left_out["qa"]


def test_untested_rows_have_no_guarantee_and_a_measured_precision_once_audited(tmp_path):
    workspace = predicted(tmp_path, {"label": {"precision": 0}}, 50)
    rows, _, card = published(workspace)
    assert len(rows) == 50
    assert "With precision = 0, all predictions" in card and "precision is not known" in card

    real = [one for one in waiting_cards(workspace) if not one.planted]
    judge(workspace, real[:3], says=lambda card: True)
    judge(workspace, real[3:4], says=lambda card: False)
    add_predictions(
        workspace, dict.fromkeys(add_questions(workspace, 5, start=50), RIGHT), predictor="my|model"
    )
    rows, _, card = published(workspace)
    assert real[3].item_id not in rows
    assert "| Answers | my\\|model | people | 51 | 4 | 3 of 4 (75.0%) | – | – |" in card
    assert "Certified" not in card

    rows, _, card = published(reconfigured(workspace, {"label": {"strategy": "random"}}))
    assert real[3].item_id not in rows
    assert 'With strategy = "random", as in the thesis, a random 50% of the predictions' in card


def test_certified_translations_are_released_as_unverified_and_a_wrong_one_never(tmp_path):
    values = {"translate": {"verify": "sample"}}
    workspace = Workspace.create(tmp_path, values)
    ids = add_questions(workspace, 300, verified=False)
    with workspace.store.write() as db:
        upsert(
            db, flags, [{"item_id": one, "question": question_of(one), "flags": ()} for one in ids]
        )
        for one in ids:
            add_label(db, one, RIGHT)
    open_audits(workspace, seed="test")
    wrong = next(one for one in waiting_cards(workspace) if not one.planted)
    cards = audit_to_the_end(workspace, says=lambda card: is_right(card) and card != wrong)
    checked = {one.item_id for one in cards if not one.planted}

    rows, manifest, card = published(workspace)
    assert {key: row["question_verified"] for key, row in rows.items()} == {
        one: one in checked for one in ids if one != wrong.item_id
    }
    (certificate,) = manifest.certificates
    assert (certificate.subject, certificate.released) == ("translation", 300 - len(checked))
    assert "separate from any bound on answers" in card

    lax = reconfigured(workspace, {"release": {"unverified_translations": True}})
    same, manifest, _ = published(lax)
    assert (same, manifest.certificates) == (rows, [])
    assert manifest.left_out["qa"] == {"translation judged wrong": 1}
