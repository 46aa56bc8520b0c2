"""What a release reads from the store."""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, literal, select

from bnqa.keys import SPLIT_SHARES, Split
from bnqa.store.database import batched
from bnqa.store.examples import is_askable, is_pseudo_label
from bnqa.store.related_tables import leaking_sets
from bnqa.store.tables import documents, gold, items, labels, page_titles, pages, predictions
from tasks.release.candidates import Candidate, Policy, Text

_ON_PAGE = items.join(pages, pages.c.id == items.c.page_id)
_ITEM = (
    *items.c["origin", "question_source", "question", "question_en", "verified_by"],
    is_askable,
    pages.c.split,
)


class Inputs(Struct, frozen=True):
    """All that decides the rows. Documents are frozen, so their ids stand for their text."""

    candidates: list[Candidate]
    held_out_questions: list[tuple[str, str]]
    held_out_titles: dict[str, Split]


def read_inputs(db: Connection, policy: Policy) -> Inputs:
    article = items.c.document_id
    labelled = select(
        *(article, items.c.id, gold.c.task, *_ITEM, gold.c.state),
        *labels.c["made_by", "label", "document_ids"],
    ).select_from(
        _ON_PAGE.join(gold, gold.c.item_id == items.c.id).outerjoin(
            labels, labels.c.id == gold.c.label_id
        )
    )
    predicted = select(
        *(article, items.c.id, predictions.c.dataset, *_ITEM),
        *(literal("settled"), literal("pseudo")),
        *predictions.c["label", "document_ids", "confidence", "round"],
    ).select_from(_ON_PAGE.join(predictions, is_pseudo_label))
    candidates = [Candidate(*row) for query in (labelled, predicted) for row in db.execute(query)]
    if leaking := set(db.scalars(select(leaking_sets.c.item_id))):
        candidates = [
            replace(one, state="leaking", label=None)
            if one.id in leaking and one.target in ("multi", "md-qbsum")
            else one
            for one in candidates
        ]
    candidates.sort(key=lambda one: (one.article or "", one.id, one.target))
    questions = select(pages.c.split, items.c.question).select_from(_ON_PAGE)
    questions = questions.where(
        is_askable, pages.c.split.in_(("validation", "test")), items.c.origin.in_(policy.origins)
    )
    titles = select(page_titles.c.title, pages.c.split).join_from(page_titles, pages)
    return Inputs(
        candidates,
        sorted((split, question) for split, question in db.execute(questions)),
        {title: split for title, split in db.execute(titles.where(pages.c.split != "train"))},
    )


def load_texts(
    db: Connection, held_out: Mapping[str, Split], ids: Iterable[str]
) -> dict[str, Text]:
    query = select(
        *documents.c["id", "title", "url", "revision_id", "license", "text"], pages.c.split
    ).outerjoin_from(documents, pages, pages.c.id == documents.c.page_id)
    texts = {}
    for batch in batched(ids):
        for key, title, url, revision, terms, text, split in db.execute(
            query.where(documents.c.id.in_(batch))
        ):
            splits = split or "train", held_out.get(title, "train")
            strictest = max(splits, key=list(SPLIT_SHARES).index)
            texts[key] = Text(title, url, revision, terms, text, strictest)
    return texts
