"""`bnqa import`, `export`, `nq` and `clean` as a user runs them, start-up included."""

import argparse
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.exchange import copies
from benchmarks.timing import timed
from bnqa.formats.writing import write_table
from bnqa.workspace import Workspace
from tests.support.cli import COMMAND
from tests.support.needs import DATA

MOST_IN_A_WORKBOOK = 38_000
PAGES_FOR_A_ROW = 1 / 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[10, 38_000, 380_000])
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name), size)


def measure(folder: Path, size: int) -> None:
    write_table(folder / "set.jsonl", copies("tydi-bn-train.jsonl.gz", size))
    Workspace.create(folder / "w", {}).store.close()
    here = "--workspace", folder / "w"
    timed(f"import {size:,} rows, JSON lines", *COMMAND, "import", folder / "set.jsonl", *here)
    for suffix in ("jsonl", "csv", "xlsx")[: 2 + (size <= MOST_IN_A_WORKBOOK)]:
        timed(f"export them as {suffix}", *COMMAND, "export", folder / f"out.{suffix}", *here)
    if size <= MOST_IN_A_WORKBOOK:
        timed(
            "import that xlsx, dry run", *COMMAND, "import", folder / "out.xlsx", "--dry-run", *here
        )

    count = max(round(size * PAGES_FOR_A_ROW), 1)
    (folder / "pages").mkdir()
    for number, page in enumerate(islice(cycle(sorted(DATA.glob("nq/html/*.gz"))), count)):
        (folder / "pages" / f"{number}.html.gz").symlink_to(page.resolve())
    timed(f"clean {count:,} pages", *COMMAND, "clean", folder / "pages")
    shard = b"".join(one.read_bytes() for one in sorted(DATA.glob("nq/original/*.gz")))
    (folder / "nq.jsonl.gz").write_bytes(shard * count)
    timed(f"nq, {5 * count:,} records", *COMMAND, "nq", folder / "nq.jsonl.gz")


if __name__ == "__main__":
    main()
