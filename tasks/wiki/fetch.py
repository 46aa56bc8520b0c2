"""An article's HTML, from the wiki or from a saved file."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

import requests
from msgspec import Struct

from bnqa.errors import ServiceError, UserError
from bnqa.files import read_text, suffix_of
from tasks.wiki.client import Refused, TryAgain, Wiki
from tasks.wiki.facts import is_disambiguation, page_facts
from tasks.wiki.titles import plain_title

MAX_PAGE_CHARS = 32 * 2**20
# One page that will not render must not hold up the rest; this many in a row is an outage.
FAILURES_IN_A_ROW = 2


class Fetched(Struct):
    pages: dict[str, tuple[int, bytes]]  # revision id and HTML, by title
    failure: str | None = None
    is_down: bool = False


class SavedPage(Struct, frozen=True):
    title: str
    wiki_id: int | None
    is_disambiguation: bool
    html: bytes


def unpack(html: bytes) -> str:
    return zlib.decompress(html).decode()


def fetch_pages(wiki: Wiki, wanted: Sequence[tuple[str, str]]) -> Fetched:
    """The compressed HTML for each (title, URL), from the cached view that readers get."""
    fetched, failures = Fetched({}), 0
    api = urlsplit(wiki.api)
    for title, url in wanted:
        # Through the API's own host, which may be a mirror or a proxy.
        address = urlsplit(url)._replace(scheme=api.scheme, netloc=api.netloc).geturl()
        try:
            html = wiki.request(address, _read_page)
        except ServiceError as error:
            fetched.failure, failures = f"{title}: {error}", failures + 1
            fetched.is_down = failures >= FAILURES_IN_A_ROW
            if fetched.is_down:
                break
            continue
        failures = 0
        facts = page_facts(html)
        # A page moved or deleted since its look-up waits for the next one.
        if facts.title == title and facts.revision_id:
            fetched.pages[title] = facts.revision_id, zlib.compress(html.encode())
    return fetched


def _read_page(response: requests.Response) -> str:
    if response.status_code == 404:
        return ""
    if not response.ok:
        raise Refused(f"{response.url} answered HTTP {response.status_code}.")
    html = response.content.decode(errors="replace")
    if "</html>" not in html[-2000:] or page_facts(html).revision_id is None:
        raise TryAgain("a page that is cut short or names no revision")
    return html


def saved_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder of saved pages.")
    return sorted(
        path
        for path in folder.rglob("[!.]*")
        # A browser's "complete page" comes with a folder of frames and images.
        if suffix_of(path) in (".html", ".htm") and not path.parent.name.endswith("_files")
    )


def read_html_file(path: Path) -> tuple[str, str]:
    """A saved page's title and HTML. A page that names no title takes its file's name."""
    html = read_text(path, limit=MAX_PAGE_CHARS)
    name = Path(path.name.removesuffix(".gz")).stem
    return page_facts(html).title or plain_title(unquote(name)), html


def read_saved(paths: Sequence[Path]) -> list[SavedPage]:
    return [
        SavedPage(
            title, page_facts(html).wiki_id, is_disambiguation(html), zlib.compress(html.encode())
        )
        for title, html in map(read_html_file, paths)
    ]
