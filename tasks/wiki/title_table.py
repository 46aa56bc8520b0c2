"""Links from a table of English and Bangla titles."""

from pathlib import Path

from bnqa.formats.tables import read_table
from tasks.wiki.titles import Link, plain_title

_COLUMNS = {
    "en_title": ("en_title", "en", "english", "english title"),
    "bn_title": ("bn_title", "bn", "bangla", "bangla title", "bengali"),
}


def read_title_table(path: Path) -> dict[str, Link]:
    """Where a title has several rows, such as an old and a new name, the first counts."""
    links: dict[str, Link] = {}
    for _, row in read_table(path, _COLUMNS, required=tuple(_COLUMNS), headerless=tuple(_COLUMNS)):
        english, bangla = (plain_title(str(row.get(name, ""))) for name in _COLUMNS)
        if english and bangla:
            links.setdefault(english, Link(bangla))
    return links
