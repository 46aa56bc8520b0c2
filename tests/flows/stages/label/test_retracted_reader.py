import shutil

import pytest
from sqlalchemy import select

from annotation.audit.batches import open_audits
from annotation.team.retracting import retract
from bnqa.errors import UserError
from bnqa.records import CHAT, Label
from bnqa.store.retractions.reader import (
    has_learnt_retracted_work,
    is_reader_distrusted,
    is_trusted_hint,
)
from bnqa.store.retractions.scope import Scope
from bnqa.store.schema.core import hints
from bnqa.store.work import Wording, record_wording
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.label.audit import audit
from flows.stages.label.bundle import export_bundle, import_result
from flows.stages.label.inputs import find_gold
from flows.stages.label.predictions import predict
from flows.stages.label.state import marks, read_state, with_bases
from flows.stages.label.suggest import suggest
from flows.stages.label.train import self_train
from tasks.label.selftrain.bundle import train_bundle
from tests.support import auditing, rivers
from tests.support.auditing import pseudo_labels
from tests.support.seed import add_item, add_label


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Chad gave too few of the labels for their loss alone to make training due."""
    settings = rivers.settings(rounds=0, precision=0)
    run = Run(Workspace.create(tmp_path_factory.mktemp("trained"), {"label": settings}))
    parts = {"train": rivers.rivers(0, 30), "validation": rivers.rivers(100, 103)}
    with run.store.write() as db:
        for split, examples in parts.items():
            for at, one in enumerate(examples):
                add_item(db, one.id, one.question, one.document, split=split)
                add_label(db, one.id, one.label, author="bela" if at else "chad")
        for one in rivers.rivers(500, 503):
            add_item(db, one.id, one.question, one.document, split="train")
    for stage in (self_train, predict, suggest, audit):
        stage(run)
    run.store.close()
    return run.workspace.root


@pytest.fixture
def run(trained, tmp_path):
    return Run(Workspace.open(shutil.copytree(trained, tmp_path / "workspace")))


def model(run):
    with run.store.read() as db:
        return read_state(db).model


def in_use(run):
    """The reader's suggestions, and its rows that a release would take without an audit."""
    open_audits(run.workspace)
    with run.store.read() as db:
        suggested = set(db.scalars(select(hints.c.item_id).where(is_trusted_hint)))
    return suggested, set(pseudo_labels(run.workspace))


def test_the_reader_is_unused_until_it_is_retrained(run):
    first = model(run)
    assert all(in_use(run))
    retract(run.workspace, Scope("chad"))
    assert not any(in_use(run))
    for stage in (self_train, predict):
        stage(run)
    assert set(model(run).marks["train"]) < set(first.marks["train"])
    assert in_use(run)[1]


def test_an_undo_before_the_next_build_keeps_the_reader(run):
    first, before = model(run), in_use(run)
    retract(run.workspace, Scope("chad"))
    assert not any(in_use(run))
    retract(run.workspace, Scope("chad"), undo=True)
    self_train(run)
    assert model(run) == first and in_use(run) == before


def test_work_that_the_reader_never_learnt_does_not_matter(run):
    first = model(run)
    with run.store.write() as db:
        add_label(db, rivers.river(500)[0].id, Label("none"), author="dina")
    retract(run.workspace, Scope("dina"))
    self_train(run)
    with run.store.read() as db:
        assert model(run) == first and not is_reader_distrusted(db)


def test_a_bundle_from_before_is_refused(run, tmp_path):
    export_bundle(run, tmp_path / "bundle.zip")
    train_bundle(tmp_path / "bundle.zip", tmp_path / "result", with_bases(run.workspace))
    retract(run.workspace, Scope("chad"))
    with pytest.raises(UserError, match="work that is now retracted"):
        import_result(run, tmp_path / "result")


def learnt(workspace):
    with workspace.store.read() as db:
        return [marks(find_gold(db, workspace.settings)["train"])]


def is_spoilt_by(workspace, author, taught):
    retract(workspace, Scope(author))
    open_audits(workspace, seed="test")
    with workspace.store.read() as db:
        return has_learnt_retracted_work(db, taught)


@pytest.mark.parametrize("is_edited", [True, False])
def test_an_answer_to_their_wording_counts_as_their_work(tmp_path, is_edited):
    workspace = Workspace.create(tmp_path, {})
    (one,) = auditing.add_questions(workspace, 1)
    text = "গ্রামটি কবে হয়?" if is_edited else auditing.question_of(one)
    by_chad = {"action": "verified", "made_by": "human", "author": "chad"}
    with workspace.store.write() as db:
        record_wording(db, Wording(key="edit", item_id=one, text=text, **by_chad))
        add_label(db, one, auditing.RIGHT, author="bela")
    assert is_spoilt_by(workspace, "chad", learnt(workspace)) == is_edited


def test_so_do_the_chat_models_answers_that_they_certified(tmp_path):
    workspace = Workspace.create(tmp_path, {"chat": {"train_reader": True}})
    ids = auditing.add_questions(workspace, 400)
    auditing.add_predictions(workspace, dict.fromkeys(ids, auditing.RIGHT), predictor=CHAT)
    auditing.audit_to_the_end(workspace, author="chad")
    with workspace.store.read() as db:
        gold = find_gold(db, workspace.settings)["train"]
    certified = pseudo_labels(workspace)
    taught = [marks([one for one in gold if one.item_id in certified])]
    assert not is_spoilt_by(workspace, "nobody", taught)
    assert is_spoilt_by(workspace, "chad", taught)
