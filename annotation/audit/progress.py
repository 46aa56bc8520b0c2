"""Testing each batch on its verdicts so far, and choosing the rows to judge next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, Row, select

from annotation.audit.auditors import counted_verdicts
from annotation.audit.rules import is_in_force, may_grow, verdict_cost, verdict_limit
from annotation.audit.samples import load_sample, marks_of, ranks_of
from bnqa.audit.planning import Plan, plan
from bnqa.audit.sample import Sample, Verdict
from bnqa.audit.thresholds import certify
from bnqa.settings import Settings
from bnqa.store.schema.audit import Progress, audit_rows


class Assessed(NamedTuple):
    batch: Row[Any]
    sample: Sample
    progress: Progress
    next_ranks: Sequence[int]


def assess(
    db: Connection, settings: Settings, batches: Sequence[Row[Any]], count: int
) -> Iterator[Assessed]:
    """Each batch with its progress and its next `count` rows."""
    counted = counted_verdicts(db) if batches else []
    marks = marks_of(counted)
    drawn = {key for one in counted if not one.uncertified for key in one.parts.values()}
    asked: Counter[tuple[str, str]] = Counter()  # untested batches share one limit a model
    for batch in batches:
        sample = load_sample(db, batch, marks)
        # Later work on its rows counts in the test, but not towards the limit of its verdicts.
        is_drawn = np.zeros(batch.size, bool)
        is_drawn[[rank for rank, _ in ranks_of(db, batch, drawn)]] = True
        verdicts = int(np.count_nonzero((sample.drawn_verdicts * is_drawn)[sample.order]))
        left = verdict_limit(batch, settings) - verdicts
        if not is_in_force(batch, settings):
            certified, ahead = 0, Plan()
        elif batch.target is None:
            model = batch.model, batch.subject
            certified, ahead = batch.size, _uniform(sample, left - asked[model], count)
            asked[model] += verdicts + ahead.verdicts
        else:
            result = certify(sample, batch.target, batch.risk, batch.max_rows)
            certified, cost = result.rows, verdict_cost(batch.kind)
            left = left if may_grow(batch, settings) else 0
            ahead = plan(sample, result, batch.target, left=left, count=count, cost=cost)
        audited, wrong = sample.audited(certified)
        last = audit_rows.c.batch_id == batch.id, audit_rows.c.rank == certified - 1
        progress = Progress(
            certified=certified,
            threshold=db.scalar(select(audit_rows.c.confidence).where(*last)),
            audited=audited,
            right=int(np.count_nonzero(sample.verdicts[:certified] == Verdict.RIGHT)),
            wrong=wrong,
            verdicts=verdicts,
            planted=int(np.count_nonzero(sample.planted_verdicts)),
            missed=int(np.count_nonzero(sample.planted_verdicts == Verdict.RIGHT)),
            reach=ahead.reach,
            expected=max(ahead.rows, certified),
            done_otherwise=int(
                np.count_nonzero((sample.verdicts * ~is_drawn)[certified : ahead.rows])
            ),
            wanted=ahead.verdicts,
        )
        yield Assessed(batch, sample, progress, ahead.ranks)


def _uniform(sample: Sample, left: int, count: int) -> Plan:
    """A sample that measures the precision of rows that are released whatever it shows."""
    ranks = sample.unjudged()[: max(left, 0)].tolist()
    return Plan(ranks[:count], len(sample), len(sample), len(ranks)) if ranks else Plan()
