"""The work that is left, including what will reach a queue later."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import Connection, func, select

from annotation.audit.report import Audit
from annotation.audit.uncertified.conditions import expected_share_right
from annotation.queues.breakdown import is_held_out, predictions_in
from annotation.queues.definitions import QUEUES
from annotation.queues.tally import Counts
from annotation.team.checks.forecast import Extras, read_extras
from bnqa.records import TRUSTED, WRITTEN
from bnqa.settings import Settings
from bnqa.store.database import get_metadata
from bnqa.store.examples import is_askable, select_items
from bnqa.store.schema.core import gold, items, labels, pages

_LABELLING = "answer", "multi"
_UNLABELLED = "new", "uncertified", "predicted"


class Questions(Struct, kw_only=True):
    """Those of the held-out pages, or of the training pages, that lack a label."""

    unverified: int = 0
    unpredicted: int = 0  # verified, or certified
    uncertified: int = 0  # they have a predicted answer, which nobody has judged
    left_over: int = 0  # they need a person, whatever a model may predict later
    second_opinions: int = 0  # called for already


class Backlog(Struct, kw_only=True):
    queues: dict[str, int]
    audits: Sequence[Audit] = ()
    held_out: Questions
    train: Questions
    labelled: int = 0  # unverified questions that have a label or a pseudo-label
    multi: int = 0  # first labels
    multi_second_opinions: int = 0
    double_share: float = 0
    extras: dict[str, Extras] = {}  # by queue
    can_predict: bool = False  # a build would predict new questions
    has_predictor: bool = False  # so, or predictions have been imported
    gold_lacking: int = 0  # before the reader can train; 0 if there is a predictor
    coverage: float | None = None  # the share of predictions that audits certify, if known
    share_right: float = 0  # expected of the uncertified answers; 0 if they are not offered


def read_backlog(
    db: Connection, settings: Settings, counts: Counts, audits: Sequence[Audit]
) -> Backlog:
    found, seconds = Counter(counts.breakdown), _second_opinions(db)
    held_out, train = (
        Questions(
            unverified=sum(found[f"verify {side} {stage}"] for stage in _UNLABELLED),
            unpredicted=found[f"answer {side} new"],
            uncertified=found[f"answer {side} uncertified"],
            left_over=found[f"answer {side} predicted"]
            + max(found[f"answer {side} labelled"] - seconds["answer", side], 0),
            second_opinions=seconds["answer", side],
        )
        for side in ("held-out", "train")
    )
    returning = _returning(found, audits, "translation")
    train.unverified += returning
    train.unpredicted += max(found["translation reserved"] - returning, 0)
    train.left_over += _returning(found, audits, "qa")
    multi_seconds = seconds["multi", "held-out"] + seconds["multi", "train"]
    multi = counts.queues["multi"] - multi_seconds + _returning(found, audits, "md-qbsum")
    multi += round(found["multi coming"] * (1 - (_coverage(audits, "md-qbsum") or 0)))
    can_predict = not settings.chat.missing or bool(get_metadata(db, "labeller", {}).get("model"))
    has_predictor = can_predict or bool(predictions_in(counts.breakdown))
    return Backlog(
        queues=counts.queues,
        audits=audits,
        held_out=held_out,
        train=train,
        labelled=found["verify train labelled"] + found["verify held-out labelled"],
        multi=max(multi, 0),
        multi_second_opinions=multi_seconds,
        double_share=settings.annotation.double_share,
        extras={name: read_extras(db, QUEUES[name], settings.annotation) for name in _LABELLING},
        can_predict=can_predict,
        has_predictor=has_predictor,
        gold_lacking=0 if has_predictor else gold_lacking(db, settings),
        coverage=_coverage(audits, "qa"),
        share_right=expected_share_right(db) if train.uncertified else 0,
    )


def _second_opinions(db: Connection) -> Counter[tuple[str, str]]:
    found: Counter[tuple[str, str]] = Counter()
    for name in _LABELLING:
        queue = QUEUES[name]
        query = queue.select(func.count().filter(is_held_out), func.count().filter(~is_held_out))
        found[name, "held-out"], found[name, "train"] = db.execute(
            query.where(queue.seconds())
        ).one()
    return found


def expected_wrong(audit: Audit) -> int:
    """Of the rows that are still to be judged. They will go to people."""
    return round(audit.progress.wanted * (1 - (audit.target or 1)))


def _returning(found: Counter[str], audits: Sequence[Audit], subject: str) -> int:
    """The rows that the audits reserve now, and are expected to leave to people."""
    kept = 0
    for audit in (one for one in audits if one.subject == subject):
        progress = audit.progress
        judged = progress.verdicts - progress.planted if progress.wanted else progress.audited
        kept += max(progress.expected - judged - progress.done_otherwise - expected_wrong(audit), 0)
    reserved = found[f"{subject} reserved"]
    return min(max(reserved + found[f"{subject} certified"] - kept, 0), reserved)


def _coverage(audits: Sequence[Audit], subject: str) -> float | None:
    """The best predictor's."""
    by_predictor = defaultdict(list)
    for audit in audits:
        if audit.subject == subject and (audit.progress.verdicts or audit.target is None):
            by_predictor[audit.predictor].append(audit)
    shares = (
        sum(one.progress.expected for one in own) / sum(one.size for one in own)
        for own in by_predictor.values()
    )
    return max(shares, default=None)


def gold_lacking(db: Connection, settings: Settings) -> int:
    label = settings.label
    is_own = items.c.origin.in_([label.source, WRITTEN])
    is_used = is_own & labels.c.made_by.in_(TRUSTED)
    query = select_items("single", items.c.id).where(
        gold.c.state == "settled",
        pages.c.split == "train",
        is_askable,
        items.c.question_source != "generated",
        is_used if label.imports == "ignore" else is_used | ~is_own,
    )
    enough = query.order_by(None).limit(label.min_gold).subquery()
    return label.min_gold - db.execute(select(func.count()).select_from(enough)).scalar_one()
