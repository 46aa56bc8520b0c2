"""Run the reader on an example's best passages, and list its candidate answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import logsigmoid

from bnqa.records import Example, LabelKind, SummarySpan
from tasks.certify.outcomes import is_multi
from tasks.label.card import Weights
from tasks.label.reader.network import CLASSES, MAX_WORDS, Logits, Reader
from tasks.label.reader.windows import Window, make_window, without_ending
from tasks.label.retrieval import ranking

_SPANS_KEPT = 12
# A passage whose log probability is this far below the best one's is not read. Both limits were
# chosen on the validation articles, for the best F1 from under three passages a question.
_MAX_LOG_GAP = 3.0
_MAX_LOG_GAP_WITHOUT_STOP = 5.0
# Reading stops when an answer with these log odds in the next passage would still lose.
_EXPECTED_LOG_ODDS = 4.0


class Candidate(NamedTuple):
    kind: LabelKind
    place: SummarySpan  # the answer or, for a kind that has no span, its passage
    log_odds: float  # log odds against "this passage has no answer"
    prior: float  # its passage's log probability under the ranker
    passage: int  # the rank of that passage


Reading = list[Candidate]


def _with_punctuation(text: str, start: int, end: int) -> tuple[int, int]:
    """Extend a span over a following unit sign, or over an unmatched bracket or quote."""
    if text[end : end + 1] in ("%", "°"):
        end += 1
    for opening, closing in ("()", "“”", "‘’"):
        balance = text.count(opening, start, end) - text.count(closing, start, end)
        if balance > 0 and text[end : end + 1] == closing:
            end += 1
        elif balance < 0 and text[start - 1 : start] == opening:
            start -= 1
    return start, end


def candidates(
    example: Example, window: Window, logits: Logits, prior: float, rank: int
) -> Reading:
    at = window.passage.document
    text, none = example.documents[at].text, logits.classes[0]
    classes = zip(CLASSES[1:], (logits.classes[1:] - none).tolist(), strict=True)
    found = [(kind, window.passage, log_odds) for kind, log_odds in classes]
    best = (logits.spans - none).flatten().topk(min(_SPANS_KEPT, logits.spans.numel()))
    cuts = torch.stack([logsigmoid(-logits.cuts), logsigmoid(logits.cuts)], 1).tolist()
    for log_odds, index in zip(best.values.tolist(), best.indices.tolist(), strict=True):
        first, more = divmod(index, MAX_WORDS)
        if first + more >= len(window.words):
            continue
        start, (last_start, end) = window.words[first][0], window.words[first + more]
        short = last_start + without_ending(text[last_start:end])
        ends = zip((end, short), cuts[first + more], strict=True) if short < end else [(end, 0)]
        for stop, log_prob in ends:
            span = SummarySpan(at, *_with_punctuation(text, start, stop))
            found.append(("span", span, log_odds + log_prob))
    return [Candidate(*one, prior, rank) for one in found]


def _is_worth_reading(example: Example, so_far: Reading, prior: float, stops_early: bool) -> bool:
    """Whether a passage with this prior could change the answer found so far."""
    if not so_far:
        return True
    gap = so_far[0].prior - prior
    # One sure answer is not enough for a summary of several documents.
    if not stops_early or is_multi(example):
        return gap < _MAX_LOG_GAP_WITHOUT_STOP
    found = np.logaddexp.reduce([one.log_odds + one.prior for one in so_far])
    return gap < _MAX_LOG_GAP and found <= prior + _EXPECTED_LOG_ODDS


def read(
    reader: Reader,
    examples: Sequence[Example],
    ranker: Weights,
    passages: int,
    *,
    stops_early: bool = True,
) -> list[Reading]:
    """Read at most `passages` of each example, the best ranked first, and stop at a sure answer.

    The passages of one rank are batched across the examples.
    """
    rankings = [ranking.rank(example, ranker)[:passages] for example in examples]
    readings: list[Reading] = [[] for _ in examples]
    for rank in range(max(map(len, rankings), default=0)):
        chosen = [
            (example, reading, make_window(reader.tokenizer, example, passage), prior)
            for example, reading, ranked in zip(examples, readings, rankings, strict=True)
            for passage, prior in ranked[rank : rank + 1]
            if _is_worth_reading(example, reading, prior, stops_early)
        ]
        outputs = reader.read([window for _, _, window, _ in chosen])
        for (example, reading, window, prior), logits in zip(chosen, outputs, strict=True):
            reading.extend(candidates(example, window, logits, prior, rank))
    return readings
