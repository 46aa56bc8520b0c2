"""The standard transformers recipe: every 384-token window at stride 128, padded, in 32 bits."""

import random
from collections.abc import Sequence
from contextlib import nullcontext
from math import inf
from unittest.mock import patch

import torch
from transformers import (
    AutoModelForQuestionAnswering,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from benchmarks.labelling.models import Readings
from bnqa.batching import batched
from bnqa.records import Example
from tasks.label.reader import answers, reading
from tasks.label.retrieval.passages import passages, text_of
from tasks.models import encoder

LENGTH, STRIDE, BATCH, RATE, EPOCHS = 384, 128, 8, 5e-5, 2
_INPUTS = ("input_ids", "token_type_ids", "attention_mask")


def windows(tokenizer, example: Example) -> list[dict]:
    encoded = tokenizer(
        example.question,
        example.document.text,
        truncation="only_second",
        max_length=LENGTH,
        stride=STRIDE,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    return [
        {name: encoded[name][at] for name in _INPUTS}
        | {
            "offsets": {
                token: span
                for token, span in enumerate(offsets)
                if encoded.sequence_ids(at)[token] == 1
            }
        }
        for at, offsets in enumerate(encoded["offset_mapping"])
    ]


def read_everything(model: Readings, examples: Sequence[Example]) -> list[tuple[str, str]]:
    """With every passage read: the best span, and the labeller's choice among them."""
    most = max(len(passages(one)) for one in examples)
    no_limits = reading.Limits(inf, inf)
    with patch.multiple(reading, _ONE_READER=no_limits, _SMALL_READER=no_limits):
        readings = model.read(examples, most)
    found = []
    for example, own in zip(examples, readings, strict=True):
        best = max((one for one in own if one.kind == "span"), key=lambda one: one.log_odds)
        chosen = answers.choose(example, own, ("span",)).best
        found.append((text_of(example, best.place), text_of(example, chosen.place)))
    return found


class Recipe:
    """`as_written` is the recipe to time. Without it, the same training skips the padding and
    32 bits, which makes it affordable to learn the recipe's F1."""

    def __init__(self, base: str, *, as_written: bool, seed: int = 0) -> None:
        torch.manual_seed(seed)
        self.rng = random.Random(seed)
        self.tokenizer, self.as_written = AutoTokenizer.from_pretrained(base), as_written
        self.model = AutoModelForQuestionAnswering.from_pretrained(base).to(encoder.device())
        # This favours the recipe: training LaBSE's word embeddings too takes over 11 GB.
        self.model.get_input_embeddings().requires_grad_(False)

    def run(self, batch: Sequence[dict], **targets):
        rows = [{name: one[name] for name in _INPUTS} for one in batch]
        padding = ("max_length", LENGTH) if self.as_written else ()
        inputs = self.tokenizer.pad(rows, *padding, return_tensors="pt").to(encoder.device())
        with nullcontext() if self.as_written else encoder.autocast():
            return self.model(**inputs, **targets)

    def batches(self, examples: Sequence[Example], epochs: int = EPOCHS) -> list[list[dict]]:
        rows = []
        for example in examples:
            start, end = example.label.answers[0]
            for window in windows(self.tokenizer, example):
                inside = [
                    at
                    for at, span in window["offsets"].items()
                    if span[0] < end and start < span[1]
                ]
                rows.append(
                    window | {"first": min(inside, default=0), "last": max(inside, default=0)}
                )
        orders = [self.rng.sample(rows, len(rows)) for _ in range(epochs)]
        return [batch for order in orders for batch in batched(order, BATCH)]

    def train(self, batches: Sequence[list[dict]], after_step=lambda: None) -> None:
        trained = [weight for weight in self.model.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(trained, RATE, weight_decay=0, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, 0, len(batches))
        self.model.train()
        for batch in batches:
            # On a CPU, pairs of similar length give the same gradient sooner.
            size = 2 if encoder.device().type == "cpu" and not self.as_written else BATCH
            for part in batched(sorted(batch, key=lambda one: len(one["input_ids"])), size):
                firsts, lasts = (
                    torch.tensor([one[name] for one in part], device=encoder.device())
                    for name in ("first", "last")
                )
                loss = self.run(part, start_positions=firsts, end_positions=lasts).loss
                (loss * len(part) / len(batch)).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            after_step()
        self.model.eval()

    @torch.no_grad()
    def answer(self, example: Example) -> str:
        best = (-torch.inf, "")
        every = windows(self.tokenizer, example)
        outputs = [self.run(batch) for batch in batched(every, BATCH)]
        starts = [row for one in outputs for row in one.start_logits.float().cpu()]
        ends = [row for one in outputs for row in one.end_logits.float().cpu()]
        for window, start, end in zip(every, starts, ends, strict=True):
            tokens, spans = map(list, zip(*window["offsets"].items(), strict=True))
            scores = start[tokens, None] + end[tokens]
            scores[~torch.ones_like(scores, dtype=torch.bool).triu().tril(29)] = -torch.inf
            first, last = divmod(int(scores.argmax()), len(tokens))
            best = max(
                best, (float(scores.max()), example.document.text[spans[first][0] : spans[last][1]])
            )
        return best[1]
