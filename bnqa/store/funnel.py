"""Where every NQ question is. At each stage, entered = passed + dropped + waiting."""

from collections import Counter
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, and_, case, exists, func, select

from bnqa.store.examples import is_pseudo_label
from bnqa.store.nq_tables import shards, translations
from bnqa.store.tables import gold, items, labels, predictions
from bnqa.store.wiki_tables import links


class Stage(Struct):
    name: str
    unit: str
    entered: int
    passed: int
    waiting: int
    dropped: dict[str, int]


STAGES = ("link", "fetch and clean", "translate", "verify", "label")
_UNUSABLE = {"wrong_page": "wrong page", "bad_question": "bad question"}


def funnel(db: Connection) -> list[Stage]:
    """The stages in order. The last passes questions with a label or a pseudo-label."""
    stops: dict[str, Counter[str | None]] = {name: Counter() for name in STAGES}
    questions = 0
    for row in db.execute(_FATES):
        questions += row.questions
        if stop := _stop(row):
            stops[stop[0]][stop[1]] += row.questions
    sums = select(*(func.coalesce(func.sum(column), 0) for column in shards.c["records", "broken"]))
    records, broken = db.execute(sums).one()
    records = max(records, questions + broken)  # a restored store has questions but no shards
    lost = {"broken record": broken, "repeated id": records - broken - questions}
    stages = [Stage("scan", "records", records, questions, 0, dict(+Counter(lost)))]
    for name, stopped in stops.items():
        entered = stages[-1].passed
        dropped = {reason: count for reason, count in stopped.items() if reason is not None}
        passed = entered - stopped.total()
        stages.append(
            Stage(name, "questions", entered, passed, stopped[None], dict(sorted(dropped.items())))
        )
    return stages


def _stop(row: Any) -> tuple[str, str | None] | None:
    """The stage at which a question stopped, with the reason if it was dropped there."""
    if not row.has_article:
        if row.is_linked:
            return "fetch and clean", row.dropped
        return "link", row.link_reason
    if not row.has_question:
        return "translate", "not in Bangla script" if row.is_held_back else None
    if row.rejected:
        return "verify", "translation rejected"
    if not row.is_verified:
        return "verify", None
    if row.kind in _UNUSABLE:
        return "label", _UNUSABLE[row.kind]
    return None if row.kind or row.is_pseudo else ("label", None)


_HAS_ARTICLE = and_(items.c.document_id.is_not(None), items.c.dropped.is_(None))
_IS_HELD_BACK = exists().where(
    translations.c.question_en == items.c.question_en, translations.c.held_back
)
_IS_PSEUDO = exists().where(is_pseudo_label, predictions.c.dataset != "md-qbsum").correlate(items)
_EACH = (
    select(
        _HAS_ARTICLE.label("has_article"),
        links.c.bn_title.is_not(None).label("is_linked"),
        links.c.reason.label("link_reason"),
        items.c.dropped,
        items.c.question.is_not(None).label("has_question"),
        case((_HAS_ARTICLE & items.c.question.is_(None), _IS_HELD_BACK)).label("is_held_back"),
        items.c.rejected.is_not(None).label("rejected"),
        items.c.verified_by.is_not(None).label("is_verified"),
        labels.c.kind,
        case((items.c.verified_by.is_not(None), _IS_PSEUDO)).label("is_pseudo"),
    )
    .select_from(items)
    .outerjoin(links, links.c.en_title == items.c.en_title)
    .outerjoin(gold, and_(gold.c.item_id == items.c.id, gold.c.task == "single"))
    .outerjoin(labels, labels.c.id == gold.c.label_id)
    .where(items.c.origin == "nq")
    .subquery()
)
_FATES = select(_EACH, func.count().label("questions")).group_by(*_EACH.c)
