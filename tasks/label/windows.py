"""A question and one passage, as the reader's input."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import Any

import numpy as np

from bnqa.records import Example, SummarySpan
from bnqa.text import Span, fold, grapheme_boundaries, sentence_spans, stem, word_spans
from tasks.label.passages import text_of
from tasks.label.question import QUESTION_WORDS, Question, analyse, grams

QUESTION_CHARS = 300
MAX_TOKENS = 512
# For each token: its word is on the other side, partly there, a question word, a number asked
# for; then matches in its sentence, just before it and just after it.
MATCH_FEATURES = 7


@dataclass(frozen=True)
class Window:
    passage: SummarySpan
    inputs: dict[str, list[int]]
    matches: np.ndarray  # a row of match features for each token
    words: list[Span]  # in the document
    first_tokens: list[int]
    last_tokens: list[int]

    def __len__(self) -> int:
        return len(self.inputs["input_ids"])

    def covering(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and last word that a span of the document touches."""
        touched = [at for at, word in enumerate(self.words) if word[0] < end and start < word[1]]
        return (touched[0], touched[-1]) if touched else None


def without_ending(word: str) -> int:
    """The length of a word without its case ending, where that can be cut off cleanly."""
    cut = len(stem(word))
    return cut if cut in grapheme_boundaries(word) else len(word)


def _matches(text: str, spans: list[Span], other: Question, *, is_question: bool) -> np.ndarray:
    rows = np.zeros((len(spans), MATCH_FEATURES), np.float32)
    folded = [fold(text[start:end]) for start, end in spans]
    for row, word in zip(rows, folded, strict=True):
        pieces = grams(word)
        row[0] = word in other.stems or stem(word) in other.stems
        row[1] = sum(piece in other.grams for piece in pieces) / len(pieces)
        row[2] = is_question and word in QUESTION_WORDS
        row[3] = not is_question and other.wants_number and word[:1].isdigit()
    if is_question:
        return rows
    starts = [start for start, _ in spans]
    for start, end in sentence_spans(text):
        first, last = bisect_left(starts, start), bisect_left(starts, end)
        held = {stem(folded[at]) for at in range(first, last) if rows[at, 0]}
        rows[first:last, 4] = min(len(held) / max(len(other.words), 1), 1)
        for at in range(first, last):
            rows[at, 5] = rows[max(at - 3, first) : at, 1].sum() / 3
            rows[at, 6] = rows[at + 1 : min(at + 4, last), 1].sum() / 3
    return rows


def make_window(tokenizer: Any, example: Example, passage: SummarySpan) -> Window:
    question, text = example.question[:QUESTION_CHARS], text_of(example, passage)
    limit = min(tokenizer.model_max_length, MAX_TOKENS)
    encoded = tokenizer(
        question, text, truncation=True, max_length=limit, return_offsets_mapping=True
    )
    offsets, sides = encoded.pop("offset_mapping"), encoded.sequence_ids()
    matches = np.zeros((len(offsets), MATCH_FEATURES), np.float32)
    for side, (own, other) in enumerate([(question, text), (text, question)]):
        spans = word_spans(own)
        rows = _matches(own, spans, analyse(other), is_question=side == 0)
        ends = [end for _, end in spans]
        tokens: dict[int, list[int]] = {}
        for token in (token for token, found in enumerate(sides) if found == side):
            start, end = offsets[token]
            at = bisect_right(ends, start)
            while at < len(spans) and spans[at][0] < end:
                tokens.setdefault(at, []).append(token)
                matches[token] = rows[at]
                at += 1
    return Window(
        passage=passage,
        inputs=dict(encoded),
        matches=matches,
        words=[(passage.start + spans[at][0], passage.start + spans[at][1]) for at in tokens],
        first_tokens=[own_tokens[0] for own_tokens in tokens.values()],
        last_tokens=[own_tokens[-1] for own_tokens in tokens.values()],
    )
