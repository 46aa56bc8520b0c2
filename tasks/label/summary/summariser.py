"""The sentence encoder for summaries, fine-tuned to embed a question near its answer."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from bnqa.records import Example
from bnqa.settings.label import LabelSettings
from tasks.label.retrieval import ranking
from tasks.label.retrieval.passages import gold_spans, sentences_at, text_of
from tasks.label.summary import summaries
from tasks.models import encoder
from tasks.models.encoder import Embedder
from tasks.models.quantization import SAMPLE_TEXT, can_quantize, quantize
from tasks.models.training import BATCH, fine_tune, length_batches
from tasks.models.weights import train_top

# The lower layers are frozen, which preserves the model's alignment of languages.
_TRAINED_SHARE = 1 / 4
_NEGATIVES = 3
_SIMILARITY_SCALE = 20


class ContrastiveExample(NamedTuple):
    question: str
    sentences: list[str]  # the positive first, then the hard negatives


def new_summariser(base: str) -> Any:
    model = encoder.sentence_model(base).requires_grad_(False)
    train_top(model[0].auto_model, _TRAINED_SHARE)
    return model


def contrastive_examples(examples: Sequence[Example]) -> list[ContrastiveExample]:
    """Each summary sentence, or else the answer's sentence, with its hard negatives."""
    found = []
    for example in examples:
        places = (example.label and example.label.summary) or gold_spans(example)
        right = sentences_at(example, places)
        if not right:
            continue
        likely, *_ = summaries.candidates(example, ranking.WEIGHTS, (), len(right) + _NEGATIVES)
        negatives = [text_of(example, unit) for unit in likely if unit not in right][:_NEGATIVES]
        if negatives:
            found += [
                ContrastiveExample(example.question, [text_of(example, unit), *negatives])
                for unit in right[:3]
            ]
    return found


def _loss(model: Any, batch: list[ContrastiveExample]) -> torch.Tensor:
    texts = [text for one in batch for text in (one.question, *one.sentences)]
    with encoder.autocast(model[0].auto_model.config.hidden_size):
        vectors = encoder.sentence_vectors(model, texts, step=16)
    groups = vectors.split([1 + len(one.sentences) for one in batch])
    losses = [-(_SIMILARITY_SCALE * group[1:] @ group[0]).log_softmax(0)[0] for group in groups]
    return torch.stack(losses).sum() / BATCH


def train_summariser(
    model: Any, examples: Sequence[Example], settings: LabelSettings, checkpoint: Path | None = None
) -> None:
    """One pass over the labels."""
    rng = random.Random(settings.seed)
    batches = length_batches(contrastive_examples(examples), lambda _: 1, rng)
    fine_tune("summariser", model, batches, partial(_loss, model), settings, checkpoint)


def embedder_of(model: Any, *, quantized: bool) -> Embedder:
    """A trained summariser, for inference only. A `quantized` one uses 8 bits where it can."""
    base = model.eval()[0].auto_model
    if quantized and can_quantize(base):
        quantize(base, lambda: encoder.sentence_vectors(model, [SAMPLE_TEXT]))
    return Embedder(model)
