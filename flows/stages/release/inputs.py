"""What a release reads from the store."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from msgspec import Struct, msgpack
from msgspec.json import Decoder
from msgspec.structs import replace
from sqlalchemy import (
    Connection,
    LargeBinary,
    Select,
    String,
    Table,
    bindparam,
    case,
    cast,
    func,
    literal,
    null,
    select,
    type_coerce,
)
from xxhash import xxh3_128_hexdigest

from annotation.audit.report import wrong_translations
from annotation.audit.verdicts import CONFIRMED
from bnqa.batching import batched
from bnqa.records import Label
from bnqa.store.examples import is_askable, is_current, is_pseudo_label
from bnqa.store.schema.audit import audit_batches, audit_rows
from bnqa.store.schema.core import documents, gold, items, labels, pages
from bnqa.store.schema.related import leaking_sets
from bnqa.store.splits import held_out_rows
from tasks.release.candidates import Candidate, Text

_ON_PAGE = items.join(pages, pages.c.id == items.c.page_id)
_LABEL, _IDS = Decoder(Label), Decoder(tuple[str, ...])
_ARTICLE = Candidate.__struct_fields__.index("article")
_ITEM = (
    *items.c["document_id", "origin", "question_source", "question", "question_en", "verified_by"],
    is_askable,
    pages.c.split,
)
_SUGGESTION = case(
    (labels.c.key.startswith(CONFIRMED), "confirmed"), (labels.c.suggestion_shown, "shown")
)


class Inputs(Struct, frozen=True):
    """All that decides the rows. Documents are frozen, so their ids identify their text."""

    # A Candidate's fields, with undecoded JSON: most runs need only know that nothing changed.
    stored: list[tuple[Any, ...]]
    leaking_sets: frozenset[str]
    held_out: list[Any]
    certified_translations: dict[str, str]  # each item's batch
    wrong_translations: frozenset[str]

    def checksum(self) -> str:
        """Several times quicker than `digest`, which matters where nothing has changed."""
        return xxh3_128_hexdigest(msgpack.encode(self, order="deterministic"))

    def candidates(self) -> list[Candidate]:
        """In the order of a release's rows: by article, then by item."""
        # Sorted first: objects that are made in the order of their use are much quicker to read.
        rows = sorted(self.stored, key=lambda row: row[_ARTICLE] or "")
        return [self._candidate(*row) for row in rows]

    def _candidate(self, item: str, target: str, label: Any, ids: Any, *rest: Any) -> Candidate:
        decoded = label and _LABEL.decode(label), ids and _IDS.decode(ids)
        candidate = Candidate(item, target, *decoded, *rest)
        if item in self.wrong_translations:
            candidate = replace(candidate, is_mistranslated=True)
        elif batch := self.certified_translations.get(item):
            candidate = replace(candidate, translation_batch=batch)
        if item in self.leaking_sets and target in ("multi", "md-qbsum"):
            return replace(candidate, state="leaking", label=None)
        return candidate


def _undecoded(table: Table) -> list[Any]:
    return [type_coerce(column, String) for column in table.c["label", "document_ids"]]


def _rows(db: Connection, *queries: Select[*tuple[Any, ...]]) -> list[Any]:
    """Sorted here, since databases order text differently."""
    return sorted(chain.from_iterable(map(tuple, db.execute(query).all()) for query in queries))


def read_inputs(db: Connection) -> Inputs:
    labelled = select(
        *(items.c.id, gold.c.task, *_undecoded(labels), *_ITEM),
        *(gold.c.state, labels.c.made_by, _SUGGESTION),
    ).select_from(
        _ON_PAGE.join(gold, gold.c.item_id == items.c.id).outerjoin(
            labels, labels.c.id == gold.c.label_id
        )
    )
    predicted = select(
        *(items.c.id, audit_rows.c.subject, *_undecoded(audit_rows), *_ITEM),
        *(literal("settled"), literal("pseudo"), null(), *audit_rows.c["confidence", "round"]),
        *audit_batches.c["predictor", "id"],
    ).select_from(_ON_PAGE.join(audit_rows, is_pseudo_label).join(audit_batches))
    leaking = frozenset(db.scalars(select(leaking_sets.c.item_id)))
    certified = (
        select(items.c.id, audit_rows.c.batch_id)
        .join_from(items, audit_rows, audit_rows.c.item_id == items.c.id)
        .where(audit_rows.c.subject == "translation", audit_rows.c.state == "certified")
        .where(is_current(audit_rows, "translation"))
    )
    return Inputs(
        _rows(db, labelled, predicted),
        leaking,
        held_out_rows(db),
        dict(_rows(db, certified)),
        wrong_translations(db),
    )


def load_texts(db: Connection, ids: Iterable[str]) -> dict[str, Text]:
    text, is_sqlite = documents.c.text, db.dialect.name == "sqlite"
    encoded = cast(text, LargeBinary) if is_sqlite else func.convert_to(text, "UTF8")
    query = select(encoded, *documents.c["id", "title", "url", "revision_id", "license"])
    query = query.where(documents.c.id.in_(bindparam("ids", expanding=True)))
    return {
        key: Text(utf8.decode(), utf8, *source)
        for batch in batched(ids)
        for utf8, key, *source in db.execute(query, {"ids": batch}).all()
    }
