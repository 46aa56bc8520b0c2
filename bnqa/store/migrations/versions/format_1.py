"""Format 1: the first schema. Later migrations start from this one, so it never changes."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

NAME = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "links",
        sa.Column("en_title", NAME, nullable=False),
        sa.Column("bn_title", NAME),
        sa.Column("reason", NAME),
        sa.Column("checked_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("en_title", name=op.f("pk_links")),
    )
    op.create_table(
        "lookups",
        sa.Column("title", NAME, nullable=False),
        sa.Column("target", NAME),
        sa.Column("reason", NAME),
        sa.Column("checked_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("title", name=op.f("pk_lookups")),
    )
    op.create_index(op.f("ix_lookups_target"), "lookups", ["target"])
    op.create_table(
        "notes",
        sa.Column("name", NAME, nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_notes")),
    )
    op.create_table(
        "pages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("wiki_id", sa.BigInteger()),
        sa.Column("title", NAME, nullable=False),
        sa.Column("split", NAME, nullable=False),
        sa.Column("document_id", NAME),
        sa.Column("dropped", NAME),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pages")),
        sa.UniqueConstraint("wiki_id", name=op.f("uq_pages_wiki_id")),
    )
    op.create_table(
        "people",
        sa.Column("author", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("role", NAME, nullable=False),
        sa.Column("token_hash", NAME),
        sa.PrimaryKeyConstraint("author", name=op.f("pk_people")),
        sa.UniqueConstraint("name", name=op.f("uq_people_name")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_people_token_hash")),
    )
    op.create_table(
        "related_links",
        sa.Column("key", NAME, nullable=False),
        sa.Column("titles", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_related_links")),
    )
    op.create_table(
        "shards",
        sa.Column("source", NAME, nullable=False),
        sa.Column("stamp", NAME, nullable=False),
        sa.Column("records", sa.Integer(), nullable=False),
        sa.Column("broken", sa.Integer(), nullable=False),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("source", "stamp", name=op.f("pk_shards")),
    )
    op.create_table(
        "snapshots",
        sa.Column("title", NAME, nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("latest", NAME, nullable=False),
        sa.Column("fetched", NAME),
        sa.Column("cleaner", NAME),
        sa.Column("html", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("title", name=op.f("pk_snapshots")),
    )
    op.create_table(
        "translations",
        sa.Column("question_en", NAME, nullable=False),
        sa.Column("engine", NAME, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("held_back", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("question_en", name=op.f("pk_translations")),
    )
    op.create_table(
        "documents",
        sa.Column("id", NAME, nullable=False),
        sa.Column("page_id", sa.Integer()),
        sa.Column("title", NAME, nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("revision_id", sa.BigInteger()),
        sa.Column("license", sa.Text()),
        sa.Column("see_also", sa.Text(), nullable=False),
        sa.Column("blocks", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_documents_page_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_documents")),
    )
    op.create_index(op.f("ix_documents_page_id"), "documents", ["page_id"])
    op.create_table(
        "page_titles",
        sa.Column("title", NAME, nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_page_titles_page_id")),
        sa.PrimaryKeyConstraint("title", name=op.f("pk_page_titles")),
    )
    op.create_index(op.f("ix_page_titles_page_id"), "page_titles", ["page_id"])
    op.create_table(
        "items",
        sa.Column("id", NAME, nullable=False),
        sa.Column("origin", NAME, nullable=False),
        sa.Column("question_source", NAME, nullable=False),
        sa.Column("question_en", sa.Text()),
        sa.Column("en_title", NAME),
        sa.Column("sidebar_title", NAME),
        sa.Column("page_id", sa.Integer()),
        sa.Column("document_id", NAME),
        sa.Column("question", sa.Text()),
        sa.Column("verified_by", NAME),
        sa.Column("rejected", NAME),
        sa.Column("dropped", NAME),
        sa.Column("evidence", sa.Text()),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_items_document_id")
        ),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_items_page_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_items")),
    )
    op.create_index(op.f("ix_items_document_id"), "items", ["document_id"])
    op.create_index(op.f("ix_items_en_title"), "items", ["en_title"])
    op.create_index(op.f("ix_items_page_id"), "items", ["page_id"])
    op.create_table(
        "audits",
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("dataset", NAME, nullable=False),
        sa.Column("model", NAME, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("correct", sa.Boolean(), nullable=False),
        sa.Column("exact", sa.Boolean(), nullable=False),
        sa.Column("author", NAME, nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_audits_item_id")),
        sa.PrimaryKeyConstraint("item_id", "dataset", name=op.f("pk_audits")),
    )
    op.create_table(
        "document_sets",
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("document_ids", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_document_sets_item_id")),
        sa.PrimaryKeyConstraint("item_id", name=op.f("pk_document_sets")),
    )
    op.create_table(
        "flags",
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("flags", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_flags_item_id")),
        sa.PrimaryKeyConstraint("item_id", name=op.f("pk_flags")),
    )
    op.create_table(
        "hints",
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("task", NAME, nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("document_ids", sa.Text(), nullable=False),
        sa.Column("ranking", sa.Text(), nullable=False),
        sa.Column("suggestion", sa.Text()),
        sa.Column("priority", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_hints_item_id")),
        sa.PrimaryKeyConstraint("item_id", "task", name=op.f("pk_hints")),
    )
    op.create_table(
        "labels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("task", NAME, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("document_ids", sa.Text(), nullable=False),
        sa.Column("kind", NAME),
        sa.Column("label", sa.Text()),
        sa.Column("made_by", NAME, nullable=False),
        sa.Column("author", NAME, nullable=False),
        sa.Column("adjudicates", sa.Boolean(), nullable=False),
        sa.Column("suggestion_shown", sa.Boolean(), nullable=False),
        sa.Column("seconds", sa.Double()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_labels_item_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_labels")),
        sa.UniqueConstraint("key", name=op.f("uq_labels_key")),
    )
    op.create_index(op.f("ix_labels_item_id_task"), "labels", ["item_id", "task"])
    op.create_table(
        "leaking_sets",
        sa.Column("item_id", NAME, nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_leaking_sets_item_id")),
        sa.PrimaryKeyConstraint("item_id", name=op.f("pk_leaking_sets")),
    )
    op.create_table(
        "leases",
        sa.Column("id", NAME, nullable=False),
        sa.Column("queue", NAME, nullable=False),
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("author", NAME, nullable=False),
        sa.Column("state", NAME, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("document_ids", sa.Text(), nullable=False),
        sa.Column("suggestion", sa.Text()),
        sa.Column("audited", sa.Text()),
        sa.Column("taken_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sa.Column("seconds", sa.Double()),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_leases_item_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_leases")),
    )
    op.create_index(op.f("ix_leases_author_queue_state"), "leases", ["author", "queue", "state"])
    op.create_index(op.f("ix_leases_item_id_queue"), "leases", ["item_id", "queue"])
    op.create_table(
        "predictions",
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("dataset", NAME, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("document_id", NAME, nullable=False),
        sa.Column("document_ids", sa.Text(), nullable=False),
        sa.Column("model", NAME, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_predictions_item_id")),
        sa.PrimaryKeyConstraint("item_id", "dataset", name=op.f("pk_predictions")),
    )
    op.create_table(
        "ratings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("grammar", sa.Integer()),
        sa.Column("relevance", sa.Integer()),
        sa.Column("answerability", sa.Integer()),
        sa.Column("author", NAME, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_ratings_item_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ratings")),
        sa.UniqueConstraint("key", name=op.f("uq_ratings_key")),
    )
    op.create_index(op.f("ix_ratings_item_id"), "ratings", ["item_id"])
    op.create_table(
        "second_opinions",
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("task", NAME, nullable=False),
        sa.Column("author", NAME, nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_second_opinions_item_id")),
        sa.PrimaryKeyConstraint("item_id", "task", name=op.f("pk_second_opinions")),
    )
    op.create_table(
        "wordings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("action", NAME, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("made_by", NAME, nullable=False),
        sa.Column("author", NAME, nullable=False),
        sa.Column("seconds", sa.Double()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_wordings_item_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_wordings")),
        sa.UniqueConstraint("key", name=op.f("uq_wordings_key")),
    )
    op.create_index(op.f("ix_wordings_item_id"), "wordings", ["item_id"])
    op.create_table(
        "gold",
        sa.Column("item_id", NAME, nullable=False),
        sa.Column("task", NAME, nullable=False),
        sa.Column("state", NAME, nullable=False),
        sa.Column("label_id", sa.Integer()),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_gold_item_id")),
        sa.ForeignKeyConstraint(["label_id"], ["labels.id"], name=op.f("fk_gold_label_id")),
        sa.PrimaryKeyConstraint("item_id", "task", name=op.f("pk_gold")),
    )
    op.create_index(op.f("ix_gold_state"), "gold", ["state"])
