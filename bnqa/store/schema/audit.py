"""Audits: frozen batches of predictions, the cards drawn from them, and people's verdicts."""

from typing import Literal

from msgspec import Struct
from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from bnqa.records import Dataset, Label
from bnqa.store.schema.columns import Json, Name, metadata, retractions_index
from bnqa.store.schema.core import Names

# What a verdict is about: a row of a dataset, or the translation of a question.
Subject = Dataset | Literal["translation"]


class Progress(Struct, frozen=True, kw_only=True):
    """What a batch's verdicts show. A threshold is a number of its most confident rows."""

    certified: int = 0  # the loosest threshold that has passed
    threshold: float | None = None  # the confidence of the last of those rows
    audited: int = 0  # of those rows
    right: int = 0  # the audited rows that are neither right nor wrong were withdrawn unseen
    wrong: int = 0
    verdicts: int = 0  # on its sample, planted rows included
    planted: int = 0
    missed: int = 0
    reach: int = 0  # the loosest threshold that may still pass; 0 once the audit has ended
    expected: int = 0  # the threshold that it is expected to end at
    done_otherwise: int = 0  # of the rows that this adds: judged or labelled outside the sample
    wanted: int = 0  # the further verdicts that this is expected to take


# One predictor's predictions of one kind.
audit_batches = Table(
    "audit_batches",
    metadata,
    Column("id", Name, primary_key=True),
    Column("task", Name, nullable=False),  # single, multi or translation
    Column("subject", Name, nullable=False),
    Column("kind", Name, nullable=False),  # span, none or yes_no for qa; otherwise the subject
    Column("predictor", Name, nullable=False),
    Column("model", Name, nullable=False),
    Column("size", Integer, nullable=False),
    Column("ranked", Boolean, nullable=False),  # false if all have the same confidence
    Column("target", Double),  # null if the settings accept the rows without a test
    Column("risk", Double, nullable=False),  # the chance of a false certificate
    Column("budget", Double, nullable=False),  # the total risk that was allowed at the time
    Column("seed", Name, nullable=False),  # shared by the batches that were frozen together
    Column("inputs", Name, nullable=False),  # the key of the predictions and settings at the time
    Column("max_rows", Integer, nullable=False),  # later batches have taken rows beyond these
    Column("progress", Json(Progress)),  # null while its rows are being written or deleted
    Column("applied", Name),  # the key of the progress that its rows' states follow
    Column("created_at", Double, nullable=False),
)

audit_rows = Table(
    "audit_rows",
    metadata,
    Column("batch_id", ForeignKey("audit_batches.id"), primary_key=True),
    Column("rank", Integer, primary_key=True),  # 0 is the most confident
    Column("place", Integer, nullable=False),  # in the order of drawing
    Column("role", Name, nullable=False),  # real, planted, or unused if nothing could be planted
    Column("key", Name, nullable=False, index=True),  # of what a verdict on it is about
    Column("item_id", ForeignKey("items.id"), nullable=False),
    Column("subject", Name, nullable=False),
    Column("state", Name),  # certified; reserved for the audit; or null
    Column("question", Text, nullable=False),
    Column("document_id", Name, nullable=False),
    Column("document_ids", Names, nullable=False),
    Column("label", Json(Label)),  # the answer with its summary; null for a translation
    Column("confidence", Double, nullable=False),
    Column("round", Integer),
    Index(None, "item_id", "subject", "state"),
)

# Exactly what an auditor is shown. Its id does not tell whether it is planted.
audit_cards = Table(
    "audit_cards",
    metadata,
    Column("id", Name, primary_key=True),
    Column("item_id", ForeignKey("items.id"), nullable=False, index=True),
    Column("task", Name, nullable=False),
    Column("predictor", Name, nullable=False),
    Column("question", Text, nullable=False),
    Column("document_ids", Names, nullable=False),
    Column("label", Json(Label)),
    Column("planted", Boolean, nullable=False),
    Column("uncertified", Boolean, nullable=False, default=False),  # so, drawn for no sample
    Column("parts", Json(dict[str, str]), nullable=False),  # each subject's key in audit_rows
    Column("position", Integer, index=True),  # in the queue; null unless it awaits a verdict
)
is_queued = audit_cards.c.position >= 0  # SQLite would use no index for IS NOT NULL
is_sample_waiting = is_queued & ~audit_cards.c.uncertified

# Append-only. An author's latest verdict on a card counts, and null marks take it back.
audit_verdicts = Table(
    "audit_verdicts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("card_id", ForeignKey("audit_cards.id"), nullable=False, index=True),
    Column("marks", Json(dict[str, bool])),  # whether each of the card's parts is right
    Column("made_by", Name, nullable=False),
    Column("author", Name, nullable=False, index=True),
    Column("retracts", Name),  # the key of a verdict that this takes out of force
    Column("seconds", Double),
    Column("created_at", Double, nullable=False),
    retractions_index(),
)
