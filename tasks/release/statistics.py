"""Counts and averages of a dataset's rows, for the card and the report."""

from collections import Counter, defaultdict, deque
from concurrent.futures import Executor, Future

from bnqa.bangla.articles import count_words
from tasks.release.manifest import Statistics
from tasks.release.measures import BATCH, Asked, measure
from tasks.release.rows import Row, documents_of, marked_spans_of

_PROVENANCE = ("label_source", "predictor", "suggestion", "question_source", "question_verified")
_COUNTED = (*_PROVENANCE, "origin", "answer_type")
_BATCHES_AHEAD = 20
_MARGIN = 100  # around a line; the sentence splitter looks a few characters past its ends


class Tally:
    """Measuring questions and answers takes most of its time, so `pool` may do that."""

    def __init__(self, pool: Executor | None = None) -> None:
        self._contexts: set[int] = set()
        self._kinds: Counter[tuple[str | bool | None, ...]] = Counter()
        self._licenses: Counter[str] = Counter()
        self._values: defaultdict[str, list[int]] = defaultdict(list)
        self._pool = pool
        self._asked: list[Asked] = []
        self._measuring: deque[Future[dict[str, list[int]]]] = deque()

    def add(self, row: Row) -> None:
        self._kinds[tuple(map(row.get, _COUNTED))] += 1
        for document in documents_of(row):
            if hash(document["text"]) not in self._contexts:
                self._add_context(document)
        self._asked.append(_asked(row))
        if len(self._asked) >= BATCH:
            self._measure()

    def _measure(self) -> None:
        asked, self._asked = self._asked, []
        if self._pool is None:
            self._add_values(measure(asked))
            return
        self._measuring.append(self._pool.submit(measure, asked))
        if len(self._measuring) > _BATCHES_AHEAD:
            self._add_values(self._measuring.popleft().result())

    def _add_values(self, measured: dict[str, list[int]]) -> None:
        for name, values in measured.items():
            self._values[name] += values

    def _add_context(self, document: Row) -> None:
        text = document["text"]
        self._contexts.add(hash(text))
        self._values["context_words"].append(count_words(text))
        self._values["context_characters"].append(len(text))
        if "license" in document:
            self._licenses[document["license"] or "unknown"] += 1

    def result(self) -> Statistics:
        self._measure()
        while self._measuring:
            self._add_values(self._measuring.popleft().result())
        counts = defaultdict(Counter, license=self._licenses)
        for kind, rows in self._kinds.items():
            for column, value in zip(_COUNTED, kind, strict=True):
                if value is not None:
                    counts[column][str(value).lower() if isinstance(value, bool) else value] += rows
        return Statistics(
            self._kinds.total(),
            len(self._contexts),
            {name: round(sum(of) / len(of), 2) for name, of in self._values.items() if of},
            {name: dict(sorted(found.items())) for name, found in counts.items() if found},
        )


def _asked(row: Row) -> Asked:
    if "summary" in row or not (spans := marked_spans_of(row)):
        return row["question"], row.get("summary"), None
    text, (_, start, end) = row["context"], spans[0]
    first = max(text.rfind("\n", 0, start) - _MARGIN, 0)
    last = len(text) if (found := text.find("\n", end)) < 0 else found + _MARGIN
    return row["question"], text[first:last], (start - first, end - first)
