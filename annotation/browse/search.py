"""Finding items by their words, and by who did what to them and when."""

from collections.abc import Mapping
from datetime import date
from sqlite3 import Connection as Index
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct
from sqlalchemy import Connection

from annotation import people
from annotation.browse.index import (
    EVERYBODY,
    day_character,
    open_index,
    question_text,
    searchable,
    tag,
)
from annotation.browse.items import Item, State, read_items, resolve_id
from annotation.browse.visibility import for_admin, for_author
from annotation.errors import BilingualError
from bnqa.bangla.text import ascii_digits, one_line, words
from bnqa.batching import batched
from bnqa.keys import Split
from bnqa.workspace import Workspace

PAGE_SIZE = 50
MAX_TEXT = 500


class Query(Struct, frozen=True, kw_only=True):
    text: Annotated[str, Meta(max_length=MAX_TEXT)] = ""
    person: str = ""  # a name or a pseudonym
    split: Split | None = None
    state: State | None = None
    predictor: str = ""
    since: date | None = None
    until: date | None = None
    page: Annotated[int, Meta(ge=1, le=10**9)] = 1


_EXPECTED = {
    "text": f"at most {MAX_TEXT} characters",
    "split": f"one of {', '.join(get_args(Split))}",
    "state": f"one of {', '.join(get_args(State))}",
    "page": "a number from 1",
    **dict.fromkeys(("since", "until"), "a date such as 2027-01-31"),
}


def read_query(given: Mapping[str, str]) -> Query:
    """From an address or a command line. An empty value is no filter."""
    values = {}
    for name, kind in Query.__annotations__.items():
        if value := one_line(given.get(name, "").encode(errors="replace").decode()):
            try:
                typed = ascii_digits(value) if name in ("since", "until") else value
                values[name] = msgspec.convert(typed, kind, strict=False)
            except msgspec.ValidationError:
                raise BilingualError(
                    f"A search's {name} must be {_EXPECTED[name]}.",
                    "খোঁজার লেখাটি খুব বড়, অথবা কোনো ছাঁকনির মান ঠিক নেই।",
                ) from None
    return Query(**values)


class Hit(Struct, frozen=True):
    """It holds no answer, so that a list of results spoils no blind label."""

    id: str
    question: str | None
    question_en: str | None
    title: str | None
    split: str | None
    states: list[State]
    at: float | None
    is_by_answer: bool  # a word was found only in an answer


class Results(Struct, kw_only=True):
    hits: list[Hit]
    total: int
    page_size: int
    predictors: list[str] = []  # to filter by


def search(
    workspace: Workspace, query: Query, *, only_of: str | None = None, size: int = PAGE_SIZE
) -> Results:
    """Newest work first. With `only_of`, nothing depends on more than that person's own work."""
    terms = _terms(query.text)
    with workspace.store.read() as db, open_index(workspace) as index:
        author = only_of or _author(db, index, query.person)
        where, values = _conditions(query, terms, resolve_id(db, query.text), only_of)
        source = f"FROM entries WHERE author = :author AND {' AND '.join(where)}"
        skipped = (query.page - 1) * size
        values |= {"author": author, "size": size, "skipped": skipped}
        index.execute("BEGIN")
        order = "ORDER BY at DESC, item_id LIMIT :size OFFSET :skipped"
        rows = index.execute(f"SELECT item_id, at {source} {order}", values).fetchall()
        total = skipped + len(rows)
        if len(rows) == size:  # count from where the page ended
            rest = "AND at <= :at AND (at < :at OR item_id > :last)"
            values["last"], values["at"] = rows[-1]
            total += index.execute(f"SELECT count(*) {source} {rest}", values).fetchone()[0]
        elif skipped and not rows:
            total = index.execute(f"SELECT count(*) {source}", values).fetchone()[0]
        predictors = [name for (name,) in index.execute("SELECT * FROM predictors ORDER BY 1")]
        times = dict(rows)
        found = [one for ids in batched(times) for one in read_items(db, ids, summaries=False)]
    seen = (for_author(one, only_of) if only_of else for_admin(one) for one in found)
    hits = [_hit(one, times[one.id], terms) for one in seen if one]
    return Results(hits=hits, total=total, page_size=size, predictors=[] if only_of else predictors)


def _terms(text: str) -> list[str]:
    parts = (word for token in text.split() for word in words(token) or [token])
    # The longest is the likeliest to rule an entry out.
    return sorted(set(map(searchable, parts)), key=len, reverse=True)


def _author(db: Connection, index: Index, person: str) -> str:
    """Imported work carries pseudonyms that nobody was invited under."""
    if not person:
        return EVERYBODY
    is_author = index.execute("SELECT 1 FROM entries WHERE author = ? LIMIT 1", [person]).fetchone()
    return person if is_author else people.require(db, person).author


def _conditions(
    query: Query, terms: list[str], item_id: str | None, only_of: str | None
) -> tuple[list[str], dict[str, Any]]:
    values: dict[str, Any] = {"id": item_id}
    tags: dict[str, str | None] = {"own": query.state}
    if not only_of:
        tags = {"split": query.split, "state": query.state, "predictor": query.predictor}
    where = []
    for kind, value in tags.items():
        if value:
            where.append(f"instr(tags, :{kind})")
            values[kind] = tag(kind, value)
    if query.since or query.until:
        first, last = query.since or date.min, query.until or date.max
        where.append("days GLOB :days" if first <= last else "0")
        values["days"] = f"*[{day_character(first)}-{day_character(last)}]*"
    values |= {f"term{at}": term for at, term in enumerate(terms)}
    has_terms = " AND ".join(f"instr(text, :term{at})" for at in range(len(terms))) or "1"
    where.append(f"({has_terms} OR item_id = :id)" if item_id else has_terms)
    return where, values


def _hit(item: Item, at: float, terms: list[str]) -> Hit:
    text = question_text(item)
    elsewhere = [term for term in terms if term not in text]
    answers = searchable("\n".join(answer for one in item.events for answer in one.answers))
    is_by_answer = any(term in answers for term in elsewhere)
    shown = item.id, item.question, item.question_en, item.title, item.split, item.states
    return Hit(*shown, at or None, is_by_answer)
