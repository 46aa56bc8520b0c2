"""Writing a release's files into a folder."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from bnqa import __version__
from bnqa.keys import Split, digest
from tasks.release.candidates import GENERATED, Policy
from tasks.release.examples import first_examples
from tasks.release.layout import CARD, CONFIGS, HUMAN, REPORT, TABLES, file_of
from tasks.release.leaks import Benchmarks
from tasks.release.manifest import (
    MANIFEST,
    Background,
    Counts,
    File,
    Manifest,
    Statistics,
    write_manifest,
)
from tasks.release.pages.latex import render_tables
from tasks.release.pages.render import render_card, render_report
from tasks.release.read import read_file
from tasks.release.rows import Row
from tasks.release.statistics import Tally
from tasks.release.verify import Findings, RowChecker
from tasks.release.writing.files import DataFiles, flushed
from tasks.release.writing.selection import Selection

_ROWS_A_MESSAGE = 100_000

log = logging.getLogger("bnqa")


class Data(Struct, frozen=True):
    """The Parquet files that were written, and what their rows showed."""

    counts: Counts
    files: dict[str, File]
    statistics: dict[str, Statistics]
    findings: Findings

    def fingerprint(self, policy: Policy, background: Background) -> str:
        """Equal for two releases with the same data and the same claims and data statement."""
        claims = policy.settings.name, policy.settings.imports, policy.simulated
        stated = background.statement, background.certificates, background.models, background.chat
        return digest(self.files, claims, stated, background.agreement, background.ratings)


def write_data(
    folder: Path,
    rows: Iterable[tuple[str, Split, Row]],
    benchmarks: Benchmarks,
    *,
    simulated: bool,
    pool: Executor | None = None,
) -> Data:
    """Check, count and write each row, test first. Then check that the files hold those rows."""
    checker = RowChecker(folder, benchmarks, simulated=simulated)
    tallies: defaultdict[str, Tally] = defaultdict(lambda: Tally(pool))
    with ThreadPoolExecutor(3) as threads:
        files = DataFiles(folder, threads)
        for split, numbered in groupby(enumerate(rows, 1), lambda one: one[1][1]):
            # People make every held-out label, so a dataset's two configs have the same files.
            is_copied = split != "train" and not simulated
            with files.writing(split, copy_to_human=is_copied) as write:
                for done, (dataset, _, row) in numbered:
                    is_human = row["label_source"] == "human" and dataset != GENERATED
                    configs = (dataset, dataset + HUMAN) if is_human or is_copied else (dataset,)
                    checker.add(row, split, *configs)
                    tallies[dataset].add(row)
                    for config in configs[:1] if is_copied else configs:
                        write(config, row)
                    if done % _ROWS_A_MESSAGE == 0:
                        log.info("release: %s rows written", f"{done:,}")
        statistics = {config: tallies[config].result() for config in CONFIGS if config in tallies}
        return Data(files.counts(), files.checksums(checker.findings), statistics, checker.findings)


def write_pages(
    folder: Path,
    data: Data,
    selection: Selection,
    background: Background,
    *,
    version: str,
) -> None:
    """Add the card, the report, the tables and the manifest, and flush them to disk."""
    policy, statistics = selection.policy, data.statistics
    origins = {origin for one in statistics.values() for origin in one.counts["origin"]}
    manifest = Manifest(
        name=policy.settings.name,
        version=version,
        created=datetime.now(UTC).date().isoformat(),
        bnqa=__version__,
        fingerprint=data.fingerprint(policy, background),
        simulated=policy.simulated,
        imports={name: terms for name, terms in policy.settings.imports.items() if name in origins},
        counts=data.counts,
        left_out=selection.reasons(),
        removed_documents=dict(selection.removed_documents),
        statistics=statistics,
        files=data.files,
        **asdict(background),
    )
    examples = {
        config: first_examples(read_file(folder / file_of(config, "train")))
        for config in statistics
        if "train" in data.counts[config]
    }
    pages = {CARD: render_card(manifest), REPORT: render_report(manifest, examples)}
    pages[TABLES] = render_tables(manifest)
    for name, text in pages.items():
        (folder / name).write_bytes(text.encode())
    files = data.files | {name: flushed(folder / name) for name in pages}
    write_manifest(folder, replace(manifest, files=files))
    flushed(folder / MANIFEST)
