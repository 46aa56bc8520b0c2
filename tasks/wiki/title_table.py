"""Links from a table of English and Bangla titles."""

from pathlib import Path

from bnqa.errors import UserError
from bnqa.formats.tables import read_table
from tasks.wiki.titles import plain_title

_COLUMNS = {
    "en_title": ("en_title", "en", "english", "english title"),
    "bn_title": ("bn_title", "bn", "bangla", "bangla title", "bengali"),
}


def read_title_table(path: Path) -> dict[str, str]:
    links: dict[str, str] = {}
    for place, row in read_table(path, _COLUMNS, required=tuple(_COLUMNS)):
        english, bangla = (plain_title(str(row.get(name) or "")) for name in _COLUMNS)
        if english and bangla and links.setdefault(english, bangla) != bangla:
            raise UserError(f"{place}: {english} was linked to {links[english]} above. Keep one.")
    return links
