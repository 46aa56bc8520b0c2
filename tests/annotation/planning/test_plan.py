"""What the plan advises at each stage, and what it says the work will take and yield."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from sqlalchemy import update

from annotation.audit.report import read_audits
from annotation.planning.advice import Advice, read_plan
from annotation.planning.steps import Step, within
from annotation.team.retracting import retract
from bnqa.records import READER, Label
from bnqa.settings.chat import ChatSettings
from bnqa.store.database import set_metadata
from bnqa.store.retractions.scope import Scope
from bnqa.store.schema.core import items
from bnqa.store.work import Wording, record_wordings
from flows.cli.status import status_of
from flows.runtime.run import Run
from flows.stages.label.audit import audit
from tests.support.annotators import invite
from tests.support.auditing import (
    RIGHT,
    WRONG,
    add_predictions,
    add_questions,
    audit_to_the_end,
    judge,
    question_of,
    waiting_cards,
)
from tests.support.cli import bnqa
from tests.support.seed import add_item, add_label, article
from tests.support.showcase import BRIDGE

CHAT = ChatSettings(url="http://127.0.0.1/v1", model="never-called", budget=1)


def plan(workspace):
    with workspace.store.read() as db:
        return read_plan(db, workspace)


def steps(workspace):
    return [(step.goal, step.items, step.rows) for step in plan(workspace).steps]


def hours(workspace):
    return sum(step.hours for step in plan(workspace).steps)


def with_settings(workspace, **tables):
    return replace(workspace, settings=workspace.settings.model_copy(update=tables))


def add_held_out(workspace, count, **fields):
    with workspace.store.write() as db:
        for number in range(count):
            text = article(f"নদী {number}", f"নদীটি {number} কিলোমিটার লম্বা।")
            add_item(db, f"test-{number}", "কত লম্বা?", text, split="test", **fields)


def label(workspace, ids):
    with workspace.store.write() as db:
        for one in ids:
            add_label(db, one, Label("none"))


def predict(workspace, ids, right):
    add_predictions(workspace, {one: RIGHT if at < right else WRONG for at, one in enumerate(ids)})


def test_without_a_predictor_only_what_the_reader_needs_is_verified_first(workspace):
    assert plan(workspace).first == Advice("collect")
    add_questions(workspace, 500, verified=False)
    add_held_out(workspace, 10, verified=False)
    assert plan(workspace).first == Advice("verify", "verify", 210)
    assert steps(workspace) == [
        ("verify", 210, 0),
        ("gold", 210, 210),
        ("verify", 300, 0),
        ("labels", 300, 300),
    ]
    assert hours(workspace) == pytest.approx(510 * 135 / 3600)


def test_gold_comes_before_a_build_and_the_held_out_labels_after_it(workspace):
    few = with_settings(
        workspace, label=workspace.settings.label.model_copy(update={"min_gold": 3})
    )
    ids = add_questions(few, 10)
    add_held_out(few, 5)
    label(few, ids[:2])
    assert plan(few).first == Advice("gold", "answer", 2)
    label(few, ids[2:3])
    assert plan(few).first == Advice("train")
    audit(Run(few))  # of a build that left the training to a GPU
    label(few, ids[3:4])
    assert plan(few).first == Advice("held_out", "answer", 5)


def test_a_chat_model_needs_verified_questions_and_a_build_but_no_gold(workspace):
    workspace = with_settings(workspace, chat=CHAT)
    add_questions(workspace, 5)
    add_questions(workspace, 5, start=5, verified=False)
    assert plan(workspace).first == Advice("predictions", "verify", 5)
    with workspace.store.write() as db:
        db.execute(update(items).values(verified_by="human"))
    assert plan(workspace).first == Advice("predict", items=10)
    audit(Run(workspace))  # of a build whose budget was spent
    assert plan(workspace).first == Advice("labels", "answer", 10)
    richer = with_settings(workspace, chat=CHAT.model_copy(update={"budget": 2}))
    assert plan(richer).first.goal == "predict"


def test_an_audit_is_opened_by_a_build_comes_first_and_is_released_by_a_build(workspace):
    add_held_out(workspace, 4)
    predict(workspace, add_questions(workspace, 700), right=500)
    assert plan(workspace).first == Advice("open")
    audit(Run(workspace))
    assert (plan(workspace).first.goal, plan(workspace).first.queue) == ("certificate", "audit")
    audit_to_the_end(workspace)
    assert plan(workspace).first == Advice("settle")
    audit(Run(workspace))
    waiting = plan(workspace).counts.queues["answer"] - 4
    assert 100 < waiting < 400
    held_out, (_, verdicts, confirmed), labels = steps(workspace)
    assert (held_out, labels) == (("held_out", 4, 4), ("labels", *[waiting - confirmed] * 2))
    assert verdicts > 2 * confirmed > 100  # with the planted cards

    # New questions are expected to fare as the audited ones did.
    add_questions(workspace, 70, start=700, verified=False)
    with workspace.store.read() as db:
        certified = next(one for one in read_audits(db) if one.kind == "span").progress.certified
    assert steps(workspace)[0] == ("predictions", 70, round(certified / 10))


def test_predictions_that_are_too_few_to_audit_ask_for_one_build_only(workspace):
    predict(workspace, add_questions(workspace, 5), right=5)
    assert plan(workspace).first == Advice("open")
    audit(Run(workspace))
    assert plan(workspace).first == Advice("labels", "answer", 5)


def test_after_a_failed_audit_labelling_comes_before_more_verifying(workspace):
    predict(workspace, add_questions(workspace, 300), right=0)
    add_questions(workspace, 20, start=300, verified=False)
    audit_to_the_end(workspace)
    audit(Run(workspace))
    left = [("uncertified", 277, 132), ("labels", 168, 168)]  # the audit has judged 36
    assert steps(workspace) == [*left, ("verify", 20, 0), ("labels", 20, 20)]


def test_an_item_in_an_audit_is_counted_once(workspace):
    predict(workspace, add_questions(workspace, 700), right=700)
    audit(Run(workspace))
    judge(workspace, waiting_cards(workspace)[:10])
    audit(Run(workspace))
    found = plan(workspace)
    needs = [one.progress.wanted for one in found.audits]
    assert len(needs) == 2 and min(needs) > 0
    (_, verdicts, rows), (_, labels, _) = steps(workspace)
    assert verdicts == max(needs) and 700 - verdicts / 10 - 1 <= rows < 700
    assert labels <= verdicts / 10 + 1  # only those that may be judged wrong


@pytest.mark.parametrize("settings", [{"double_share": 1}])
def test_second_opinions_are_counted_before_they_are_called_for(workspace, join):
    add_questions(workspace, 4)
    first, second = join("First"), join("Second")
    assert steps(workspace) == [("gold", 8, 4)]
    first.work("answer", "answer", limit=3, kind="none")
    assert steps(workspace) == [("gold", 2, 1), ("labels", 3, 0)]
    second.work("answer", "answer", limit=3, kind="none")
    assert steps(workspace) == [("gold", 2, 1)]


def test_a_generated_question_takes_a_verdict_and_no_label(workspace, join):
    with workspace.store.write() as db:
        made = {"origin": "generated", "question_source": "generated"}
        for one in "ab":
            add_item(db, one, "কবে?", BRIDGE, split="train", verified=False, **made)
            add_label(db, one, Label("none"), made_by="model")
    assert steps(workspace) == [("labelled", 2, 2), ("ratings", 2, 0)]
    before = hours(workspace)
    join("Karim").work("verify", "accept", limit=1)
    assert before - hours(workspace) == pytest.approx(15 / 3600)


def test_certified_answers_whose_verifier_was_retracted_wait_only_for_a_verdict(workspace):
    ids = add_questions(workspace, 300, verified=False)
    with workspace.store.write() as db:
        same = {"action": "verified", "made_by": "human", "author": "careless"}
        record_wordings(
            db, (Wording(key=f"v{one}", item_id=one, text=question_of(one), **same) for one in ids)
        )
    predict(workspace, ids, right=300)
    audit_to_the_end(workspace)
    retract(workspace, Scope("careless"))
    assert steps(workspace) == [("labelled", 300, 300)]


def test_inviting_is_advised_only_while_nobody_can_sign_in(workspace):
    add_questions(workspace, 1)
    assert status_of(workspace).next_step.endswith(": bnqa invite NAME, then bnqa serve")
    invite(workspace, "Karim")
    assert status_of(workspace).next_step.endswith(": bnqa serve")


def test_a_trained_reader_needs_no_more_gold(workspace):
    add_questions(workspace, 3)
    with workspace.store.write() as db:
        set_metadata(db, "labeller", {"model": "key"})
    assert plan(workspace).first == Advice("predict", items=3)


@pytest.mark.parametrize(("predictor", "early"), [("chat", 6), (READER, 2)])
def test_held_out_items_are_served_first_unless_the_reader_needs_labels(
    workspace, join, predictor, early
):
    add_held_out(workspace, 6)
    add_predictions(workspace, {add_questions(workspace, 1)[0]: RIGHT}, predictor=predictor)
    for start in range(1, 8):
        add_questions(workspace, 1, start=start)
    cards = join("Karim").work("answer", "answer", limit=6, kind="none")
    assert sum(card["item"].startswith("test") for card in cards) == early


def test_part_of_a_step_yields_part_of_its_rows_unless_it_is_an_audit():
    audited, labelled = Step("certificate", "audit", 240, 900, 1), Step("gold", "answer", 33, 30, 1)
    assert within([audited, labelled], 0.5) == [Step("certificate", "audit", 120, 0, 0.5)]
    assert within([audited, labelled], 1) == [audited]
    part = within([audited, labelled], 1.5)[1]
    assert (part.items, part.rows, part.hours) == (16, 15, pytest.approx(16 / 33))
    assert within([audited, labelled], 9) == [audited, labelled]


def test_the_command_uses_the_measured_pace_where_there_is_one(workspace, join):
    add_questions(workspace, 12, verified=False)
    join("Karim").work("verify", "accept", limit=2, seconds=36)
    found = json.loads(bnqa("plan", "--workspace", workspace.root, "--hours", 0.3, "--json").stdout)
    keys = "queue", "items", "rows", "hours", "measured"
    assert [[step[key] for key in keys] for step in found["steps"]] == [
        ["verify", 10, 0, pytest.approx(0.1), True],
        ["answer", 6, 6, pytest.approx(0.2), False],
    ]
    text = bnqa("plan", "--workspace", workspace.root).stdout
    assert "The next 0.5 hours would add about 12 rows." in text
    assert text.endswith(f"Next: {found['next_step']}\n")
    refused = bnqa("plan", "--workspace", workspace.root, "--hours", "nan", check=False)
    assert refused.returncode and "--hours must be a number above 0" in refused.stderr


def test_status_gives_the_same_advice_without_numpy(workspace):
    predict(workspace, add_questions(workspace, 300), right=300)
    audit(Run(workspace))
    command = [sys.executable, "-X", "importtime", "-m", "flows.cli", "status", "--workspace"]
    done = subprocess.run([*command, workspace.root], capture_output=True, text=True, check=True)
    assert f"First do {plan(workspace).first.items} in the audit queue" in done.stdout
    assert "sqlalchemy" in done.stderr and "numpy" not in done.stderr


def test_an_audit_does_not_add_the_rows_that_have_a_label_already(workspace):
    ids = add_questions(workspace, 700)
    predict(workspace, ids, right=700)
    audit(Run(workspace))
    with workspace.store.write() as db:
        for one in ids[:200]:
            add_label(db, one, RIGHT)
    audit(Run(workspace))
    goal, _, rows = steps(workspace)[0]
    assert goal == "certificate" and 450 < rows <= 500
