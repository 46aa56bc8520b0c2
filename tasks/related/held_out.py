"""Which documents an item may not be given, because they are held out or copy one that is."""

from collections.abc import Iterable, Mapping

import numpy as np

from bnqa.keys import SPLIT_SHARES
from tasks.related.copies import Originals


def closed_to(split: str) -> list[str]:
    """The splits whose text an item never sees. It may see training pages and its own split's."""
    return [other for other in SPLIT_SHARES if other not in ("train", split)]


class HeldOut:
    """The titles and the fingerprints of the pages in each held-out split."""

    def __init__(
        self,
        titles: Mapping[str, str] | None = None,
        texts: Iterable[tuple[str, np.ndarray]] = (),
    ) -> None:
        self._titles = titles or {}
        self._splits: dict[str, str] = {}
        fingerprints = {}
        for number, (split, prints) in enumerate(texts):
            self._splits[str(number)], fingerprints[str(number)] = split, prints
        self._originals = Originals(fingerprints)

    def splits_of(self, title: str, prints: np.ndarray) -> set[str]:
        """The held-out splits that a document belongs to, by its title or as a near-copy."""
        copied = {self._splits[name] for name in self._originals.copied_by(prints)}
        return copied | ({self._titles[title]} if title and title in self._titles else set())
