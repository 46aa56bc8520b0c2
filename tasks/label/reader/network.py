"""The network that scores each span of a passage as the answer to a question."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import nn
from transformers import (
    AutoConfig,
    AutoModelForQuestionAnswering,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from bnqa.records import Document, Example, LabelKind, line_blocks
from tasks.label.reader.windows import MATCH_FEATURES, Window, make_window
from tasks.label.retrieval.passages import passages
from tasks.models import encoder
from tasks.models.quantization import SAMPLE_TEXT, can_quantize, quantize
from tasks.models.weights import layers_of, train_top

MAX_WORDS = 30
# The classes that a passage can have instead of a span. They share one softmax with the spans.
CLASSES: tuple[LabelKind, ...] = ("none", "yes", "no", "summary_only")
_TRAINED_SHARE = 2 / 3
# The top layers serve the pretraining task. Without them the reader is quicker, and no worse.
_DROPPED_SHARE = 1 / 6
_MATCH_GAIN = 4.0
_SAMPLE = Example(
    id="sample",
    question="পদ্মা সেতু কবে চালু হয়?",
    documents=(Document(title="", text=SAMPLE_TEXT, blocks=line_blocks(SAMPLE_TEXT)),),
    page="sample",
)


class Logits(NamedTuple):
    """The reader's scores for one window."""

    spans: torch.Tensor  # by first word and number of further words; -inf past the end
    classes: torch.Tensor
    cuts: torch.Tensor  # for each word: the logit that an answer ending here omits its case ending


def _has_head(config: Any, task: str) -> bool:
    return any(name.endswith(f"For{task}") for name in config.architectures or ())


def _is_cross_encoder(config: Any) -> bool:
    """Whether the model gives one score, for the relevance of a passage to a question."""
    return _has_head(config, "SequenceClassification") and config.num_labels == 1


def layers_to_keep(base: str) -> int:
    """How many layers a new reader has. A base whose own head is used keeps them all."""
    with encoder.loading(base):
        config = AutoConfig.from_pretrained(base)
    has_head = _has_head(config, "QuestionAnswering") or _is_cross_encoder(config)
    depth: int = config.num_hidden_layers
    return depth if has_head else depth - round(depth * _DROPPED_SHARE)


def _in_half_precision(_layer: nn.Module, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Mixed precision keeps a layer's input in 32 bits, and casts it again for every use."""
    hidden, *rest = arguments
    return hidden.bfloat16(), *rest


class Reader(nn.Module):
    """A question-answering encoder with extra features for the words that the two texts share.

    With few labels an encoder learns word matching slowly (Chen et al. 2017, DrQA). The added
    layers start at zero, so they do not change the answers of a base that is already fine-tuned.
    With a cross-encoder as the base, its relevance score is the log odds that there is an answer.
    """

    def __init__(self, base: str, *, layers: int | None = None, seed: int = 0) -> None:
        """With `layers`, only that many of the base's lowest layers are used."""
        super().__init__()
        torch.manual_seed(seed)
        with encoder.loading(base):
            self.tokenizer = AutoTokenizer.from_pretrained(base, padding_side="right")
            config = AutoConfig.from_pretrained(base)
            depth = config.num_hidden_layers
            config.num_hidden_layers = layers or depth
            ranks = _is_cross_encoder(config)
            config.num_labels = 1 if ranks else 2
            kind = AutoModelForSequenceClassification if ranks else AutoModelForQuestionAnswering
            self.network = kind.from_pretrained(base, config=config, dtype=torch.float32)
        self.width: int = self.network.config.hidden_size
        self.span_head = nn.Linear(self.width, 2) if ranks else None
        self.match = nn.Linear(MATCH_FEATURES, self.width, bias=False)
        self.extras = nn.Linear(self.width, len(CLASSES))
        self.length_bias = nn.Parameter(torch.zeros(MAX_WORDS))
        for weight in (self.match.weight, self.extras.weight):
            nn.init.zeros_(weight)
        nn.init.constant_(self.extras.bias, -3.0)
        lowest = train_top(self.network.base_model, _TRAINED_SHARE * depth / (layers or depth))
        lowest.register_forward_pre_hook(self._add_matches)
        self._matches, self._padding_step = torch.empty(0), 8
        self.to(encoder.device()).eval()
        self._cast_frozen_layers()
        if self._is_half_on_cpu:
            self.network.set_attn_implementation("eager")  # a fifth quicker on short passages

    @property
    def _is_half_on_cpu(self) -> bool:
        return encoder.device().type == "cpu" and encoder.precision(self.width) == torch.bfloat16

    @property
    def pretrained(self) -> nn.Module:
        """The part that came from the base model."""
        return self.network if self.span_head else self.network.base_model

    def freeze(self, *, quantized: bool = False) -> Self:
        """Prepare for inference only. A `quantized` reader uses 8 bits where that is quicker."""
        self.requires_grad_(False)
        base = self.network.base_model
        if quantized and can_quantize(base):
            sample = make_window(self.tokenizer, _SAMPLE, passages(_SAMPLE)[0])
            quantize(base, lambda: self([sample], len(sample)))
            self._padding_step = 64  # padding costs nothing now, and threads share a larger batch
            return self
        if self._is_half_on_cpu:
            for layer in layers_of(base):
                layer.register_forward_pre_hook(_in_half_precision)
        self._cast_frozen_layers()
        return self

    def _cast_frozen_layers(self) -> None:
        # Mixed precision would cast these weights again for every batch.
        for module in self.network.modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.to(encoder.precision(self.width))

    def _add_matches(self, _layer: nn.Module, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        hidden, *rest = arguments
        return hidden + _MATCH_GAIN * self.match(self._matches), *rest

    def forward(self, windows: Sequence[Window], length: int) -> list[Logits]:
        device = encoder.device()
        rows = [window.inputs for window in windows]
        batch = self.tokenizer.pad(rows, "max_length", length, return_tensors="pt").to(device)
        matches = [np.pad(one.matches, ((0, length - len(one)), (0, 0))) for one in windows]
        self._matches = torch.from_numpy(np.stack(matches)).to(device)
        with encoder.autocast(self.width):
            output = self.network(**batch, output_hidden_states=True)
        hidden = output.hidden_states[-1].float()
        if self.span_head:
            scores = (*self.span_head(hidden).unbind(-1), output.logits[:, 0].float())
        else:
            scores = (output.start_logits.float(), output.end_logits.float())
        return list(map(self._logits, windows, self.extras(hidden), *scores))

    def _logits(
        self,
        window: Window,
        extras: torch.Tensor,
        starts: torch.Tensor,
        ends: torch.Tensor,
        relevance: torch.Tensor | None = None,
    ) -> Logits:
        padded = nn.functional.pad(ends[window.last_tokens], (0, MAX_WORDS), value=-torch.inf)
        ends_after = padded.unfold(0, MAX_WORDS, 1)[: len(window.words)]
        spans = starts[window.first_tokens, None] + ends_after + _MATCH_GAIN * self.length_bias
        none = starts[0] + ends[0]
        if relevance is not None and window.words:
            none = spans.logsumexp((0, 1)) - relevance
        classes = torch.cat([none[None], none + extras[0, 1:]])
        return Logits(spans, classes, extras[window.last_tokens, 0])

    @torch.no_grad()
    def read(self, windows: Sequence[Window]) -> list[Logits]:
        found: dict[int, Logits] = {}
        limit = self.tokenizer.model_max_length
        for members, length in encoder.by_length([*map(len, windows)], step=self._padding_step):
            batch = self([windows[at] for at in members], min(length, limit))
            for at, logits in zip(members, batch, strict=True):
                found[at] = Logits(*(part.cpu() for part in logits))
        return [found[at] for at in range(len(windows))]
