"""Format 2."""

import json
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

from bnqa.passwords import hide_passwords, hide_passwords_in

revision = "2"
down_revision = "1"

NAME = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    _add_exact_retractions()
    _add_imports()
    _add_journal()
    _remove_calibration_split()
    _add_lease_state()
    _add_checks()
    _add_browsing()
    _index_work_by_person()
    _add_chat()
    _add_audits()
    _add_retracting_people()
    _add_article_leases()
    _convert_audits()
    _convert_audit_leases()
    _convert_predictions()
    _remove_passwords()


def _add_exact_retractions() -> None:
    for table in ("wordings", "labels"):
        op.add_column(table, sa.Column("retracts", NAME))


def _add_imports() -> None:
    op.create_table(
        "imports",
        sa.Column("key", NAME, nullable=False),
        sa.Column("import_id", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("folder", sa.Text()),
        sa.Column("fingerprint", NAME),
        sa.Column("author", NAME),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("made_by", NAME, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_imports")),
    )


def _add_chat() -> None:
    def required(*names: str, type_: sa.String = NAME) -> list[sa.Column[str]]:
        return [sa.Column(name, type_, nullable=False) for name in names]

    op.create_table(
        "chat_replies",
        *required("key", "model", "job", "item_id"),
        *required("reply", type_=sa.Text()),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_chat_replies")),
    )
    op.create_index(
        op.f("ix_chat_replies_model_job_item_id"), "chat_replies", ["model", "job", "item_id"]
    )
    op.create_table(
        "chat_prompts",
        *required("key", "job", "model"),
        *required("prompt", type_=sa.Text()),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_chat_prompts")),
    )
    op.create_table(
        "chat_failures",
        *required("item_id", "task", "key", "document_id", "reason"),
        *required("question", "document_ids", type_=sa.Text()),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_chat_failures_item_id")),
        sa.PrimaryKeyConstraint("item_id", "task", name=op.f("pk_chat_failures")),
    )


def _add_journal() -> None:
    op.create_table(
        "journal",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("write", NAME, nullable=False),
        sa.Column("changes", sa.Text()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_journal")),
    )
    op.create_index(op.f("ix_journal_write"), "journal", ["write"])


def _remove_calibration_split() -> None:
    """Its rows were always released within train. The other splits keep their 10% each."""
    op.execute("UPDATE pages SET split = 'train' WHERE split = 'calibration'")
    notes = sa.table("notes", sa.column("name"), sa.column("value"))
    shares = '{"validation":0.1,"test":0.1}'
    op.execute(notes.insert().values(name="split shares", value=shares))


def _add_lease_state() -> None:
    op.add_column("leases", sa.Column("tab", NAME))
    op.add_column("leases", sa.Column("seen", sa.Text()))
    op.add_column("leases", sa.Column("action_keys", sa.Text()))


def _add_checks() -> None:
    def create(name: str, *own: sa.Column[Any]) -> None:
        op.create_table(
            name,
            sa.Column("id", sa.Integer(), nullable=False),
            *(sa.Column(one, NAME, nullable=False) for one in ("key", "item_id", "task", "author")),
            *(sa.Column(one, sa.Text(), nullable=False) for one in ("question", "document_ids")),
            sa.Column("label", sa.Text()),
            sa.Column("created_at", sa.Double(), nullable=False),
            *own,
            sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f(f"fk_{name}_item_id")),
            sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
            sa.UniqueConstraint("key", name=op.f(f"uq_{name}_key")),
        )

    create("checks", sa.Column("note", sa.Text(), nullable=False))
    create(
        "check_answers",
        sa.Column("kind", NAME),
        sa.Column("made_by", NAME, nullable=False),
        sa.Column("adjudicates", sa.Boolean(), nullable=False),
        sa.Column("suggestion_shown", sa.Boolean(), nullable=False),
        sa.Column("seconds", sa.Double()),
        sa.Column("retracts", NAME),
    )
    op.create_index("ix_checks_item_id_task", "checks", ["item_id", "task"])
    op.create_index("ix_check_answers_author_item_id", "check_answers", ["author", "item_id"])
    op.add_column("leases", sa.Column("purpose", NAME))
    op.add_column("leases", sa.Column("slot", sa.Integer()))
    only = sa.text("purpose IS NOT NULL")
    op.create_index(
        "ix_leases_checks", "leases", ["author"], sqlite_where=only, postgresql_where=only
    )


def _add_browsing() -> None:
    def required(*names: str) -> list[sa.Column[str]]:
        return [sa.Column(name, NAME, nullable=False) for name in names]

    op.create_table(
        "send_backs",
        sa.Column("id", sa.Integer(), nullable=False),
        *required("key", "item_id", "queue", "recipient", "author"),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("retracts", NAME),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_send_backs_item_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_send_backs")),
        sa.UniqueConstraint("key", name=op.f("uq_send_backs_key")),
    )
    for column in ("item_id", "recipient"):
        op.create_index(f"ix_send_backs_{column}", "send_backs", [column])
    op.create_table(
        "views",
        *required("item_id", "author"),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_views_item_id")),
        sa.PrimaryKeyConstraint("item_id", "author", name=op.f("pk_views")),
    )


def _index_work_by_person() -> None:
    op.create_index("ix_labels_author_created_at", "labels", ["author", "created_at"])
    op.drop_index("ix_leases_author_queue_state", "leases")
    columns = ["author", "queue", "state", "finished_at", "seconds"]
    op.create_index("ix_leases_" + "_".join(columns), "leases", columns)


def _add_audits() -> None:
    op.create_table(
        "audit_batches",
        sa.Column("id", NAME, nullable=False),
        sa.Column("task", NAME, nullable=False),
        sa.Column("subject", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("predictor", NAME, nullable=False),
        sa.Column("model", NAME, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("ranked", sa.Boolean(), nullable=False),
        sa.Column("target", sa.Double()),
        sa.Column("risk", sa.Double(), nullable=False),
        sa.Column("budget", sa.Double(), nullable=False),
        sa.Column("seed", NAME, nullable=False),
        sa.Column("inputs", NAME, nullable=False),
        sa.Column("max_rows", sa.Integer(), nullable=False),
        sa.Column("progress", sa.Text()),
        sa.Column("applied", NAME),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_batches")),
    )
    op.create_table(
        "audit_rows",
        sa.Column("batch_id", NAME, nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("role", NAME, nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("subject", NAME, nullable=False),
        sa.Column("state", NAME),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("document_id", NAME, nullable=False),
        sa.Column("document_ids", sa.Text(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("round", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["audit_batches.id"], name=op.f("fk_audit_rows_batch_id")
        ),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_audit_rows_item_id")),
        sa.PrimaryKeyConstraint("batch_id", "rank", name=op.f("pk_audit_rows")),
    )
    op.create_index(
        op.f("ix_audit_rows_item_id_subject_state"), "audit_rows", ["item_id", "subject", "state"]
    )
    op.create_index(op.f("ix_audit_rows_key"), "audit_rows", ["key"])
    op.create_table(
        "audit_cards",
        sa.Column("id", NAME, nullable=False),
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("task", NAME, nullable=False),
        sa.Column("predictor", NAME, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("document_ids", sa.Text(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("planted", sa.Boolean(), nullable=False),
        sa.Column("uncertified", sa.Boolean(), nullable=False),
        sa.Column("parts", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer()),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_audit_cards_item_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_cards")),
    )
    op.create_index(op.f("ix_audit_cards_item_id"), "audit_cards", ["item_id"])
    op.create_index(op.f("ix_audit_cards_position"), "audit_cards", ["position"])
    op.create_table(
        "audit_verdicts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("card_id", NAME, nullable=False),
        sa.Column("marks", sa.Text()),
        sa.Column("made_by", NAME, nullable=False),
        sa.Column("author", NAME, nullable=False),
        sa.Column("retracts", NAME),
        sa.Column("seconds", sa.Double()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["card_id"], ["audit_cards.id"], name=op.f("fk_audit_verdicts_card_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_verdicts")),
        sa.UniqueConstraint("key", name=op.f("uq_audit_verdicts_key")),
    )
    op.create_index(op.f("ix_audit_verdicts_author"), "audit_verdicts", ["author"])
    op.create_index(op.f("ix_audit_verdicts_card_id"), "audit_verdicts", ["card_id"])


def _add_retracting_people() -> None:
    op.add_column("ratings", sa.Column("retracts", NAME))
    op.create_index("ix_wordings_author_created_at", "wordings", ["author", "created_at"])
    only = sa.text("retracts IS NOT NULL")
    for table in ("wordings", "labels", "audit_verdicts", "ratings"):
        name, columns = f"ix_{table}_retracts_key", ["retracts", "key"]
        op.create_index(name, table, columns, sqlite_where=only, postgresql_where=only)


def _add_article_leases() -> None:
    op.create_table(
        "article_leases",
        sa.Column("id", NAME, nullable=False),
        sa.Column("document_id", NAME, nullable=False),
        sa.Column("author", NAME, nullable=False),
        sa.Column("tab", NAME),
        sa.Column("state", NAME, nullable=False),
        sa.Column("taken_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("item_id", NAME),
        sa.Column("action_keys", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_article_leases_document_id")
        ),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_article_leases_item_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_article_leases")),
    )
    op.create_index(op.f("ix_article_leases_state_author"), "article_leases", ["state", "author"])


def _insert(table: str, rows: list[dict[str, Any]]) -> None:
    op.bulk_insert(sa.Table(table, sa.MetaData(), autoload_with=op.get_bind()), rows)


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _convert_audits() -> None:
    """Each audit of format 1 becomes a verdict in no batch. Its auditor's label exists already."""
    query = "SELECT audits.*, question FROM audits JOIN items ON items.id = audits.item_id"
    cards, verdicts = [], []
    for row in op.get_bind().exec_driver_sql(query).all():
        key = f"format-1:{row.item_id}:{row.dataset}"
        cards.append(
            {"id": key, "item_id": row.item_id, "predictor": "reader", "planted": False}
            | {"task": "multi" if row.dataset == "md-qbsum" else "single", "label": row.label}
            | {"question": row.question or "", "document_ids": "[]", "uncertified": False}
            | {"parts": _compact({row.dataset: key})}
        )
        verdicts.append(
            {"key": key, "card_id": key, "author": row.author, "made_by": "human", "created_at": 0}
            | {"marks": _compact({row.dataset: bool(row.correct)})}
        )
    _insert("audit_cards", cards)
    _insert("audit_verdicts", verdicts)
    op.drop_table("audits")


def _convert_audit_leases() -> None:
    """An audit of format 1 was a label, and one that is still unsent is saved as such."""
    for old, new in (("audit", "answer"), ("audit-multi", "multi")):
        state = "CASE state WHEN 'done' THEN 'done' ELSE 'lapsed' END"
        op.execute(f"UPDATE leases SET queue = '{new}', state = {state} WHERE queue = '{old}'")
    op.drop_column("leases", "audited")
    op.add_column("leases", sa.Column("card_id", NAME))


def _convert_predictions() -> None:
    """An answer and its summary become one row. What was accepted now awaits an audit."""
    old = op.get_bind().exec_driver_sql("SELECT * FROM predictions ORDER BY item_id, dataset").all()
    op.drop_table("predictions")
    op.create_table(
        "predictions",
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("task", NAME, nullable=False),
        sa.Column("predictor", NAME, nullable=False),
        sa.Column("model", NAME, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("document_id", NAME, nullable=False),
        sa.Column("document_ids", sa.Text(), nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("summary_confidence", sa.Double(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_predictions_item_id")),
        sa.PrimaryKeyConstraint("item_id", "task", "predictor", name=op.f("pk_predictions")),
    )
    op.create_index(
        op.f("ix_predictions_task_predictor_model"), "predictions", ["task", "predictor", "model"]
    )
    same = ("item_id", "model", "question", "document_id", "document_ids", "confidence", "round")
    rows = []
    for (_, is_multi), group in groupby(old, lambda row: (row.item_id, row.dataset == "md-qbsum")):
        parts = list(group)
        label = json.loads(parts[0].label)
        if label["kind"] != "none" and (summary := json.loads(parts[-1].label).get("summary")):
            label["summary"] = summary
        rows.append(
            {name: getattr(parts[0], name) for name in same}
            | {"task": "multi" if is_multi else "single", "predictor": "reader"}
            | {"kind": label["kind"], "label": _compact(label)}
            | {"summary_confidence": parts[-1].confidence}
        )
    _insert("predictions", rows)


def _remove_passwords() -> None:
    """Format 1 kept each shard's whole address. Of two that become one, the further read stays."""
    db = op.get_bind()
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("PRAGMA secure_delete = ON")  # or the file would keep the old bytes
    shards = db.exec_driver_sql("SELECT * FROM shards ORDER BY complete, records").all()
    hidden = [row._asdict() | {"source": hide_passwords(row.source)} for row in shards]
    op.execute("DELETE FROM shards")
    _insert("shards", list({(row["source"], row["stamp"]): row for row in hidden}.values()))
    notes = sa.table("notes", sa.column("name"), sa.column("value"))
    named = notes.c.name.in_(["nq sources", "backed-up settings"])
    for name, value in db.execute(notes.select().where(named)).all():
        value = _compact(hide_passwords_in(json.loads(value)))
        op.execute(notes.update().where(notes.c.name == name).values(value=value))
