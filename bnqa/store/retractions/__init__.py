"""Retractions that name the exact wording or label that they take out of force.

Earlier rows then count again. A retraction is undone by retracting it.
"""

from typing import Any

from bnqa.store.work import Judgement, Wording


def retract_wording(row: Any, key: str) -> Wording:
    return Wording(
        key=key,
        item_id=row.item_id,
        action="retracted",
        text=row.text,
        made_by=row.made_by,
        author=row.author,
        retracts=row.key,
    )


def retract_label(row: Any, key: str) -> Judgement:
    return Judgement(
        key=key,
        item_id=row.item_id,
        task=row.task,
        question=row.question,
        document_ids=row.document_ids,
        label=None,
        made_by=row.made_by,
        author=row.author,
        adjudicates=row.adjudicates,
        retracts=row.key,
    )
