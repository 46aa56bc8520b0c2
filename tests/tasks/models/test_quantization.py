import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

from tasks.models import encoder, graph
from tasks.models.quantization import can_quantize, quantize
from tests.support.needs import ROOT

pytestmark = pytest.mark.skipif(encoder.device().type != "cpu", reason="only a CPU quantizes")

SIZES = {"hidden_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 50}
SAMPLE, LONG, SHORT = (torch.arange(*ends)[None] for ends in ((2, 12), (15, 45), (30, 37)))


def network(kind="bert", **changes):
    torch.manual_seed(0)
    # With the usual small weights, the layers would hardly change their input.
    config = SIZES | {"intermediate_size": 512, "initializer_range": 0.06} | changes
    return AutoModel.from_config(AutoConfig.for_model(kind, **config)).eval().requires_grad_(False)


def error_of_quantizing(model):
    before = model(LONG).last_hidden_state
    quantize(model, lambda: model(SAMPLE))
    return float((model(LONG).last_hidden_state - before).norm() / before.norm())


@pytest.mark.parametrize("kind", ["bert", "electra", "roberta", "xlm-roberta"])
def test_a_quantized_encoder_gives_nearly_the_same_states(kind):
    model = network(kind)
    assert can_quantize(model)
    assert 0.001 < error_of_quantizing(model) < 0.06


def test_one_very_large_channel_does_not_spoil_the_others():
    model = network()
    for layer in model.encoder.layer:
        layer.intermediate.dense.bias[0] = 2000
        layer.output.dense.weight[:, 0] /= 2000
    assert error_of_quantizing(model) < 0.1


def test_padding_and_other_texts_do_not_change_a_texts_states():
    model = network()
    quantize(model, lambda: model(SAMPLE))
    batch = torch.cat([LONG, torch.nn.functional.pad(SHORT, (0, 23))])
    together = model(batch, attention_mask=batch > 0).last_hidden_state
    assert torch.equal(together[0], model(LONG).last_hidden_state[0])
    assert torch.equal(together[1, :7], model(SHORT).last_hidden_state[0])


@pytest.mark.parametrize(
    "changes", [{"kind": "mpnet"}, {"hidden_act": "relu"}, {"hidden_size": 64}]
)
def test_other_encoders_are_not_quantized(changes):
    assert not can_quantize(network(**changes))


@pytest.mark.parametrize("may_overflow", [False, True])
def test_the_largest_products_are_summed_exactly(monkeypatch, may_overflow):
    if may_overflow:
        monkeypatch.setattr(graph, "_signed_sums_overflow", lambda: True)
    sums = graph.Graph()
    sums.quantized_linear(graph.INPUT, torch.full((32, 256), -2.0), torch.ones(32))
    np.testing.assert_allclose(sums.compile()(np.ones((8, 256), np.float32)), -511, rtol=1e-5)


def test_the_runtimes_telemetry_is_off_before_any_model_code_is_imported():
    code = "import os, tasks.models; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    env = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, cwd=ROOT, text=True)
    assert printed == "1\n"
