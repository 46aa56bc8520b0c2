"""The checks, and the items that could become checks, as an admin is shown them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Row, exists, func, select

from annotation.people import names_of
from annotation.queues.documents import texts_of
from annotation.queues.messages import LabelText
from annotation.team.checks.answers import judged_answers, quoted
from annotation.team.checks.marks import has_same_label, is_marked, select_markable
from bnqa.records import TRUSTED, Task
from bnqa.store.history import oldest_first
from bnqa.store.schema.checks import checks
from bnqa.store.schema.core import documents, gold, labels

PAGE_SIZE = 20
_SEARCHED = 2_000  # the newest settled items, from which the proposals come


class Entry(Struct, kw_only=True):
    item: str
    task: Task
    title: str
    question: str
    label: LabelText
    seen: str | None = None  # the key of the settled label, if the item can be marked
    author: str | None = None  # who made that label
    basis: str | None = None  # ruling, agreed or single
    state: str = "unmarked"  # or in_use; changed if it has another label; unsettled if none
    note: str = ""
    right: int = 0
    answers: int = 0


class Listing(Struct):
    total: int
    entries: list[Entry]  # one page of them


_other = labels.alias()
_is_doubled = exists().where(
    _other.c.item_id == labels.c.item_id,
    _other.c.task == labels.c.task,
    _other.c.author != labels.c.author,
    _other.c.made_by.in_(TRUSTED),
    _other.c.kind == labels.c.kind,
    _other.c.question == labels.c.question,
)
_SETTLED = select_markable(labels, _is_doubled.label("is_doubled"))
_MARKED = select(checks, has_same_label.label("is_in_use")).where(is_marked)


class _Describer:
    def __init__(self, db: Connection) -> None:
        self._db, self._texts, self._names = db, texts_of(db), names_of(db)

    def entry(self, settled: Row[Any] | None, check: Row[Any] | None) -> Entry:
        """It shows the settled label, which is what marking it would approve."""
        row = settled or check
        assert row is not None
        title = select(documents.c.title).where(documents.c.id == row.document_ids[0])
        entry = Entry(
            item=row.item_id,
            task=row.task,
            title=self._db.execute(title).scalar_one(),
            question=row.question,
            label=quoted(row.label, [self._texts(one) for one in row.document_ids]),
        )
        if settled:
            entry.seen, entry.author = settled.key, self._names.get(settled.author, settled.author)
            doubled = "agreed" if settled.is_doubled else "single"
            entry.basis = "ruling" if settled.adjudicates else doubled
        if check:
            entry.state = "in_use" if check.is_in_use else "changed" if settled else "unsettled"
            entry.note = check.note
        return entry

    def marked(self, rows: Sequence[Row[Any]]) -> list[Entry]:
        ids = [row.item_id for row in rows]
        found = self._db.execute(_SETTLED.where(gold.c.item_id.in_(ids)))
        settled = {(row.item_id, row.task): row for row in found}
        answers = judged_answers(self._db, self._texts, checks.c.item_id.in_(ids))
        counts = Counter((one.item_id, one.task, one.is_right) for one in answers)
        entries = [self.entry(settled.get((row.item_id, row.task)), row) for row in rows]
        for one in entries:
            one.right = counts[one.item, one.task, True]
            one.answers = one.right + counts[one.item, one.task, False]
        return entries


def describe(db: Connection, item_id: str, task: Task) -> Entry | None:
    """None if the item is no check and cannot be one."""
    if marked := db.execute(
        _MARKED.where(checks.c.item_id == item_id, checks.c.task == task)
    ).all():
        return _Describer(db).marked(marked)[0]
    settled = db.execute(_SETTLED.where(gold.c.item_id == item_id, gold.c.task == task)).first()
    return _Describer(db).entry(settled, None) if settled else None


def list_checks(db: Connection, page: int) -> Listing:
    """Those that need an admin first, and then the newest."""
    newest = (column.desc() for column in oldest_first(checks))
    query = _MARKED.order_by("is_in_use", *newest).offset(page * PAGE_SIZE).limit(PAGE_SIZE)
    total = db.execute(select(func.count()).select_from(checks).where(is_marked)).scalar_one()
    return Listing(total, _Describer(db).marked(db.execute(query).all()))


def propose_checks(db: Connection, page: int) -> Listing:
    """Labels that two people agreed on first, then rulings. An answer comes before "none"."""
    is_check = exists().where(
        checks.c.item_id == labels.c.item_id, checks.c.task == labels.c.task, is_marked
    )
    newest = select(labels.c.id).where(labels.c.made_by.in_(TRUSTED)).order_by(labels.c.id.desc())
    recent = labels.c.id.in_(newest.limit(_SEARCHED).correlate(None))
    is_own = (gold.c.item_id == labels.c.item_id) & (gold.c.task == labels.c.task)
    rows = db.execute(_SETTLED.where(recent, is_own, ~is_check)).all()
    best = sorted(rows, key=_preference)[page * PAGE_SIZE :][:PAGE_SIZE]
    describer = _Describer(db)
    return Listing(len(rows), [describer.entry(row, None) for row in best])


def _preference(row: Row[Any]) -> tuple[bool, bool, bool, int]:
    """An item that needed a ruling may be too hard to be fair, and careless work gives "none"."""
    is_vetted = row.is_doubled or row.adjudicates
    return not is_vetted, not (row.label.answers or row.label.summary), row.adjudicates, -row.id
