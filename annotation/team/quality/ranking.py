"""Ordering people by their evidence, with a prior that limits the effect of a few items.

Each person has one accuracy with a Beta prior: the one-coin case of Dawid and Skene (1979).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt
from statistics import median_high
from typing import Literal

_PRIOR_MEAN, _PRIOR_ITEMS = 0.8, 5
_ROUNDS = 10
_MARGIN = 0.15  # how far under the team's median an accuracy must be to count as low
_SURE = 1.28  # standard deviations: 90%, on one side
MIN_JUDGED = 5

Standing = Literal["too_few", "usual", "low"]


@dataclass
class Evidence:
    """Weighted counts. In a dispute without a ruling, it is not known who was wrong."""

    judged: int = 0  # the items behind it
    right: float = 0
    wrong: float = 0
    disputes: list[tuple[str, float]] = field(default_factory=list)  # the other person, a weight

    def add(self, is_right: bool, weight: float) -> None:
        self.judged += 1
        self.right += weight * is_right
        self.wrong += weight * (not is_right)

    def add_dispute(self, other: str, weight: float) -> None:
        self.judged += 1
        self.disputes.append((other, weight))

    @property
    def size(self) -> float:
        return _PRIOR_ITEMS + self.right + self.wrong + sum(weight for _, weight in self.disputes)


def _accuracies(team: Mapping[str, Evidence]) -> dict[str, float]:
    """Expectation maximisation: a dispute counts most against the likelier one to be wrong."""
    accuracy = dict.fromkeys(team, _PRIOR_MEAN)

    def updated(own: float, evidence: Evidence) -> float:
        right = _PRIOR_MEAN * _PRIOR_ITEMS + evidence.right
        for author, weight in evidence.disputes:
            other = accuracy.get(author, _PRIOR_MEAN)
            right += weight * own * (1 - other) / (1 - own * other)
        return right / evidence.size

    for _ in range(_ROUNDS):
        accuracy = {author: updated(accuracy[author], one) for author, one in team.items()}
    return accuracy


def rank(team: Mapping[str, Evidence]) -> dict[str, Standing]:
    """In order: those with too few items, and then the others down to the most surely poor."""
    accuracy = _accuracies(team)
    known = [accuracy[author] for author, one in team.items() if one.judged >= MIN_JUDGED]
    low = median_high(known if len(known) > 1 else [_PRIOR_MEAN]) - _MARGIN
    # Standard deviations above what would count as low.
    scores = {
        author: (mean - low) / sqrt(mean * (1 - mean) / (team[author].size + 1))
        for author, mean in accuracy.items()
    }

    def standing(author: str) -> Standing:
        if team[author].judged < MIN_JUDGED:
            return "too_few"
        return "low" if scores[author] < -_SURE else "usual"

    order = sorted(team, key=lambda author: (standing(author) != "too_few", -scores[author]))
    return {author: standing(author) for author in order}
