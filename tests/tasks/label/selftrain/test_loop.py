import itertools
import shutil

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file, save_file

from bnqa.errors import UserError
from bnqa.records import Label
from bnqa.settings.label import LabelSettings
from tasks.certify.certificates import Certificate
from tasks.certify.outcomes import Prediction
from tasks.label.labeller import load_labeller
from tasks.label.reader.network import Reader
from tasks.label.reader.training import _loss
from tasks.label.selftrain import loop, rounds
from tasks.label.selftrain.job import Job
from tasks.label.selftrain.standalone import hold_back
from tasks.models import training, weights
from tests.support import rivers
from tests.support.models import tiny_cross_encoder, tiny_encoder

SETTINGS = LabelSettings(
    **rivers.settings(rounds=3, strategy="random", small_reader=tiny_cross_encoder())
)
JOB = Job(
    train=rivers.rivers(0, 4),
    validation=rivers.rivers(10, 12),
    pool=rivers.unlabelled(rivers.rivers(20, 23)),
    warm_start=rivers.river(30),
    small_warm_start=rivers.river(31),
)


def test_training_killed_again_and_again_ends_with_the_same_labeller(tmp_path, monkeypatch):
    whole = loop.self_train(JOB, SETTINGS, tmp_path / "whole", "key")
    steps, loss = itertools.count(1), _loss

    def dying(*arguments):
        if next(steps) % 4 == 0:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("tasks.label.reader.training._loss", dying)
    kills = 0
    while not (tmp_path / "killed" / "labeller.json").exists():
        try:
            resumed = loop.self_train(JOB, SETTINGS, tmp_path / "killed", "key")
        except KeyboardInterrupt:
            kills += 1
            assert kills < 40

    assert kills >= 2
    assert resumed == whole
    for path in (tmp_path / "killed").iterdir():
        assert path.read_bytes() == (tmp_path / "whole" / path.name).read_bytes()
    labeller = load_labeller(tmp_path / "whole")
    alone = [labeller.predict([one])[0] for one in JOB.pool]
    for one, other in zip(alone, labeller.predict(JOB.pool), strict=True):
        assert one.label == other.label
        assert one.confidence == pytest.approx(other.confidence, abs=1e-5)


def test_a_round_that_makes_things_worse_is_rolled_back(tmp_path, monkeypatch):
    validate, seen = loop.validate, {}

    def scripted(labeller, validation, settings, number, pseudo):
        card = validate(labeller, validation, settings, number, pseudo)
        seen[number] = (labeller.folder / "reader.safetensors").read_bytes()
        last = replace(card.rounds[-1], f1=[0.5, 0.6, 0.55][number], summary_f1=0.5)
        return replace(card, rounds=(*card.rounds[:-1], last))

    monkeypatch.setattr(loop, "validate", scripted)
    card = loop.self_train(JOB, SETTINGS, tmp_path, "key")

    assert [(one.round, one.kept) for one in card.rounds] == [(0, True), (1, True), (2, False)]
    assert card.round == 1
    assert card.rounds[1].pseudo_labels > 0
    assert (tmp_path / "reader.safetensors").read_bytes() == seen[1] != seen[2]


def test_a_round_learns_only_from_confident_predictions_and_not_too_many():
    pool = rivers.unlabelled(rivers.rivers(0, 5))
    predicted = [Prediction(one.id, Label("none"), at / 20) for at, one in enumerate(pool)]
    thresholds = {"none": Certificate(threshold=0.75)}
    answers, summaries = rounds.pseudo_label(pool, predicted, thresholds, 100)
    assert (sorted(one.id for one in answers), summaries) == ([one.id for one in pool[15:]], [])
    assert len(rounds.pseudo_label(pool, predicted, thresholds, 2)[0]) == 2


def test_a_file_is_split_by_article_and_nothing_held_back_is_trained_on():
    examples = rivers.rivers(0, 50)
    retitled = [
        replace(one, page=f"copy of {one.page}", question="আর কী " + one.id)
        for one in examples[::4]
    ]
    asked_again = [
        replace(rivers.river(100 + at)[0], question=one.question, label=None)
        for at, one in enumerate(examples[::4])
    ]
    job, calibration = hold_back(examples + retitled + asked_again, SETTINGS)

    parts = [
        {one.document.text for one in part} for part in (job.train, job.validation, calibration)
    ]
    assert list(map(len, parts)) == [35, 5, 10]
    assert len(set.union(*parts)) == 50
    assert len(calibration) == 10
    assert len(job.pool) == 35


def test_weights_are_refused_on_another_base(tmp_path):
    weights.save_fine_tuned(Reader(tiny_encoder()), tmp_path / "reader.safetensors")
    other = shutil.copytree(tiny_encoder(), tmp_path / "other")
    tensors = load_file(other / "model.safetensors")
    save_file(
        {name: torch.rand_like(one) for name, one in tensors.items()}, other / "model.safetensors"
    )
    with pytest.raises(UserError, match="another version of its base"):
        weights.load_fine_tuned(Reader(str(other)), tmp_path / "reader.safetensors")


def test_embedding_only_the_selectable_sentences_changes_no_prediction(tmp_path):
    job = Job(train=rivers.rivers(0, 30), validation=JOB.validation)
    loop.self_train(job, LabelSettings(**rivers.settings()), tmp_path, "key")
    labeller = load_labeller(tmp_path)
    wide, narrow = (labeller.observe(JOB.pool, is_narrow=choice) for choice in (False, True))

    sizes = [sum(len(one.shortlist.sentences) for one in own) for own in (wide, narrow)]
    assert sizes[0] > sizes[1]
    for one, other in zip(
        map(labeller.decide, JOB.pool, wide), labeller.predict(JOB.pool), strict=True
    ):
        assert one.label == other.label
        assert one.summary_confidence == pytest.approx(other.summary_confidence, abs=1e-4)
