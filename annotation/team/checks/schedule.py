"""When a person's checks fall due: one at a random place in each stretch of their items.

Unlike a coin toss for each item, this never leaves somebody unchecked for long.
"""

from typing import NamedTuple

from bnqa.keys import draw
from bnqa.settings.annotation import AnnotationSettings

_PROBATION_FACTOR = 3
_PROBATION_LIMIT = 0.3


def in_probation(share: float) -> float:
    """The share of checks, or of second opinions, among a new person's items."""
    return max(share, min(_PROBATION_FACTOR * share, _PROBATION_LIMIT))


class Schedule(NamedTuple):
    settings: AnnotationSettings
    seed: str

    def slot_after(self, items: int) -> int:
        """The number of the last check that is due once the person has had `items`; or -1."""
        share, early = self.settings.check_share, min(items + 1, self.settings.probation_items)
        expected = early * in_probation(share) + (items + 1 - early) * share
        whole = int(expected)
        return whole if expected - whole > draw("check", self.seed, whole) else whole - 1
