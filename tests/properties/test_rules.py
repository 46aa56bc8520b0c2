"""Random sequences of people's and commands' steps, checked against a model of three rules.

1. No acknowledged work stops counting, unless someone who had seen it replaced it.
2. Nothing made by a model is marked human, unless a person confirmed it.
3. No held-out text reaches a training export.
"""

import gc
import itertools
import os
import shutil
from collections import Counter, defaultdict

import pytest
from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis.stateful import RuleBasedStateMachine, invariant, run_state_machine_as_test

from annotation.queues.shortlist import Shortlist
from bnqa.workspace import Workspace
from tests.properties.commands import Commands
from tests.properties.model import Model, Work
from tests.properties.people import People
from tests.properties.retracting import Retracting
from tests.properties.world import (
    ANSWERS,
    ARTICLES,
    FIRST_ANSWER,
    HELD_OUT,
    World,
    create_workspace,
    exported,
    question,
    run,
)
from tests.support.files import jsonl

RUNS = int(os.environ.get("BNQA_PROPERTY_RUNS", 12))
SEED = int(os.environ.get("BNQA_PROPERTY_SEED", 0))


class Machine(People, Commands, Retracting, RuleBasedStateMachine):
    def __init__(self, templates, folder, totals):
        super().__init__()
        self.templates, self.folder, self.totals = templates, folder, totals
        self.world = World(shutil.copytree(templates / "filled", folder / "workspace"))
        self.model, self.states, self.checked = Model({HELD_OUT}), self.world.states(), None
        self.numbers, self.answers = itertools.count(), itertools.count(FIRST_ANSWER + 1)
        self.screens, self.history, self.sent, self.revoked = {}, defaultdict(list), [], set()
        self.files, self.batches, self.backups = {}, [], []

    def work(self, *fields):
        return Work(next(self.numbers), *fields)

    def new_question(self):
        return question(next(self.numbers))

    def new_answer(self):
        answer = next(self.answers)
        assert answer < FIRST_ANSWER + ANSWERS
        return str(answer)

    def observe(self, **step):
        before, self.states, self.checked = self.states, self.world.states(), False
        note(f"    # {step.get('saved') or ''} {step.get('withdrawn') or ''}")
        self.totals.update(one.kind for one in step.get("saved", ()))
        self.totals["withdrawn"] += len(step.get("withdrawn", ()))
        self.model.record(before, self.states, **step)
        self.model.check(self.states)

    @invariant()
    def the_training_export_follows_the_rules(self):
        self.totals["steps"] += 1
        if self.checked is False:
            rows, self.checked = self.training_rows(self.world.root), True
            answers = {row["id"]: row["answers"]["text"][0] for row in rows if is_human(row)}
            for item, document in ARTICLES.items():
                if document.title not in self.model.held_out:
                    assert answers.get(item) == self.model.settled_answer(item, self.states)

    def training_rows(self, root):
        rows = exported(root, "--split", "train")
        self.totals["training rows"] += len(rows)
        for row, (item, document) in itertools.product(rows, ARTICLES.items()):
            if document.title in self.model.held_out:
                assert document.text not in row["context"], "a held-out article is in train"
                assert row["question"] != self.states[item].question, "a held-out question is"
            if row["id"].endswith(item) and is_human(row):
                self.model.check_human(item, *row["answers"]["text"])
        return rows

    def teardown(self):
        """The rules hold in another workspace too, which imports this one's labels."""
        other = shutil.copytree(self.templates / "empty", self.folder / "other-workspace")
        if self.checked and (rows := exported(self.world.root)):
            assert run("import", jsonl(self.folder / "all.jsonl", *rows), "--workspace", other)
            self.training_rows(other)


def is_human(row):
    return row["label_source"] == "human"


@pytest.mark.slow
def test_no_order_of_steps_loses_work_fakes_a_label_or_leaks(
    tmp_path, tmp_path_factory, monkeypatch
):
    # Both would make a run differ from its repeat, or outlast the test.
    monkeypatch.setattr(Shortlist, "refresh", lambda *_: None)
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
    create_workspace(tmp_path / "filled")
    Workspace.create(tmp_path / "empty", {}).store.close()
    totals = Counter()

    @seed(SEED)
    def machine():
        return Machine(tmp_path, tmp_path_factory.mktemp("run"), totals)

    chosen = settings(
        max_examples=RUNS,
        stateful_step_count=50,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine, settings=chosen)
    print(dict(totals))
    assert all(
        totals[one]
        for one in ("verdict", "label", "ruling", "withdrawn", "retracted", "training rows")
    )
