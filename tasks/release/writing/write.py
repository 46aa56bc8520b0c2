"""Writing a release's files into a folder."""

import logging
import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from bnqa import __version__
from bnqa.keys import digest
from tasks.release.candidates import GENERATED, Policy
from tasks.release.examples import first_examples
from tasks.release.layout import CARD, CONFIGS, HUMAN, REPORT, SPLITS, TABLES, file_of
from tasks.release.manifest import (
    Background,
    Counts,
    File,
    Manifest,
    Statistics,
    describe,
    write_manifest,
)
from tasks.release.pages.latex import render_tables
from tasks.release.pages.render import render_card, render_report
from tasks.release.read import read_file
from tasks.release.rows import Row
from tasks.release.writing.parquet import RowFile
from tasks.release.writing.selection import Selection

_ROWS_A_MESSAGE = 100_000

log = logging.getLogger("bnqa")


class Data(Struct, frozen=True):
    """The Parquet files that were written."""

    counts: Counts
    files: dict[str, File]

    def fingerprint(self, policy: Policy, background: Background) -> str:
        """Equal for two releases with the same data and the same claims and data statement."""
        claims = policy.settings.name, policy.settings.imports, policy.simulated
        stated = background.statement, background.certificates, background.models, background.chat
        return digest(self.files, claims, stated, background.agreement, background.ratings)


def write_data(folder: Path, rows: Iterable[tuple[str, str, Row]], *, simulated: bool) -> Data:
    files: dict[tuple[str, str], RowFile] = {}
    # People make every held-out label, so those files are the same in both of a dataset's configs.
    copied = () if simulated else ("validation", "test")
    with ExitStack() as stack:
        for done, (dataset, split, row) in enumerate(rows, 1):
            twice = row["label_source"] == "human" and dataset != GENERATED and split not in copied
            for config in (dataset, dataset + HUMAN) if twice else (dataset,):
                if (config, split) not in files:
                    file = RowFile(folder, config, split)
                    files[config, split] = stack.enter_context(closing(file))
                files[config, split].add(row)
            if done % _ROWS_A_MESSAGE == 0:
                log.info("release: %s rows written", f"{done:,}")
    for dataset, split in [place for place in files if place[1] in copied]:
        (folder / (dataset + HUMAN)).mkdir(exist_ok=True)
        shutil.copyfile(folder / file_of(dataset, split), folder / file_of(dataset + HUMAN, split))
        files[dataset + HUMAN, split] = files[dataset, split]
    counts: Counts = {
        config: {split: files[config, split].count for split in SPLITS if (config, split) in files}
        for config in CONFIGS
    }
    return Data(
        {config: splits for config, splits in counts.items() if splits},
        {file_of(*place): describe(folder / file_of(*place)) for place in files},
    )


def write_pages(
    folder: Path,
    data: Data,
    statistics: dict[str, Statistics],
    selection: Selection,
    background: Background,
    *,
    version: str,
) -> None:
    """Add the card, the report, the tables and the manifest, and flush all files to disk."""
    policy = selection.policy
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
    files = data.files | {name: describe(folder / name) for name in pages}
    write_manifest(folder, replace(manifest, files=files))
    for path in folder.rglob("*.*"):
        with path.open("rb+") as written:
            os.fsync(written.fileno())
