"""Counts and averages of a dataset's rows, for the card and the report."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from functools import lru_cache
from itertools import chain

import numpy as np

from bnqa.bangla.text import Span, sentences_around, words
from tasks.release.manifest import Statistics
from tasks.release.rows import Row, documents_of, marked_spans_of

# A question with its summary, or with a part of its article and the answer's span in that.
Answered = tuple[str, str, Span | None]

_PROVENANCE = ("label_source", "predictor", "suggestion", "question_source", "question_verified")
_COUNTED = (*_PROVENANCE, "origin", "answer_type")
_BANGLA_LETTERS = re.compile("[\u0980-\u09e5]*")
# What `str.split` cuts at. U+3000 is the last such character.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])
_BATCH, _BATCHES_AHEAD = 1000, 20
_MARGIN = 100  # around a line; the sentence splitter looks a few characters past its ends


class Tally:
    """Comparing questions with their answers takes most of its time, so `pool` may do that."""

    def __init__(self, pool: Executor | None = None) -> None:
        self._contexts: set[int] = set()
        self._kinds: Counter[tuple[str | bool | None, ...]] = Counter()
        self._licenses: Counter[str] = Counter()
        self._lengths: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._pool, self._shared = pool, 0
        self._answered: list[Answered] = []
        self._comparing: deque[Future[int]] = deque()

    def add(self, row: Row) -> None:
        self._kinds[tuple(map(row.get, _COUNTED))] += 1
        for document in documents_of(row):
            if hash(document["text"]) not in self._contexts:
                self._add_context(document)
        question = row["question"]
        self._lengths["question"].append((len(question.split()), len(question)))
        if "summary" in row:
            answer = row["summary"]
            self._answered.append((question, answer, None))
        elif spans := marked_spans_of(row):
            text, (_, start, end) = row["context"], spans[0]
            answer, first = text[start:end], max(text.rfind("\n", 0, start) - _MARGIN, 0)
            last = len(text) if (found := text.find("\n", end)) < 0 else found + _MARGIN
            self._answered.append((question, text[first:last], (start - first, end - first)))
        else:
            return
        self._lengths["answer"].append((len(answer.split()), len(answer)))
        if len(self._answered) >= _BATCH:
            self._compare()

    def _compare(self) -> None:
        answered, self._answered = self._answered, []
        if self._pool is None:
            self._shared += total_shared_words(answered)
            return
        self._comparing.append(self._pool.submit(total_shared_words, answered))
        if len(self._comparing) > _BATCHES_AHEAD:
            self._shared += self._comparing.popleft().result()

    def _add_context(self, document: Row) -> None:
        text = document["text"]
        self._contexts.add(hash(text))
        self._lengths["context"].append((count_words(text), len(text)))
        if "license" in document:
            self._licenses[document["license"] or "unknown"] += 1

    def result(self) -> Statistics:
        counts = defaultdict(Counter, license=self._licenses)
        for kind, rows in self._kinds.items():
            for column, value in zip(_COUNTED, kind, strict=True):
                if value is not None:
                    counts[column][str(value).lower() if isinstance(value, bool) else value] += rows
        means = {
            f"{part}_{unit}": sum(values) / len(values)
            for part, lengths in self._lengths.items()
            for unit, values in zip(
                ("words", "characters"), zip(*lengths, strict=True), strict=True
            )
        }
        if answers := len(self._lengths.get("answer", ())):
            rest = total_shared_words(self._answered) + sum(one.result() for one in self._comparing)
            means["overlap"] = (self._shared + rest) / answers
        return Statistics(
            self._kinds.total(),
            len(self._contexts),
            {name: round(mean, 2) for name, mean in means.items()},
            {name: dict(sorted(found.items())) for name, found in counts.items() if found},
        )


@lru_cache(maxsize=16)  # an article's rows in the other datasets come next
def count_words(text: str) -> int:
    """`len(text.split())`, without making the words."""
    spaces = _IS_SPACE.take(np.frombuffer(f" {text}".encode("utf-16-le"), "<u2"), mode="clip")
    return int(np.count_nonzero(spaces[:-1] > spaces[1:]))


def total_shared_words(answered: Iterable[Answered]) -> int:
    return sum(
        shared_words(question, text[slice(*sentences_around(text, *span))] if span else text)
        for question, text, span in answered
    )


def shared_words(question: str, passage: str) -> int:
    """How many of the question's distinct words are in the passage, which is in NFC."""
    (asked, is_bangla), tokens = _asked(question), passage.split()
    # Folding leaves Bangla letters as they are, so only tokens that hold the word need be read.
    if is_bangla and passage.isprintable():
        tokens = [token for word in asked if word in passage for token in tokens if word in token]
    return len(asked.intersection(_words(tokens)))


@lru_cache(maxsize=2 * _BATCH)  # its row in the other dataset is in the next batch
def _asked(question: str) -> tuple[frozenset[str], bool]:
    asked = frozenset(_words(question.split()))
    return asked, bool(_BANGLA_LETTERS.fullmatch("".join(asked)))


_words_of_token = lru_cache(maxsize=1 << 17)(words)


def _words(tokens: list[str]) -> Iterator[str]:
    return chain.from_iterable(map(_words_of_token, tokens))
