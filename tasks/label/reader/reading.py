"""Run the reader on an example's best passages, and list its candidate answers."""

from collections.abc import Sequence
from math import inf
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


class Limits(NamedTuple):
    """When reading stops. The limits were chosen on the validation articles."""

    log_gap: float  # a passage whose log probability is this far below the best one's is not read
    log_odds: float  # nor one in which an answer with these log odds would still lose


_NO_STOP = Limits(5.0, inf)
_ONE_READER = Limits(3.0, 4.0)
_SMALL_READER = Limits(5.0, 8.0)
# The reader reads a further passage again if its answers' log odds are this close to the best.
_REREAD_MARGIN = 1.0
_MOST_REREAD = 2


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


class _Passage(NamedTuple):
    """A passage that has been read."""

    window: Window
    logits: Logits
    found: Reading

    @property
    def score(self) -> float:
        """The log odds that it has an answer, with its prior."""
        return float(np.logaddexp.reduce([one.log_odds + one.prior for one in self.found]))


def _is_worth_reading(so_far: list[_Passage], prior: float, limits: Limits) -> bool:
    """Whether a passage with this prior could change the answer found so far."""
    if not so_far:
        return True
    found = np.logaddexp.reduce([one.score for one in so_far])
    return so_far[0].found[0].prior - prior < limits.log_gap and found <= prior + limits.log_odds


def _read_in_order(
    reader: Reader, examples: Sequence[Example], ranker: Weights, most: int, limits: Limits
) -> list[list[_Passage]]:
    """The passages of one rank are batched across the examples."""
    rankings = [ranking.rank(example, ranker)[:most] for example in examples]
    every: list[list[_Passage]] = [[] for _ in examples]
    for rank in range(max(map(len, rankings), default=0)):
        chosen = [
            (example, own, make_window(reader.tokenizer, example, passage), prior)
            for example, own, ranked in zip(examples, every, rankings, strict=True)
            for passage, prior in ranked[rank : rank + 1]
            # One sure answer is not enough for a summary of several documents.
            if _is_worth_reading(own, prior, _NO_STOP if is_multi(example) else limits)
        ]
        outputs = reader.read([window for _, _, window, _ in chosen])
        for (example, own, window, prior), logits in zip(chosen, outputs, strict=True):
            own.append(_Passage(window, logits, candidates(example, window, logits, prior, rank)))
    return every


def _combined(example: Example, earlier: _Passage, window: Window, logits: Logits) -> _Passage:
    """The mean of two readers' logits, unless their tokenizers left out different words."""
    if window.words == earlier.window.words:
        pairs = zip(logits, earlier.logits, strict=True)
        logits = Logits(*((one + other) / 2 for one, other in pairs))
    *_, prior, rank = earlier.found[0]
    return _Passage(window, logits, candidates(example, window, logits, prior, rank))


def _reread(reader: Reader, examples: Sequence[Example], every: list[list[_Passage]]) -> None:
    """Replace each example's best passages with the result of both readers."""
    orders = [np.argsort([-one.score for one in own], kind="stable") for own in every]
    for turn in range(_MOST_REREAD):
        chosen = [
            (example, own, at, make_window(reader.tokenizer, example, own[at].window.passage))
            for example, own, order in zip(examples, every, orders, strict=True)
            for at in order[turn : turn + 1]
            if all(own[done].score <= own[at].score + _REREAD_MARGIN for done in order[:turn])
        ]
        outputs = reader.read([window for *_, window in chosen])
        for (example, own, at, window), logits in zip(chosen, outputs, strict=True):
            own[at] = _combined(example, own[at], window, logits)


def read(
    reader: Reader,
    examples: Sequence[Example],
    ranker: Weights,
    passages: int,
    *,
    small_reader: Reader | None = None,
    stops_early: bool = True,
) -> list[Reading]:
    """Read at most `passages` of each example, the best ranked first, and stop at a sure answer.

    If there is a small reader, it does that, and the reader reads only its best passages.
    """
    limits = (_SMALL_READER if small_reader else _ONE_READER) if stops_early else _NO_STOP
    every = _read_in_order(small_reader or reader, examples, ranker, passages, limits)
    if small_reader:
        _reread(reader, examples, every)
    return [[one for passage in own for one in passage.found] for own in every]
