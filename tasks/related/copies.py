"""Near-copies, found by winnowing (Schleimer, Wilkerson and Aiken, 2003).

A mirror wraps an article in its own menus, or takes only a part of it. So two texts are compared
by how much of the shorter lies in the longer, not by how alike they are.
"""

from collections.abc import Mapping, Sequence, Set
from itertools import compress
from zlib import crc32

import numpy as np

from tasks.related.terms import terms

_SHINGLE_TERMS = 4
_WINDOW = 4
COPY_SHARE = 0.4
# Fewer shared prints than this are a stock phrase, unless they are all that a text has.
_FEWEST_SHARED = 4
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def fingerprint_terms(found: Sequence[str]) -> np.ndarray:
    hashes = np.fromiter(map(crc32, map(str.encode, found)), np.uint64, len(found))
    count = max(len(hashes) - _SHINGLE_TERMS + 1, 0)
    shingles = np.zeros(count, np.uint64)
    for offset in range(_SHINGLE_TERMS):
        shingles = (shingles + hashes[offset : offset + count]) * _MIXER
    for _ in range(min(_WINDOW, count) - 1):
        shingles = np.minimum(shingles[:-1], shingles[1:])
    return np.unique(shingles, sorted=True)


def fingerprint(text: str) -> np.ndarray:
    """Sorted hashes, of which two texts share one wherever they share seven terms in a row."""
    return fingerprint_terms(terms(text))


def _is_copy(shared: int, shorter: int) -> bool:
    return shared >= max(COPY_SHARE * shorter, min(shorter, _FEWEST_SHARED), 1)


def are_copies(first: Set[int], second: Set[int]) -> bool:
    """Whether either of two fingerprints, as sets, lies largely within the other."""
    return _is_copy(len(first & second), min(len(first), len(second)))


class Originals:
    """The fingerprints of many named texts, to check others against."""

    def __init__(self, fingerprints: Mapping[str, np.ndarray]) -> None:
        self._names = list(fingerprints)
        self._sizes = np.array([len(one) for one in fingerprints.values()], np.int64)
        prints = np.concatenate([np.empty(0, np.uint64), *fingerprints.values()])
        order = np.argsort(prints)
        self._prints = prints[order]
        self._owners = np.repeat(np.arange(len(self._names), dtype=np.int32), self._sizes)[order]

    def copied_by(self, prints: np.ndarray) -> list[str]:
        """The names of the texts of which a text with this fingerprint is a near-copy."""
        if not len(self._prints):
            return []
        starts = np.searchsorted(self._prints, prints)
        found = self._prints.take(starts, mode="clip") == prints
        if not found.any():
            return []
        starts = starts[found]
        counts = np.searchsorted(self._prints, prints[found], side="right") - starts
        places = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        owners, shared = np.unique(self._owners[places], return_counts=True)
        shorter = np.minimum(self._sizes[owners], len(prints))
        copied = map(_is_copy, shared.tolist(), shorter.tolist())
        return [self._names[owner] for owner in compress(owners, copied)]
