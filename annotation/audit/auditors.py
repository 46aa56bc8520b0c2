"""The verdicts that stand, and how well each auditor catches planted wrong answers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import comb
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, select

from bnqa.batching import batched
from bnqa.records import Label
from bnqa.store.history import in_force, oldest_first
from bnqa.store.retractions.conditions import ignoring_people
from bnqa.store.schema.audit import audit_cards, audit_verdicts

_HONEST_MISS_RATE = 0.15
_SIGNIFICANCE = 0.01

_HISTORY = (
    select(audit_verdicts, *audit_cards.c["item_id", "task", "planted", "uncertified", "parts"])
    .join_from(audit_verdicts, audit_cards)
    .order_by(*oldest_first(audit_verdicts))
)


class Record(NamedTuple):
    """An auditor's planted cards."""

    caught: int = 0
    missed: int = 0

    @property
    def is_disqualified(self) -> bool:
        """So many misses are very unlikely for an attentive person, as 3 of 3 or 5 of 9 are."""
        shown, rate = self.caught + self.missed, _HONEST_MISS_RATE
        if self.missed <= rate * shown:
            return False
        # Beyond a few hundred cards the share decides, and the powers would underflow.
        scale = max(shown / 500, 1)
        shown, missed = round(shown / scale), round(self.missed / scale)
        tail = (
            comb(shown, n) * rate**n * (1 - rate) ** (shown - n) for n in range(missed, shown + 1)
        )
        return sum(tail) < _SIGNIFICANCE

    @property
    def confirms_labels(self) -> bool:
        """No bound protects a confirmed label, so it is withheld on less evidence."""
        return self.missed <= self.caught and not self.is_disqualified


def verdict_history(db: Connection, *conditions: ColumnElement[bool]) -> list[Row[Any]]:
    return list(db.execute(_HISTORY.where(*conditions)))


def standing(history: Iterable[Row[Any]]) -> list[Row[Any]]:
    """Each author's latest verdict on each card, unless it was taken back."""
    latest = {(row.author, row.card_id): row for row in in_force(list(history)) if not row.retracts}
    return [row for row in latest.values() if row.marks]


def is_missed(verdict: Row[Any]) -> bool:
    """Whether a verdict passes a card's main part, which is its answer if it has one."""
    return bool(verdict.marks.get("qa", all(verdict.marks.values())))


def records_of(history: Sequence[Row[Any]]) -> defaultdict[str, Record]:
    """Retracted verdicts count here, or a retraction could make a careless auditor qualify."""
    records: defaultdict[str, Record] = defaultdict(Record)
    for verdict in standing(ignoring_people(history)):
        if verdict.planted:
            caught, missed = records[verdict.author]
            was_missed = is_missed(verdict)
            records[verdict.author] = Record(caught + (not was_missed), missed + was_missed)
    return records


def record_of(db: Connection, author: str) -> Record:
    own = verdict_history(db, audit_verdicts.c.author == author, audit_cards.c.planted)
    return records_of(own)[author]


def counted_verdicts(db: Connection) -> list[Row[Any]]:
    """The standing verdicts of everybody who is not disqualified."""
    history = verdict_history(db)
    barred = {author for author, one in records_of(history).items() if one.is_disqualified}
    return [verdict for verdict in standing(history) if verdict.author not in barred]


def wrong_labels(db: Connection, task: str) -> dict[str, list[Label]]:
    """By item: the real predictions whose main part was judged wrong."""
    real = (one for one in counted_verdicts(db) if one.task == task and not one.planted)
    found = defaultdict(list)
    for ids in batched(sorted({one.card_id for one in real if not is_missed(one)})):
        query = select(*audit_cards.c["item_id", "label"]).where(audit_cards.c.id.in_(ids))
        for item_id, label in db.execute(query.order_by(audit_cards.c.id)):
            found[item_id].append(label)
    return dict(found)
