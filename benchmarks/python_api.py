"""The Python API's calls, and `bnqa evaluate` on a release's Parquet, at any size."""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.annotation.store import QUESTIONS_A_PAGE, articles, fresh_workspace
from benchmarks.timing import timed
from bnqa.formats.squad import freeze
from bnqa.records import DATASETS
from tasks.release.rows import CONTEXT_UTF8
from tasks.release.writing.parquet import RowFile
from tests.support.cli import COMMAND
from tests.support.files import jsonl

ARTICLE_CHARACTERS = 3000
CALLS = ("", "status()", "items()", "labels()", "labels(everyone=True)", "labels(context=True)")


def write_gold(folder: Path, dataset: str, rows: int) -> None:
    """DATASET/test.parquet, and DATASET.jsonl with the right answers and a summary's first half."""
    texts = [freeze("", one.text[:ARTICLE_CHARACTERS]) for one in articles()]
    texts = [(one.text, spans[:2]) for one in texts if len(spans := one.sentences()) > 2]
    said = []
    with closing(RowFile(folder, dataset, "test")) as file:
        for number in range(rows):
            page = number // QUESTIONS_A_PAGE
            text, spans = texts[page % len(texts)]
            # No two pages have one text, or a cache would hide the cost of reading it.
            documents = [{"title": f"{page}", "text": f"{text}\n{page}"}]
            documents += [{"title": "", "text": texts[(page + at) % 99][0]} for at in (1, 2)]
            summary, answer = " ".join(text[a:b] for a, b in spans), text.split()[0]
            row = {"id": f"{number}", "question": "কী?", "summary": summary, "answer_type": "span"}
            row |= {"summary_spans": [{"document": 0, "start": a, "end": b} for a, b in spans]}
            row |= {"answers": {"text": [answer], "answer_start": [text.index(answer)]}}
            article = {"title": f"{page}", "url": None, "context": documents[0]["text"]}
            article[CONTEXT_UTF8] = article["context"].encode()
            file.add(row | ({"documents": documents} if dataset == "md-qbsum" else article))
            output = {"answer": answer} if dataset == "qa" else {"summary": text[: spans[0][1]]}
            said.append({"id": row["id"]} | output)
    jsonl(folder / f"{dataset}.jsonl", *said)


def make_workspace(root: Path, items: int) -> None:
    fresh_workspace(root, items, {}, 0.25, worked=True).store.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=38_000)
    parser.add_argument("--workspace", type=Path, help="read this one, and make none")
    options = parser.parse_args()
    timed("import bnqa", sys.executable, "-c", "import bnqa")
    # Inputs are made in another process, or their memory would count as each command's.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as pool:
        folder = Path(name)
        root = options.workspace or folder / "workspace"
        if not options.workspace:
            pool.submit(make_workspace, root, options.items).result()
        for call in CALLS:
            code = f"import bnqa; bnqa.open_workspace({str(root)!r}){'.' * bool(call)}{call}"
            timed(call or "open_workspace", sys.executable, "-c", code)
        for dataset in DATASETS:
            pool.submit(write_gold, folder, dataset, options.items // 10).result()
            files = folder / dataset / "test.parquet", folder / f"{dataset}.jsonl"
            timed(
                f"evaluate {options.items // 10:,} rows of {dataset}", *COMMAND, "evaluate", *files
            )


if __name__ == "__main__":
    main()
