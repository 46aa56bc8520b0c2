"""Which items and cards wait for such a verdict, and whether it is still worth its time."""

from sqlalchemy import ColumnElement, Connection, Exists, FromClause, and_, exists, func, select

from bnqa.store.examples import has_labels, is_accepted, is_audited_as, is_current
from bnqa.store.retractions.conditions import is_standing
from bnqa.store.retractions.reader import is_trusted_prediction
from bnqa.store.schema.audit import (
    audit_batches,
    audit_cards,
    audit_rows,
    audit_verdicts,
    is_queued,
)
from bnqa.store.schema.columns import unindexed
from bnqa.store.schema.core import items, pages, predictions

PLANTED_SHARE = 1 / 20
_LEAST_RIGHT = 1 / 8  # below this share, labelling gives more rows an hour
_RECENT_VERDICTS = 100
_PRIOR_VERDICTS = 10  # half of them right


def is_answer(rows: FromClause) -> ColumnElement[bool]:
    """A row of an audit has an answer that its predictor still gives for the item as it is."""
    batches = audit_batches.alias()
    is_predicted = exists().where(
        batches.c.id == unindexed(rows.c.batch_id),
        batches.c.kind.in_(("span", "yes_no")),  # judging "none" takes as long as labelling
        predictions.c.predictor == batches.c.predictor,
        predictions.c.task == "single",
        *(predictions.c[name] == rows.c[name] for name in ("item_id", "label")),
        is_trusted_prediction,
    )
    own = rows.c.item_id == items.c.id, rows.c.subject == "qa", is_current(rows, "qa")
    return and_(*own, is_predicted.correlate(rows))


def _is_judged() -> Exists:
    cards = audit_cards.alias()
    same = cards.c.item_id == items.c.id, cards.c.question == items.c.question
    verdict = exists().where(audit_verdicts.c.card_id == cards.c.id, is_standing(audit_verdicts))
    real = cards.c.task == "single", ~cards.c.planted
    return exists().where(*same, *real, verdict.correlate(cards)).correlate(items)


_rows = audit_rows.alias()
_is_free = ~_is_judged() & ~is_audited_as("sd-qbsum", "reserved")
# Of an item that is open in the answer queue, and has no label.
has_unjudged_answer = exists().where(is_answer(_rows)).correlate(items) & _is_free
wants_verdict = and_(
    ~has_labels("single"),
    ~is_audited_as("qa", "certified", "reserved"),
    _is_free,
    is_accepted,
    exists().where(pages.c.id == items.c.page_id, pages.c.split == "train").correlate(items),
)

_shown = (_rows.c[name] == audit_cards.c[name] for name in ("question", "document_ids", "label"))
_shows_item = exists().where(is_answer(_rows), *_shown)
_is_own = is_queued & audit_cards.c.uncertified
_is_real = ~audit_cards.c.planted & wants_verdict & _shows_item.correlate(items, audit_cards)
_has_real = select(audit_cards.c.id).join(items).where(_is_own, _is_real).correlate(None).exists()
# Of a card. Needs `items` in the query.
is_waiting = _is_own & (_is_real | (audit_cards.c.planted & _has_real))


def expected_share_right(db: Connection) -> float:
    """From the latest verdicts since a batch was frozen. 0 where it is too low to go on."""
    frozen = select(func.max(audit_batches.c.created_at)).where(audit_batches.c.subject == "qa")
    latest = (
        select(audit_verdicts.c.marks)
        .join(audit_cards)
        .where(audit_verdicts.c.created_at > frozen.scalar_subquery(), is_standing(audit_verdicts))
        .where(audit_cards.c.uncertified, ~audit_cards.c.planted)
        .order_by(audit_verdicts.c.id.desc())
    )
    right = [marks["qa"] for marks in db.scalars(latest.limit(_RECENT_VERDICTS))]
    share = (sum(right) + _PRIOR_VERDICTS / 2) / (len(right) + _PRIOR_VERDICTS)
    return share if share >= _LEAST_RIGHT else 0
