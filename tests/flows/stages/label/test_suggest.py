import subprocess
import sys

from sqlalchemy import select, update

from annotation.audit.batches import open_audits
from annotation.team.checks.marks import mark
from bnqa.records import Label
from bnqa.store.schema.core import hints, pages
from flows.runtime.run import Run
from flows.stages.label.suggest import suggest
from tests.support import auditing
from tests.support.auditing import RIGHT, WRONG
from tests.support.seed import add_label


def suggested(workspace):
    suggest(Run(workspace))
    return stored(workspace)


def stored(workspace):
    with workspace.store.read() as db:
        return {row.item_id: row.suggestion for row in db.execute(select(hints))}


def test_predictions_become_suggestions_without_a_model(workspace):
    first, second, third = auditing.add_questions(workspace, 3)
    held_out = auditing.add_questions(workspace, 1, start=3)[0]
    with workspace.store.write() as db:
        db.execute(update(pages).where(pages.c.title == "গ্রাম 3").values(split="test"))
    auditing.add_predictions(workspace, {first: RIGHT, second: Label("none"), held_out: RIGHT})
    auditing.add_predictions(
        workspace, dict.fromkeys((first, second, third), WRONG), predictor="reader"
    )
    script = (
        "import sys; from flows.cli import app; app(sys.argv[1:], standalone_mode=False);"
        "assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", script, "self-train", "--workspace", workspace.root]
    subprocess.run(command, check=True)
    assert stored(workspace) == {first: RIGHT, second: WRONG, third: WRONG}

    auditing.add_predictions(workspace, {third: RIGHT}, model="newer")
    assert suggested(workspace)[third] == RIGHT


def test_what_an_audit_holds_or_has_rejected_is_not_suggested(workspace):
    ids = auditing.add_questions(workspace, 400)
    auditing.add_predictions(workspace, dict.fromkeys(ids, WRONG))
    assert suggested(workspace) == dict.fromkeys(ids, WRONG)

    open_audits(workspace, seed="test")
    card = next(card for card in auditing.waiting_cards(workspace) if not card.planted)
    auditing.judge(workspace, [card])
    assert stored(workspace)[card.item_id] is None
    assert suggested(workspace) == {card.item_id: None}

    rejected = {card.item_id} | {
        one.item_id for one in auditing.audit_to_the_end(workspace) if not one.planted
    }
    assert suggested(workspace) == {one: None if one in rejected else WRONG for one in ids}
    longer = Label("span", ((WRONG.answers[0][0], WRONG.answers[0][1] + 5),))
    auditing.add_predictions(workspace, {card.item_id: longer}, predictor="other")
    assert suggested(workspace)[card.item_id] is None
    auditing.add_predictions(workspace, {card.item_id: RIGHT}, predictor="third")
    assert suggested(workspace)[card.item_id] == RIGHT


def test_checks_get_hints_as_the_items_around_them_do(workspace):
    real, predicted, bare, labelled = auditing.add_questions(workspace, 4)
    auditing.add_predictions(workspace, dict.fromkeys((real, predicted, labelled), WRONG))
    with workspace.store.write() as db:
        for one in (predicted, bare, labelled):
            add_label(db, one, RIGHT)
        for one in (predicted, bare):
            mark(db, one, "single", "admin")
    for _ in range(2):
        assert suggested(workspace) == {real: WRONG, predicted: WRONG, bare: None}
