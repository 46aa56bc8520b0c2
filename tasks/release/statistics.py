"""Counts and averages of a config's rows, for the card and the report."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import chain

from msgspec import Struct

from bnqa.text import sentence_spans, words
from tasks.release.rows import Row, documents_of, summary_spans_of

_COUNTED = ("label_source", "question_source", "question_verified", "origin", "answer_type")
_EXAMPLES = 3
_AROUND = 160


class Statistics(Struct, frozen=True):
    rows: int
    contexts: int
    means: dict[str, float]
    counts: dict[str, dict[str, int]]  # a column's values, and the licences of related documents


class Passage(Struct, frozen=True):
    title: str
    before: str
    marked: str
    after: str


class Shown(Struct, frozen=True):
    """A row as the report shows it."""

    question: str
    question_en: str | None
    label_source: str
    passages: list[Passage]


class Tally:
    def __init__(self) -> None:
        self.examples: list[Shown] = []
        self._rows = 0
        self._contexts: set[int] = set()
        self._sums: Counter[str] = Counter()
        self._sizes: Counter[str] = Counter()
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, row: Row, *, may_show: bool) -> None:
        self._rows += 1
        for column in _COUNTED:
            if column in row:
                value = row[column]
                self._counts[column][str(value).lower() if isinstance(value, bool) else value] += 1
        documents = documents_of(row)
        may_show &= hash(documents[0]["text"]) not in self._contexts  # one example an article
        for document in documents:
            if hash(document["text"]) not in self._contexts:
                self._contexts.add(hash(document["text"]))
                self._length("context", document["text"])
                if "license" in document:
                    self._counts["license"][document["license"] or "unknown"] += 1
        self._length("question", row["question"])
        if "summary" in row:
            spans, answer, sentence = summary_spans_of(row), row["summary"], row["summary"]
        elif row["answers"]["text"]:
            answer, start = row["answers"]["text"][0], row["answers"]["answer_start"][0]
            spans = [(0, start, start + len(answer))]
            sentence = _sentence_around(row["context"], start, start + len(answer))
        else:
            return
        self._length("answer", answer)
        self._mean("overlap", len(_distinct_words(row["question"]) & _distinct_words(sentence)))
        if may_show and len(self.examples) < _EXAMPLES:
            passages = [_passage(documents[at], start, end) for at, start, end in spans]
            shown = Shown(row["question"], row["question_en"], row["label_source"], passages)
            self.examples.append(shown)

    def _length(self, name: str, text: str) -> None:
        self._mean(f"{name}_words", _word_count(text))
        self._mean(f"{name}_characters", len(text))

    def _mean(self, name: str, value: int) -> None:
        self._sums[name] += value
        self._sizes[name] += 1

    def result(self) -> Statistics:
        return Statistics(
            self._rows,
            len(self._contexts),
            {name: round(self._sums[name] / size, 2) for name, size in self._sizes.items()},
            {name: dict(sorted(counts.items())) for name, counts in self._counts.items()},
        )


@lru_cache(maxsize=16)  # an article's rows in the other datasets come next
def _word_count(text: str) -> int:
    return len(text.split())


_words_of_token = lru_cache(maxsize=1 << 17)(words)


def _distinct_words(text: str) -> set[str]:
    return set(chain.from_iterable(map(_words_of_token, text.split())))


def _sentence_around(text: str, start: int, end: int) -> str:
    line_end = text.find("\n", end)
    spans = sentence_spans(text, text.rfind("\n", 0, start) + 1, None if line_end < 0 else line_end)
    return " ".join(text[first:last] for first, last in spans if first < end and last > start)


def _passage(document: Row, start: int, end: int) -> Passage:
    text = document["text"]
    before, after = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
    if start > _AROUND:
        before = "… " + before.partition(" ")[2]
    if end + _AROUND < len(text):
        after = after.rpartition(" ")[0] + " …"
    return Passage(document["title"], before, text[start:end], after)
