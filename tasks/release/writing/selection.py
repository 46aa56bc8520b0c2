"""From candidates to rows, split by split, counting why each of the others stays out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from bnqa.batching import batched
from bnqa.keys import Split
from bnqa.licenses import is_shareable
from bnqa.records import OWN_ORIGINS, WIKIPEDIA_LICENSE, WRITTEN
from tasks.related.held_out import HeldOut, Source
from tasks.release.candidates import (
    Candidate,
    Policy,
    Text,
    has_certified_translation,
    with_exclusions,
)
from tasks.release.layout import SPLITS
from tasks.release.leaks import HELD_OUT, LeakCheck
from tasks.release.rows import Row, make_row

LoadTexts = Callable[[Iterable[str]], Mapping[str, Text]]

_BATCH = 250


class Selection:
    def __init__(self, policy: Policy, check: LeakCheck, load: LoadTexts) -> None:
        self._left_out: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.removed_documents: Counter[str] = Counter()
        self._certified: defaultdict[str, set[str]] = defaultdict(set)
        self.policy, self._check, self._load = policy, check, load
        # `verify` sees only these held-out articles, so it may recognise fewer templates.
        self._released = HeldOut(check.load)
        self._shareable = cache(partial(is_shareable, also=policy.settings.share_licenses))
        self._recent_leak = lru_cache(16)(self._leak_of)  # an article's rows come together
        self._licenses = {
            "nq": WIKIPEDIA_LICENSE,
            WRITTEN: WIKIPEDIA_LICENSE,
            **policy.settings.imports,
        }

    def rows(self, candidates: Sequence[Candidate]) -> Iterator[tuple[str, Split, Row]]:
        """Each (dataset, split, row), test first. An item's candidates must be adjacent."""
        for split in reversed(SPLITS):
            for dataset, row in self._split(one for one in candidates if one.split == split):
                yield dataset, split, row

    def reasons(self) -> dict[str, dict[str, int]]:
        """How many candidates of each dataset stayed out, by reason, once the rows are read."""
        return {name: dict(counts.most_common()) for name, counts in sorted(self._left_out.items())}

    def certified(self) -> dict[str, int]:
        """How many released rows or questions each batch certified, once the rows are read."""
        return {batch: len(ids) for batch, ids in self._certified.items()}

    def _count_certified(self, candidate: Candidate) -> None:
        if candidate.batch:
            self._certified[candidate.batch].add(candidate.id)
        if candidate.translation_batch and has_certified_translation(candidate, self.policy):
            self._certified[candidate.translation_batch].add(candidate.id)

    def _split(self, candidates: Iterable[Candidate]) -> Iterator[tuple[str, Row]]:
        for batch in batched(self._choose(candidates), _BATCH):
            texts = self._load({one for _, each in batch for one in each.document_ids or ()})
            for dataset, candidate in batch:
                own = [texts[one] for one in candidate.document_ids or ()]
                row = self._row(dataset, candidate, own)
                if isinstance(row, str):
                    self._left_out[dataset][row] += 1
                else:
                    if candidate.split != "train" and candidate.document_ids:
                        is_fetched = candidate.origin in OWN_ORIGINS
                        source = Source(own[0].title, own[0].url, own[0].text, is_fetched)
                        self._released.add(candidate.split, source, candidate.document_ids[0])
                    self._count_certified(candidate)
                    yield dataset, row

    def _choose(self, candidates: Iterable[Candidate]) -> Iterator[tuple[str, Candidate]]:
        for _, group in groupby(candidates, attrgetter("id")):
            siblings = list(group)
            first = siblings[0]
            repeated = self._check.question(first.split, first.question) if first.askable else None
            for dataset, candidate, reason in with_exclusions(siblings, self.policy):
                if reason := reason or repeated:
                    self._left_out[dataset][reason] += 1
                else:
                    yield dataset, candidate

    def _row(self, dataset: str, candidate: Candidate, texts: list[Text]) -> Row | str:
        """The row, or why there is none. An excluded document is removed if it is unused."""
        label = candidate.label
        assert label is not None
        own = texts[0]
        if not own.license:
            own = replace(own, license=self._licenses.get(candidate.origin))
        if candidate.origin not in self.policy.settings.imports and not self._shareable(
            own.license
        ):
            return "article's licence does not allow sharing"
        if leak := self._leak(candidate, 0, own):
            return f"article {leak}"
        kept = {0: own}
        removed = []
        for at, text in enumerate(texts[1:], 1):
            reason = self._leak(candidate, at, text) if candidate.split == "train" else None
            reason = reason or (None if self._shareable(text.license) else "may not be shared")
            if reason is None:
                kept[at] = text
            elif any(span.document == at for span in label.summary):
                return f"summary uses a document that {reason}"
            else:
                removed.append(f"document {reason}")
        if dataset == "md-qbsum" and len(kept) < 2:
            return "fewer than two documents can be released"
        if removed:
            self.removed_documents.update(removed)
            places = list(kept)
            spans = (span._replace(document=places.index(span.document)) for span in label.summary)
            label = replace(label, summary=tuple(spans))
        return make_row(dataset, candidate, label, list(kept.values()))

    def _leak(self, candidate: Candidate, at: int, text: Text) -> str | None:
        is_fetched = text.revision_id is not None if at else candidate.origin in OWN_ORIGINS
        return self._recent_leak(candidate.split, text.title, text.url, text.text, is_fetched)

    def _leak_of(self, split: Split, *fields: Any) -> str | None:
        source = Source(*fields)
        if self._released.leaks_into(split, source):
            return HELD_OUT
        return self._check.document(split, source)
