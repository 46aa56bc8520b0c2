import json
import shutil

import pytest
import torch
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    BertForQuestionAnswering,
    BertForSequenceClassification,
    BertModel,
)

from bnqa.settings.label import LabelSettings
from tasks.label.card import CARD_FILE, READER_FILE, read_card
from tasks.label.labeller import Labeller, load_labeller
from tasks.label.reader.network import Reader, layers_to_keep
from tasks.label.reader.windows import make_window
from tasks.label.retrieval.passages import passages
from tasks.label.selftrain.job import Job
from tasks.label.selftrain.loop import self_train
from tasks.models import encoder
from tasks.models.weights import save_fine_tuned, trainable
from tests.support import rivers
from tests.support.models import tiny_cross_encoder, tiny_encoder


def deep_base(folder, kind=BertModel, **config):
    shutil.copytree(tiny_encoder(), folder)
    kind(AutoConfig.from_pretrained(folder, num_hidden_layers=12, **config)).save_pretrained(folder)
    return str(folder)


def trained_layers(reader):
    return sorted({int(name.split(".")[4]) for name in trainable(reader) if ".layer." in name})


@pytest.fixture
def trained(tmp_path):
    settings = rivers.settings(reader=deep_base(tmp_path / "base"), max_steps=1)
    job = Job(train=rivers.river(0), validation=[], warm_start=rivers.river(1))
    self_train(job, LabelSettings(**settings), tmp_path / "model", "key")
    return tmp_path / "model"


def test_a_new_reader_drops_its_top_layers(trained):
    reader = load_labeller(trained).reader
    assert len(reader.network.base_model.encoder.layer) == 10
    assert trained_layers(Reader(str(trained.parent / "base"), layers=10)) == [*range(2, 10)]


def test_a_base_with_an_answer_head_keeps_every_layer(tmp_path):
    assert layers_to_keep(deep_base(tmp_path / "base", BertForQuestionAnswering)) == 12


@pytest.mark.parametrize(("labels", "layers"), [(1, 12), (3, 10)])
def test_a_classifier_can_be_the_base_and_only_a_relevance_head_is_kept(tmp_path, labels, layers):
    base = deep_base(tmp_path / "base", BertForSequenceClassification, num_labels=labels)
    reader, example = Reader(base, layers=layers_to_keep(base)), rivers.river(0)[0]
    window = make_window(reader.tokenizer, example, passages(example)[0])
    assert len(reader.network.base_model.encoder.layer) == layers
    assert len(reader.read([window])[0].spans) == len(window.words)


def test_a_cross_encoders_relevance_is_its_log_odds_of_an_answer():
    reader, example = Reader(tiny_cross_encoder()), rivers.river(0)[0]
    (logits,) = reader.read([make_window(reader.tokenizer, example, passages(example)[0])])
    base = AutoModelForSequenceClassification.from_pretrained(tiny_cross_encoder())
    pair = reader.tokenizer(example.question, example.document.text, return_tensors="pt")
    log_odds = logits.spans.logsumexp((0, 1)) - logits.classes[0]
    assert log_odds.item() == pytest.approx(base(**pair).logits.item(), abs=1e-5)


def test_a_labeller_from_before_layers_were_dropped_loads_whole(trained):
    card = json.loads((trained / CARD_FILE).read_text())
    del card["reader_layers"], card["small_reader"]
    (trained / CARD_FILE).write_text(json.dumps(card))
    old = Reader(card["reader"], seed=7)
    save_fine_tuned(old, trained / READER_FILE)

    reader = load_labeller(trained).reader
    assert trained_layers(old) == [*range(4, 12)]
    assert len(reader.network.base_model.encoder.layer) == 12
    head = reader.network.qa_outputs.weight
    assert torch.equal(head, old.network.qa_outputs.weight.to(head.dtype))


@pytest.mark.skipif(encoder.device().type != "cpu", reason="only a CPU quantizes")
def test_a_new_labeller_reads_in_8_bits_and_an_older_one_does_not(tmp_path):
    base = deep_base(tmp_path / "base", hidden_size=256, num_attention_heads=4)
    settings = LabelSettings(**rivers.settings(reader=base, summariser=base, max_steps=3))
    card = self_train(Job(train=rivers.river(0), validation=[]), settings, tmp_path, "key")
    fields = json.loads((tmp_path / CARD_FILE).read_text())
    del fields["is_quantized"]
    (tmp_path / CARD_FILE).write_text(json.dumps(fields))
    labellers = [Labeller(tmp_path, one) for one in (card, read_card(tmp_path))]
    vectors, exact_vectors = (one.embedder(["পদ্মা একটি নদী।", "নদী"]) for one in labellers)
    assert 0 < abs(vectors - exact_vectors).max() < 0.01
    new, old = (one.reader for one in labellers)
    assert [any(one.is_meta for one in own.parameters()) for own in (new, old)] == [True, False]

    windows = [make_window(new.tokenizer, one, passages(one)[0]) for one in rivers.rivers(0, 3)]
    together = new.read(windows)
    for window, logits, exact in zip(windows, together, old.read(windows), strict=True):
        torch.testing.assert_close(logits.spans, exact.spans, atol=0.1, rtol=0)
        torch.testing.assert_close(logits.spans, new.read([window])[0].spans, atol=1e-5, rtol=0)
