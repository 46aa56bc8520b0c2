"""Which items need a suggestion, and the key of what each is made from."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Select, delete, select

from annotation.team.checks.marks import is_check
from bnqa.batching import batched
from bnqa.keys import digest
from bnqa.records import Dataset, Label, Task
from bnqa.store.examples import has_labels, is_audited_as, is_checked, is_current, select_items
from bnqa.store.schema.core import document_sets, hints, items, pages, predictions
from flows.runtime.run import Run
from tasks.label.selftrain.job import sample

Wrong = Mapping[str, Sequence[Label]]  # by item, what auditors have rejected


def _waiting(task: Task, *columns: Any) -> Select[*tuple[Any, ...]]:
    """Checks are among them, since they must look like the other items."""
    dataset: Dataset = "qa" if task == "single" else "md-qbsum"
    return select_items(task, *columns).where(
        pages.c.split == "train",
        is_checked,
        ~has_labels(task) | is_check(task),
        ~is_audited_as(dataset, "certified", "reserved"),
        items.c.question_source != "generated",
    )


def select_predicted(task: Task, *columns: Any) -> Select[*tuple[Any, ...]]:
    own = (predictions.c.item_id == items.c.id) & (predictions.c.task == task)
    return _waiting(task, *columns).join(predictions, own).where(is_current(predictions, task))


def _keys(
    db: Connection, task: Task, query: Select[*tuple[Any, ...]], source: str, wrong: Wrong
) -> dict[str, str]:
    """Each item's key, from a query of item ids and models. An article's items go together."""
    texts = document_sets.c.document_ids if task == "multi" else items.c.document_id
    query = query.add_columns(items.c.question, texts).order_by(None)
    found: dict[str, list[Any]] = {}
    for item_id, *model, question, own in db.execute(query):
        inputs = question, own if task == "multi" else (own,), *wrong.get(item_id, ())
        found.setdefault(item_id, [inputs]).extend(model or [source])
    by_article = sorted(found.items(), key=lambda pair: pair[1][0][1])
    return {one: digest(*sorted(models), *inputs) for one, (inputs, *models) in by_article}


def pending(
    run: Run, task: Task, source: str, wanted: int, wrong: Wrong
) -> tuple[dict[str, str], dict[str, str]]:
    """The keys of the suggestions to take from predictions, and to make. Stale ones are removed."""
    suggested = select(hints.c.item_id, hints.c.key).where(hints.c.task == task)
    waiting = _waiting(task, items.c.id)
    with run.store.read() as db:
        stored = {row.item_id: row.key for row in db.execute(suggested)}
        query = select_predicted(task, items.c.id, predictions.c.model)
        predicted = _keys(db, task, query, source, wrong) if wanted else {}
        unpredicted = waiting.where(
            items.c.id.not_in(query.with_only_columns(items.c.id).correlate(None))
        )
        has_one = items.c.id.in_(suggested.with_only_columns(hints.c.item_id))
        keys = _keys(db, task, unpredicted.where(has_one), source, wrong) | predicted
        current = {one for one, key in keys.items() if stored.get(one) == key}
        checks = _keys(db, task, unpredicted.where(is_check(task)), source, wrong)
        covered = current | checks.keys()
        lacking = wanted - len((current | predicted.keys()) - checks.keys())
        others = (
            [one for one in db.scalars(unpredicted) if one not in covered] if lacking > 0 else []
        )
        new: dict[str, str] = {}
        for ids in batched(sample(others, lacking, "hints")):
            new |= _keys(db, task, waiting.where(items.c.id.in_(ids)), source, wrong)
    # A model is not loaded for the checks alone. Without one they get only their passages.
    due = {one: key for one, key in checks.items() if one not in current}
    if new or current - predicted.keys() - checks.keys():
        new |= due
    elif predicted:
        predicted |= due
    for batch in batched(stored.keys() - current):
        with run.store.write() as db:
            db.execute(delete(hints).where(hints.c.task == task, hints.c.item_id.in_(batch)))
    return {one: key for one, key in predicted.items() if one not in current}, new
