"""The backlog as steps, the most useful first. Their order does not depend on the pace."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from annotation.audit.parts import QUEUE_OF, SUBJECTS, UNCERTIFIED
from annotation.audit.report import Audit
from annotation.audit.uncertified.conditions import PLANTED_SHARE
from annotation.planning.backlog import Backlog, expected_wrong
from annotation.planning.pace import seconds_each
from annotation.team.checks.forecast import Extras
from annotation.writing import WRITE

Goal = Literal[
    "translations",
    "certificate",
    "none",
    "predictions",
    "verify",
    "gold",
    "held_out",
    "rulings",
    "labels",
    "labelled",
    "uncertified",
    "summaries",
    "ratings",
    "written",
    "written_answers",
]


class Step(Struct, frozen=True):
    goal: Goal
    queue: str
    items: int
    rows: int = 0  # that it adds to the release; an item's answer and summary count as one
    hours: float = 0
    measured: bool = False  # false if the pace is the assumed one


def make_steps(backlog: Backlog, paces: Mapping[str, float]) -> list[Step]:
    steps: list[Step] = []
    before: Counter[str] = Counter()
    for step in (*_audits(backlog.audits), *_labelling(backlog), *_others(backlog)):
        paced_as = "answer" if step.goal == "none" else step.queue  # it takes reading the article
        extras, done = backlog.extras.get(step.queue, Extras()), before[step.queue]
        before[step.queue] += step.items
        if items := step.items + extras.among(done + step.items) - extras.among(done):
            hours = items * seconds_each(paced_as, paces) / 3600
            steps.append(replace(step, items=items, hours=hours, measured=paced_as in paces))
    return steps


def within(steps: Sequence[Step], hours: float) -> list[Step]:
    """What fits in that time. Part of an audit may certify nothing, so it is given no rows."""
    fitting = []
    for step in steps:
        if step.hours > hours:
            if items := int(step.items * hours / step.hours + 1e-9):
                share = items / step.items
                rows = 0 if step.queue in QUEUE_OF.values() else round(step.rows * share)
                fitting.append(replace(step, items=items, rows=rows, hours=step.hours * share))
            break
        fitting.append(step)
        hours -= step.hours
    return fitting


def _audits(audits: Sequence[Audit]) -> Iterator[Step]:
    for task in ("translation", "single", "multi"):
        for is_none in (False, True):
            wanted: Counter[str] = Counter()
            gained: Counter[str] = Counter()
            for one in audits:
                if one.subject in SUBJECTS[task] and (one.kind == "none") == is_none:
                    wanted[one.subject] += one.progress.wanted
                    gain = one.progress.expected - one.progress.certified
                    gained[one.subject] += max(
                        gain - one.progress.done_otherwise - expected_wrong(one), 0
                    )
            # One card has the answer and the summary, so the larger need covers the smaller.
            items, rows = (max(counts.values(), default=0) for counts in (wanted, gained))
            if task == "translation":
                yield Step("translations", QUEUE_OF[task], items)
            else:
                yield Step("none" if is_none else "certificate", QUEUE_OF[task], items, rows)


def _labelling(backlog: Backlog) -> Iterator[Step]:
    """Without a useful predictor, questions are verified only as the labelling needs them."""
    held_out, train = replace(backlog.held_out), replace(backlog.train)
    if backlog.has_predictor and backlog.coverage != 0:
        # Until an audit has begun, nothing is assumed of the predictor.
        coverage = backlog.coverage or 0
        count = held_out.unverified + train.unverified
        yield Step("predictions", "verify", count, round(coverage * train.unverified))
        held_out.unpredicted += held_out.unverified
        train.unpredicted = round((train.unpredicted + train.unverified) * (1 - coverage))
        held_out.unverified = train.unverified = 0
    sides = held_out, train
    confirmed = round(backlog.share_right * train.uncertified)
    train.left_over -= confirmed
    ready = [side.unpredicted + side.uncertified + side.left_over for side in sides]
    left = [count + side.unverified for count, side in zip(ready, sides, strict=True)]

    def label(goal: Goal, wanted: Sequence[int], second_opinions: int = 0) -> Iterator[Step]:
        """So many held-out questions, and so many for training."""
        unverified = 0
        for at, count in enumerate(wanted):
            unverified += max(count - ready[at], 0)
            ready[at], left[at] = max(ready[at] - count, 0), left[at] - count
        yield Step("verify", "verify", unverified)
        yield Step(goal, "answer", _doubled(sum(wanted), backlog) + second_opinions, sum(wanted))

    # The queue serves a held-out question beside each training question.
    gold = min(backlog.gold_lacking, left[1])
    yield from label("gold", (min(gold, left[0]), gold))
    yield from label("held_out", (left[0], 0), held_out.second_opinions)
    for queue in ("review", "review-multi"):
        yield Step("rulings", queue, backlog.queues[queue], backlog.queues[queue])
    yield Step("labelled", "verify", backlog.labelled, backlog.labelled)
    cards = round(backlog.queues.get(UNCERTIFIED, 0) * (1 + PLANTED_SHARE))
    yield Step("uncertified", UNCERTIFIED, cards, confirmed)
    yield from label("labels", (0, ready[1]), train.second_opinions)
    yield from label("labels", (0, left[1]))


def _others(backlog: Backlog) -> Iterator[Step]:
    items = _doubled(backlog.multi, backlog) + backlog.multi_second_opinions
    yield Step("summaries", "multi", items, backlog.multi)
    yield Step("ratings", "rate", backlog.queues["rate"])
    written = backlog.queues.get(WRITE, 0)
    yield Step("written", WRITE, written)
    yield Step("written_answers", "answer", _doubled(written, backlog), written)


def _doubled(labels: int, backlog: Backlog) -> int:
    return round(labels * (1 + backlog.double_share))
