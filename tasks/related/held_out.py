"""Finding documents that are held out, or that copy a held-out text."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bnqa.bangla.text import one_line
from bnqa.keys import HELD_OUT_RANK, Split
from tasks.related.copies import Originals, fingerprint

LoadFingerprints = Callable[[Sequence[str]], Mapping[str, np.ndarray]]

# The rows of one article are checked one after another.
_fingerprint = lru_cache(maxsize=256)(fingerprint)
_title_key = lru_cache(maxsize=1024)(lambda title: one_line(title.replace("_", " ")))


class Source(NamedTuple):
    """A document to check. Two fetched wiki articles are never compared as near-copies."""

    title: str
    url: str | None = None
    text: str = ""
    is_fetched: bool = False

    def identifiers(self) -> list[str | int]:
        return list(filter(None, (_title_key(self.title), self.url, hash(self.text))))


def closed_to(split: str) -> list[str]:
    """The splits that may not supply related documents to an item of `split`."""
    return [other for other in HELD_OUT_RANK if other not in ("train", split)]


class HeldOut:
    """Held-out documents. Add all of a split before checking a less held-out one against it."""

    def __init__(self, load: LoadFingerprints = lambda _: {}) -> None:
        self._load = load
        self._splits: defaultdict[str | int, set[Split]] = defaultdict(set)
        self._texts: set[tuple[str, Split, str, bool]] = set()
        self._indexes: dict[tuple[Split, bool], Originals[Split]] = {}

    def add(self, split: Split, source: Source, key: str | None = None) -> None:
        """`key` names the text's fingerprint, which is loaded only if a check needs it."""
        for identifier in source.identifiers():
            self._splits[identifier].add(split)
        if key is not None:
            self._texts.add((key, split, _title_key(source.title), source.is_fetched))

    def splits_of(self, title: str, prints: np.ndarray) -> set[Split]:
        """The held-out splits that a document belongs to, by its title or as a near-copy."""
        copied = self._index("train", imported_only=False).copied_by(prints)
        return {*copied, *self._splits.get(_title_key(title), ())}

    def leaks_into(self, split: Split, source: Source) -> bool:
        """Whether the document is, or copies, one in a split that is more held out than `split`."""
        for identifier in source.identifiers():
            for other in self._splits.get(identifier, ()):
                if HELD_OUT_RANK[other] > HELD_OUT_RANK[split]:
                    return True
        index = self._index(split, imported_only=source.is_fetched)
        return bool(len(index) and index.copied_by(_fingerprint(source.text)))

    def _index(self, above: Split, *, imported_only: bool) -> Originals[Split]:
        if (above, imported_only) not in self._indexes:
            texts = [
                (key, split, title)
                for key, split, title, is_fetched in self._texts
                if HELD_OUT_RANK[split] > HELD_OUT_RANK[above]
                and not (imported_only and is_fetched)
            ]
            prints = self._load([key for key, *_ in texts]) if texts else {}
            index = Originals((split, title, prints[key]) for key, split, title in texts)
            self._indexes[above, imported_only] = index
        return self._indexes[above, imported_only]
