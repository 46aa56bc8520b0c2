"""How good the labels are: agreement between people, and ratings. Scores run 0 to 1."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, groupby
from statistics import fmean
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Row, and_, func, select

from bnqa.batching import batched
from bnqa.metrics import exact_match, sentence_f1, token_f1
from bnqa.records import TRUSTED, Task
from bnqa.store.consensus import answers_agree
from bnqa.store.history import latest_labels, oldest_first
from bnqa.store.retractions.conditions import is_standing
from bnqa.store.schema.app import ratings
from bnqa.store.schema.core import documents, labels

CRITERIA = ("grammar", "relevance", "answerability")


class Agreement(Struct, frozen=True):
    """Between independent labels, before adjudication. A score without data is None."""

    items: int  # labelled by two people or more
    alpha: float | None  # on the kind of answer
    span_pairs: int  # pairs in which both gave a span
    same_answer: float | None  # the share of them whose answers need no ruling
    exact_match: float | None
    f1: float | None
    summary_pairs: int
    summary_f1: float | None


class Ratings(Struct, frozen=True):
    """Mean marks, from 1 to 5."""

    count: int
    grammar: float | None
    relevance: float | None
    answerability: float | None


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Nominal alpha (Krippendorff 2011). None where only one value was ever given."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for values in units:
        if len(values) > 1:
            counts = Counter(values)
            totals += counts
            observed += _unlike_pairs(counts) / (len(values) - 1)
    expected = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _unlike_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def agreement(db: Connection, task: Task = "single") -> Agreement:
    units = _independent_labels(db, task)
    pairs = [pair for unit in units for pair in combinations(unit, 2)]
    spans = [pair for pair in pairs if all(row.label.answers for row in pair)]
    by_document = defaultdict(list)
    same, exact, overlap = [], [], []
    for first, second in spans:
        if first.label.answers == second.label.answers:  # no need to load the article
            same.append(True)
            exact += [1.0, 1.0]
            overlap += [1.0, 1.0]
        else:
            by_document[first.document_ids[0]].append((first.label.answers, second.label.answers))
    for batch in batched(sorted(by_document)):
        query = select(documents.c.id, documents.c.text).where(documents.c.id.in_(batch))
        for document_id, text in db.execute(query):
            for both in by_document[document_id]:
                same.append(answers_agree(*both, text))
                ours, theirs = ([text[start:end] for start, end in one] for one in both)
                # Each person's best answer against the other's alternatives, as SQuAD scores.
                exact += [exact_match(ours[0], theirs), exact_match(theirs[0], ours)]
                overlap += [token_f1(ours[0], theirs), token_f1(theirs[0], ours)]
    summaries = [
        sentence_f1(first.label.summary, second.label.summary)
        for first, second in pairs
        if first.label.summary and second.label.summary
    ]
    return Agreement(
        items=len({unit[0].item_id for unit in units}),
        alpha=krippendorff_alpha([row.label.kind for row in unit] for unit in units),
        span_pairs=len(spans),
        same_answer=_mean(same),
        exact_match=_mean(exact),
        f1=_mean(overlap),
        summary_pairs=len(summaries),
        summary_f1=_mean(summaries),
    )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _independent_labels(db: Connection, task: Task) -> list[list[Row[Any]]]:
    """Groups of labels that different people gave to the same question on the same text."""
    counted = and_(labels.c.task == task, ~labels.c.adjudicates, labels.c.made_by.in_(TRUSTED))
    # This names only indexed columns, so it reads no label.
    doubled = select(labels.c.item_id).where(labels.c.task == task).group_by(labels.c.item_id)
    doubled = doubled.having(func.count() > 1).correlate(None)
    query = select(labels).where(counted, labels.c.item_id.in_(doubled))
    rows = db.execute(query.order_by(labels.c.item_id, *oldest_first(labels)))
    units = defaultdict(list)
    for item_id, history in groupby(rows, lambda row: row.item_id):
        for row in latest_labels(list(history)):
            if row.kind != "unsure":
                units[item_id, row.question, row.document_ids, row.made_by].append(row)
    return [unit for unit in units.values() if len(unit) > 1]


def rating_results(db: Connection) -> Ratings:
    rows = db.execute(select(*ratings.c[CRITERIA]).where(is_standing(ratings))).all()
    return Ratings(len(rows), *(_mean([row[at] for row in rows]) for at in range(len(CRITERIA))))
