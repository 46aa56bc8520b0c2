"""What each queue holds, as conditions on the store.

Nothing is ever enqueued, so a change by a build, an import or a restore takes effect at once.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Exists,
    FromClause,
    Select,
    Table,
    and_,
    bindparam,
    exists,
    func,
    or_,
    select,
)

from annotation.audit.parts import QUEUE_OF, UNCERTIFIED
from annotation.audit.uncertified import conditions as uncertified
from bnqa.records import TRUSTED, Task
from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.examples import has_labels, is_accepted, is_askable, is_audited_as, is_verified
from bnqa.store.retractions.conditions import RETRACTING, SENT_BACK, is_standing
from bnqa.store.schema.app import leases, people, ratings, second_opinions
from bnqa.store.schema.audit import audit_cards, audit_verdicts, is_sample_waiting
from bnqa.store.schema.browse import views
from bnqa.store.schema.core import (
    document_sets,
    gold,
    hints,
    items,
    labels,
    pages,
    wordings,
)
from bnqa.store.written import written_by

Condition = ColumnElement[bool]
Kind = Literal["verify", "label", "review", "audit", "rate"]

AUTHOR = bindparam("me", type_=leases.c.author.type)
NOW = bindparam("now", type_=Double)

# Any number of people may hold a check, and it takes no work out of a queue.
_is_work = leases.c.purpose.is_(None)
_is_live = and_(leases.c.state == "held", leases.c.expires_at > NOW, _is_work)


def _has(table: Table, *conditions: Condition) -> Exists:
    return exists().where(table.c.item_id == items.c.id, *conditions).correlate(items)


def _among(table: Table, *conditions: Condition) -> Condition:
    """As `_has`, where the rows are so few that a search should start from them."""
    return items.c.id.in_(select(table.c.item_id).where(*conditions).correlate(None))


_is_viewed = _has(views, views.c.author == AUTHOR)
# A card without a verdict counts as wrong, so it must be left to somebody.
_has_other_auditor = exists().where(
    people.c.token_hash.is_not(None),
    ~_has(views, views.c.author == people.c.author).correlate(people),
)


def work_table(kind: Kind) -> Table:
    return {"verify": wordings, "audit": audit_verdicts, "rate": ratings}.get(kind, labels)


def _was_retracted(kind: Kind) -> Condition:
    """A lease's work was retracted or sent back, so its author may do the item again."""
    table = work_table(kind)
    on = "card_id" if kind == "audit" else "item_id"
    same = table.c[on] == leases.c[on], table.c.created_at > leases.c.finished_at
    is_own = or_(*(table.c.key.startswith(by + leases.c.author) for by in (RETRACTING, SENT_BACK)))
    return exists().where(*same, is_own).correlate(leases)


@dataclass(frozen=True, eq=False)
class Queue:
    name: str
    kind: Kind
    task: Task
    open: Condition  # the item needs somebody's work
    done: Condition | None = None  # given for the queues that are served an article at a time
    question: ColumnElement[Any] = field(default=items.c.question)

    def select(self, *columns: Any) -> Select[*tuple[Any, ...]]:
        source: FromClause = items
        if self.task == "multi":
            source = items.join(document_sets, document_sets.c.item_id == items.c.id)
        return select(*columns).select_from(source)

    @cached_property
    def key(self) -> ColumnElement[str]:
        """Identifies what is leased."""
        return items.c.id

    @cached_property
    def documents(self) -> ColumnElement[Any]:
        return document_sets.c.document_ids if self.task == "multi" else items.c.document_id

    @cached_property
    def priority(self) -> ColumnElement[float]:
        hint = select(hints.c.priority).where(hints.c.item_id == items.c.id).correlate(items)
        return func.coalesce(hint.where(hints.c.task == self.task).scalar_subquery(), -1.0)

    @cached_property
    def held(self) -> Condition:
        """It is leased: on somebody's screen, or prefetched."""
        return self._leased(_is_live)

    @cached_property
    def on_screens(self) -> Condition:
        """As `held`, for a search of the whole store."""
        return _among(leases, leases.c.queue == self.name, _is_live)

    @cached_property
    def held_elsewhere(self) -> Condition:
        """Under a lease that the parameter `leases` does not list."""
        is_other = leases.c.id.not_in(bindparam("leases", expanding=True))
        return self._leased(_is_live, is_other)

    @cached_property
    def unseen(self) -> Condition:
        """The person has not done, skipped or written it. A reworded question is a new one.

        So is a check that has lost its label, or nobody might be left to label it.
        A blind item or an audit's card counts as seen if the person has browsed its answers.
        """
        mine = and_(leases.c.author == AUTHOR, leases.c.question == self.question, _is_work)
        may_repeat = _was_retracted(self.kind)
        if self.kind == "label":  # not blind, if its page was held out after they saw a suggestion
            may_repeat &= leases.c.suggestion.is_(None) | _is_training.correlate(items)
        is_done = (leases.c.state == "done") & ~may_repeat
        is_new = ~self._leased(mine, is_done | (leases.c.state == "skipped")) & ~written_by(AUTHOR)
        if self.kind == "audit":
            return is_new & ~(_is_viewed & _has_other_auditor)
        if self.kind != "label":
            return is_new
        is_blind = ~_is_training.correlate(items) | has_labels(self.task)
        return is_new & ~(_is_viewed & is_blind)

    @cached_property
    def free(self) -> Condition:
        return and_(self.unseen, ~self.held)

    @cached_property
    def wanted(self) -> Condition:
        """It is open, or needs a second opinion."""
        if self.kind != "label":
            return self.open
        return self.open | (
            is_accepted & _has(second_opinions, second_opinions.c.task == self.task)
        )

    def seconds(self, *conditions: Condition) -> Condition:
        return is_accepted & _among(
            second_opinions, second_opinions.c.task == self.task, *conditions
        )

    def _leased(self, *conditions: Condition) -> Condition:
        return _has(leases, leases.c.queue == self.name, *conditions)


class AuditQueue(Queue):
    """It serves the cards that were drawn. One item may have several, each leased separately."""

    def select(self, *columns: Any) -> Select[*tuple[Any, ...]]:
        return select(*columns).select_from(audit_cards.join(items))

    @cached_property
    def key(self) -> ColumnElement[str]:
        return audit_cards.c.id

    @cached_property
    def documents(self) -> ColumnElement[Any]:
        return audit_cards.c.document_ids

    @cached_property
    def on_screens(self) -> Condition:
        return self.held

    def _leased(self, *conditions: Condition) -> Condition:
        own = leases.c.queue == self.name, leases.c.card_id == audit_cards.c.id
        return _has(leases, *own, *conditions).correlate(audit_cards)


_from_nq = items.c.origin == "nq"
_generated = items.c.question_source == "generated"
# An imported set that came with its labels is not queued.
_queued = _from_nq | ~has_labels() | _has(leases, _is_work)


def _settled(task: Task, *conditions: Condition) -> Condition:
    settled = exists().where(labels.c.id == gold.c.label_id, *conditions).correlate(gold, items)
    return _has(gold, gold.c.task == task, settled)


def _labelling(name: str, task: Task, *conditions: Condition) -> Queue:
    # A model's label on an NQ question still needs a person's label.
    by_model = exists().where(labels.c.id == gold.c.label_id, labels.c.made_by.not_in(TRUSTED))
    # Nor does one made with a suggestion, on a page that has been held out since.
    is_held_out = exists().where(pages.c.id == items.c.page_id, pages.c.split != "train")
    suggested = exists().where(
        labels.c.id == gold.c.label_id, labels.c.suggestion_shown, is_held_out.correlate(items)
    )
    stands = ~(_from_nq & by_model.correlate(gold)) & ~suggested.correlate(gold, items)
    labelled = _has(gold, gold.c.task == task, gold.c.state != "stale", stands)
    in_audit = is_audited_as("md-qbsum" if task == "multi" else "qa", "certified", "reserved")
    is_open = and_(is_accepted, ~labelled, ~in_audit, *conditions)
    return Queue(name, "label", task, is_open, and_(labelled, _queued, ~_generated))


def _review(name: str, task: Task) -> Queue:
    undecided = (gold.c.state == "disputed") | (gold.c.state == "unsure")
    return Queue(name, "review", task, is_askable & _among(gold, gold.c.task == task, undecided))


_is_training = exists().where(pages.c.id == items.c.page_id, pages.c.split == "train")
may_be_audited = items.c.rejected.is_(None) & _is_training.correlate(items)


def _audit(name: str, task: str, is_waiting: Condition = is_sample_waiting) -> Queue:
    is_open = and_(is_waiting, audit_cards.c.task == task, may_be_audited)
    shown: Task = "multi" if task == "multi" else "single"
    return AuditQueue(name, "audit", shown, is_open, question=audit_cards.c.question)


_unusable = _settled("single", (labels.c.kind == "bad_question") | (labels.c.kind == "wrong_page"))
_sampled = is_audited_as("translation", "certified", "reserved")
_rated = _has(ratings, is_standing(ratings))
# Ratings judge the generator, so they take its own wording, even of a question since rejected.
_first_wording = select(wordings.c.text).where(wordings.c.item_id == items.c.id).correlate(items)

QUEUES = {
    queue.name: queue
    for queue in (
        Queue(
            "verify",
            "verify",
            "single",
            and_(is_askable, items.c.verified_by.is_(None), _queued | _generated, ~_sampled),
            and_(is_verified, _queued, ~_generated),
        ),
        _labelling("answer", "single"),
        _labelling("multi", "multi", document_sets.c.size > 1, ~_generated, _queued, ~_unusable),
        *(_audit(name, task) for task, name in QUEUE_OF.items()),
        _audit(UNCERTIFIED, "single", uncertified.is_waiting),
        _review("review", "single"),
        _review("review-multi", "multi"),
        Queue(
            "rate",
            "rate",
            "single",
            and_(_generated, items.c.document_id.is_not(None), _has(wordings), ~_rated),
            question=_first_wording.order_by(wordings.c.id).limit(1).scalar_subquery(),
        ),
    )
}


def sample_left(db: Connection, queue: Queue, settings: AnnotationSettings) -> int | None:
    """How many more items a queue that takes a random sample wants. None for the others."""
    if queue.kind == "rate":
        rated = select(func.count(ratings.c.item_id.distinct())).where(is_standing(ratings))
        return max(settings.rating_size - db.execute(rated).scalar_one(), 0)
    return None
