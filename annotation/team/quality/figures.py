"""Each person's figures, with their counts. Only the latest work is read, to keep this quick."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from statistics import median, median_high
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, Row, bindparam, select

from annotation.audit.auditors import Record, records_of, verdict_history
from annotation.queues.definitions import QUEUES
from annotation.queues.documents import texts_of
from annotation.team.checks.answers import Judged, judged_answers
from annotation.team.quality.labelling import Labelling, read_labelling
from annotation.team.quality.ranking import Evidence, Standing, rank
from bnqa.store.schema.app import leases, people
from bnqa.store.schema.audit import audit_cards
from bnqa.store.schema.checks import check_answers

LAST = 200
# Less than it takes to read what the screen shows, by the kind of queue.
QUICK_SECONDS = {"verify": 1, "audit": 1, "rate": 2, "label": 4, "review": 4}

_HALF_LIFE = 100  # labels, so that a change in somebody's work soon shows
_PRACTICE_WEIGHT = 0.5  # everybody errs more at first
_HABIT_WEIGHT = 3  # the wrong answers that always hurrying, or always accepting, counts as
_HABIT_ITEMS = 10  # the fewest that show a habit
_ALWAYS, _USUAL = 0.95, 0.8  # shares of suggestions accepted

_SECONDS = (
    select(leases.c.seconds)
    .where(leases.c.author == bindparam("author"), leases.c.queue == bindparam("queue"))
    .where(leases.c.state == "done")
    .order_by(leases.c.finished_at.desc())
    .limit(bindparam("last"))
)


class Count(Struct, frozen=True):
    count: int
    of: int


class Pace(Struct, frozen=True):
    queue: str
    items: int
    seconds: float | None  # the median
    quick: Count  # of the timed items


class Quality(Struct, frozen=True, kw_only=True):
    author: str
    name: str
    role: str  # or "revoked"
    checks: Count
    practice: Count
    planted: Count
    agreement: Count
    rulings_lost: Count
    suggestions: Count
    quick: Count
    paces: list[Pace]
    standing: Standing = "too_few"


class _Work(NamedTuple):
    labelling: Labelling
    answers: list[Judged]
    planted: Record
    paces: list[Pace]


def quality_by_person(db: Connection, last: int = LAST) -> list[Quality]:
    """Everybody who was invited. The one whose work is most surely poor comes last."""
    texts, planted = texts_of(db), records_of(verdict_history(db, audit_cards.c.planted))
    found, team = {}, {}
    for person in db.execute(select(people).order_by(people.c.name)).all():
        author = person.author
        labelling = read_labelling(db, texts, author, last)
        since = labelling.times[0] if len(labelling.times) == last else 0
        own = check_answers.c.author == author, check_answers.c.created_at >= since
        answers = judged_answers(db, texts, *own)
        work = _Work(labelling, answers, planted[author], _paces(db, author, last))
        team[author] = _evidence(work)
        found[author] = _figures(person, work)
    for author in _always_accepting(found.values()):
        team[author].wrong += _HABIT_WEIGHT
        team[author].judged += found[author].suggestions.of
    return [replace(found[author], standing=standing) for author, standing in rank(team).items()]


def _always_accepting(everyone: Iterable[Quality]) -> Iterator[str]:
    """Those who take nearly every suggestion, where most others change many."""
    shown = {one.author: one.suggestions for one in everyone}
    shares = {who: one.count / one.of for who, one in shown.items() if one.of >= _HABIT_ITEMS}
    for author, share in shares.items():
        others = [other for who, other in shares.items() if who != author]
        if share >= _ALWAYS and others and median_high(others) <= _USUAL:
            yield author


def _count(outcomes: Iterable[bool]) -> Count:
    listed = list(outcomes)
    return Count(sum(listed), len(listed))


def _paces(db: Connection, author: str, last: int) -> list[Pace]:
    paces = []
    for name, queue in QUEUES.items():
        if spent := db.scalars(_SECONDS, {"author": author, "queue": name, "last": last}).all():
            timed = [seconds for seconds in spent if seconds is not None]
            quick = Count(bisect_left(sorted(timed), QUICK_SECONDS[queue.kind]), len(timed))
            paces.append(Pace(name, len(spent), median(timed) if timed else None, quick))
    return paces


def _total(counts: Sequence[Count]) -> Count:
    return Count(sum(one.count for one in counts), sum(one.of for one in counts))


def _figures(person: Row[Any], work: _Work) -> Quality:
    compared = work.labelling.compared
    return Quality(
        author=person.author,
        name=person.name,
        role=person.role if person.token_hash else "revoked",
        checks=_count(one.is_right for one in work.answers if not one.is_practice),
        practice=_count(one.is_right for one in work.answers if one.is_practice),
        planted=Count(work.planted.caught, sum(work.planted)),
        agreement=_count(agrees for one in compared for agrees in one.agrees_with.values()),
        rulings_lost=_count(not one.is_upheld for one in compared if one.is_upheld is not None),
        suggestions=_count(work.labelling.accepted),
        quick=_total([pace.quick for pace in work.paces]),
        paces=work.paces,
    )


def _evidence(work: _Work) -> Evidence:
    times, (caught, missed) = work.labelling.times, work.planted
    evidence = Evidence(judged=caught + missed, right=caught, wrong=missed)

    def weight(at: float) -> float:
        return float(0.5 ** ((len(times) - bisect_right(times, at)) / _HALF_LIFE))

    for answer in work.answers:
        share = _PRACTICE_WEIGHT if answer.is_practice else 1
        evidence.add(answer.is_right, share * weight(answer.created_at))
    for at, agrees_with, is_upheld in work.labelling.compared:
        if is_upheld is not None:
            evidence.add(is_upheld, weight(at))
        elif any(agrees_with.values()):
            evidence.add(True, weight(at))
        elif agrees_with:
            evidence.add_dispute(min(agrees_with), weight(at))
    quick = (pace.quick.count / max(pace.quick.of, _HABIT_ITEMS) for pace in work.paces)
    evidence.wrong += _HABIT_WEIGHT * max(quick, default=0)
    evidence.judged += sum(one.quick.count for one in work.paces if one.quick.count >= _HABIT_ITEMS)
    return evidence
