"""Run the layers of a BERT-like encoder with 8-bit integers, in ONNX Runtime."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tasks.models.encoder import device
from tasks.models.graph import CONTRIB, INPUT, Graph
from tasks.models.weights import layers_of

# Their layers compute the same function, and name their parts alike.
_MODEL_TYPES = ("bert", "electra", "roberta", "xlm-roberta")
_MIN_WIDTH = 256  # a narrower model gains nothing
# The share of an input channel's range that is moved into its weights.
_SMOOTHING = 0.7
# The large channels are the same for any text, so one is enough to find them.
SAMPLE_TEXT = (
    "পদ্মা সেতু বাংলাদেশের দীর্ঘতম সেতু। এটি ২০২২ সালের ২৫ জুন চালু হয়, "
    "এবং এর দৈর্ঘ্য ৬.১৫ কিলোমিটার (Padma Bridge)।"
)

Peaks = dict[nn.Module, Tensor]  # for each linear layer, the largest value in each input channel


class _Layer(Graph):
    """One transformer layer, for one text without padding."""

    def __init__(self, layer: Any, peaks: Peaks) -> None:
        super().__init__()
        self._peaks = peaks
        mixed = self._output(self._attention(layer.attention.self), INPUT, layer.attention.output)
        inner = self.node("Gelu", self._linear(mixed, layer.intermediate.dense), domain=CONTRIB)
        self._output(inner, mixed, layer.output)

    def _linear(self, value: str, linear: nn.Linear) -> str:
        """A few channels of the input are far larger than the rest, and would take all 8 bits.

        So they are scaled down, and their weights up (Xiao et al. 2023, SmoothQuant).
        """
        weight, peaks = linear.weight.float(), self._peaks[linear]
        inputs = peaks.clamp(min=max(peaks.median().item(), 1e-2))
        smoothing = inputs**_SMOOTHING / weight.abs().amax(0).clamp(min=1e-3) ** (1 - _SMOOTHING)
        smoothed = self.node("Mul", value, 1 / smoothing)
        return self.quantized_linear(smoothed, weight * smoothing, linear.bias)

    def _attention(self, attention: Any) -> str:
        parts = (attention.query, attention.key, attention.value)
        projected = [self._linear(INPUT, part) for part in parts]
        heads = attention.num_attention_heads
        return self.node("MultiHeadAttention", *projected, num_heads=heads, domain=CONTRIB)

    def _output(self, value: str, residual: str, output: Any) -> str:
        added = self.node("Add", self._linear(value, output.dense), residual)
        norm = output.LayerNorm
        return self.node("LayerNormalization", added, norm.weight, norm.bias, epsilon=norm.eps)


def _forward(
    layer: Callable[[np.ndarray], np.ndarray],
    hidden: Tensor,
    attention_mask: Tensor | None = None,
    *_: Any,
    **__: Any,
) -> Tensor:
    """Each text is scaled alone and without its padding, so its batch cannot change its result.

    The input is overwritten, which is quicker than new memory. Only the last states are valid.
    """
    rows = hidden.float().numpy()
    lengths = [] if attention_mask is None else (attention_mask[:, 0, 0] == 0).sum(1).tolist()

    def run(at: int) -> None:
        text = rows[at : at + 1, : lengths[at] if lengths else None]
        text[:] = layer(text)

    threads = min(torch.get_num_threads(), len(rows))
    with ThreadPoolExecutor(threads) as pool:
        list((pool.map if threads > 1 else map)(run, range(len(rows))))
    return torch.from_numpy(rows).to(hidden.dtype)


def can_quantize(encoder: Any) -> bool:
    config = encoder.config
    is_known = config.model_type in _MODEL_TYPES and config.hidden_act == "gelu"
    return is_known and device().type == "cpu" and config.hidden_size >= _MIN_WIDTH


@torch.no_grad()
def quantize(encoder: Any, run_sample: Callable[[], object]) -> None:
    """Replace each layer's computation, for inference only. `run_sample` encodes `SAMPLE_TEXT`."""
    layers, peaks = layers_of(encoder), Peaks()

    def record(linear: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[linear] = inputs[0].float().abs().amax((0, 1))

    encoder.set_attn_implementation("eager")  # its mask is 0 at the real tokens
    for module in layers.modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(record)
    run_sample()
    for layer in layers:
        layer.forward = partial(_forward, _Layer(layer, peaks).compile())
        layer.to("meta")  # frees the old weights
