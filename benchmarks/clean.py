"""Cleaning real pages, beside BeautifulSoup on the whole page with `pandas.read_html`."""

import gzip
import time
from contextlib import suppress
from io import StringIO

import pandas as pd
from bs4 import BeautifulSoup

from tasks.wiki.clean import clean
from tests.support.needs import DATA

NOISE = "style, script, sup.reference, .mw-editsection, .navbox, .reflist, ol.references, .hatnote"


def usual(html: str) -> str:
    """The thesis's way, given the quickest parser and no tables but those it keeps."""
    soup = BeautifulSoup(html, "lxml")
    body = soup.find(id="mw-content-text") or soup.body
    for noise in body.select(NOISE):
        noise.decompose()
    lines = [element.get_text() for element in body.find_all(["p", "h2", "h3", "li"])]
    for table in body.find_all("table"):
        with suppress(ValueError):
            lines.append(pd.read_html(StringIO(str(table)), flavor="lxml")[0].to_csv())
    return "\n".join(lines)


def seconds(work, pages: list[str]) -> float:
    times = []
    for _ in range(2):
        started = time.perf_counter()
        for page in pages:
            work(page)
        times.append(time.perf_counter() - started)
    return min(times)


def main() -> None:
    for folder in [*sorted(DATA.glob("wiki/html/*")), DATA / "nq" / "html"]:
        pages = [gzip.decompress(path.read_bytes()).decode() for path in sorted(folder.iterdir())]
        theirs, ours = (seconds(work, pages) / len(pages) * 1000 for work in (usual, clean))
        name = folder.relative_to(DATA)
        times = f"{theirs:4.0f} ms against {ours:3.0f} ms a page"
        print(f"{name!s:22} {len(pages):2} pages: {times}, {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
