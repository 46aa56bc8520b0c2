"""The search index: a SQLite file in the workspace's cache, whatever database holds the store.

An item has one entry for everybody's work, and one for each person's own. Entries lie in the order
of the results, so a search reads them once from start to end.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from annotation.browse.items import Item
from annotation.browse.visibility import for_admin, for_author
from bnqa.bangla.spelling import plain_spelling
from bnqa.bangla.text import fold
from bnqa.errors import StoreError
from bnqa.workspace import Workspace

FILE = "search.sqlite"
EVERYBODY = ""

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (
    author, at, item_id, tags, days, text, PRIMARY KEY (author, at DESC, item_id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS entries_by_item ON entries (item_id);
CREATE TABLE IF NOT EXISTS checksums (item_id PRIMARY KEY, checksum) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS pending (item_id UNIQUE);
CREATE TABLE IF NOT EXISTS predictors (name PRIMARY KEY);
CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, value);
"""
_FIRST_DAY = 0x10000  # no character from here on has a meaning in a GLOB pattern


class Entry(NamedTuple):
    author: str
    at: float  # of the latest work
    item_id: str
    tags: str
    days: str
    text: str


@contextmanager
def open_index(workspace: Workspace) -> Iterator[sqlite3.Connection]:
    path = workspace.cache / FILE
    path.parent.mkdir(exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as index:
            index.executescript(_SCHEMA)
            yield index
    except sqlite3.DatabaseError as error:
        raise StoreError(f"{path}: {error}. The file may be deleted, and is made again.") from error


@lru_cache(maxsize=4096)
def searchable(text: str) -> str:
    return plain_spelling(fold(text))


def tag(kind: str, value: str) -> str:
    return f"\n{kind} {value}\n"


def day_character(day: date) -> str:
    """One character a day, so that a range of dates is a range of characters."""
    return chr(_FIRST_DAY + min(day.toordinal(), 1_000_000))


def predictors_of(item: Item) -> set[str]:
    return {one.author for one in item.events if one.action in ("predicted", "certified")}


def entries_of(item: Item) -> Iterator[Entry]:
    tags = "".join(
        [
            tag("split", item.split or ""),
            *(tag("state", state) for state in item.states),
            *(tag("predictor", name) for name in predictors_of(item)),
        ]
    )
    yield _entry(EVERYBODY, for_admin(item), tags)
    for author in {one.author for one in item.events if one.made_by != "model"}:
        if own := for_author(item, author):
            yield _entry(author, own, tags + tag("own", "".join(own.states)))


def question_text(item: Item) -> str:
    """What a search reads besides the answers."""
    parts = item.question, item.question_en, item.title, item.title_en
    return "\n".join(searchable(part) for part in parts if part)


def _entry(author: str, item: Item, tags: str) -> Entry:
    times = [one.at for one in item.events if one.at is not None]
    days = "".join({day_character(date.fromtimestamp(at)) for at in times})
    answers = {answer for one in item.events if not one.is_planted for answer in one.answers}
    text = "\n".join([question_text(item), *map(searchable, answers)])
    return Entry(author, max(times, default=0), item.id, tags, days, text)
