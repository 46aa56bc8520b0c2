"""Writing a release's files into a folder."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from importlib.metadata import version as installed
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from bnqa.keys import digest
from tasks.release.candidates import GENERATED, Policy
from tasks.release.layout import CARD, CONFIGS, HUMAN, REPORT, SPLITS, file_of
from tasks.release.manifest import Background, File, Manifest, describe, write_manifest
from tasks.release.pages import render_card, render_report
from tasks.release.parquet import RowFile
from tasks.release.rows import Row
from tasks.release.selection import Selection
from tasks.release.statistics import Tally


class Data(Struct, frozen=True):
    """The Parquet files that were written."""

    counts: dict[str, dict[str, int]]
    files: dict[str, File]
    tallies: dict[str, Tally]

    def values_of(self, column: str) -> set[str]:
        return {value for one in self.tallies.values() for value in one.result().counts[column]}

    def fingerprint(self, policy: Policy, background: Background) -> str:
        """Equal for two releases when the second would tell its users nothing new."""
        claims = policy.settings.name, policy.settings.imports, policy.simulated
        has_pseudo_labels = "pseudo" in self.values_of("label_source")
        return digest(self.files, claims, background.labeller if has_pseudo_labels else None)


def write_data(folder: Path, rows: Iterable[tuple[str, str, Row]]) -> Data:
    files: dict[tuple[str, str], RowFile] = {}
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    with ExitStack() as stack:
        for dataset, split, row in rows:
            tallies[dataset].add(row, may_show=split == "train")
            by_people = row["label_source"] == "human" and dataset != GENERATED
            for config in (dataset, dataset + HUMAN) if by_people else (dataset,):
                if (config, split) not in files:
                    file = RowFile(folder, config, split)
                    files[config, split] = stack.enter_context(closing(file))
                files[config, split].add(row)
    counts = {
        config: {split: files[config, split].count for split in SPLITS if (config, split) in files}
        for config in CONFIGS
    }
    return Data(
        {config: splits for config, splits in counts.items() if splits},
        {file_of(*place): describe(folder / file_of(*place)) for place in files},
        {config: tallies[config] for config in CONFIGS if config in tallies},
    )


def write_pages(
    folder: Path, data: Data, selection: Selection, background: Background, *, version: str
) -> None:
    """Add the card, the report and the manifest, and see that all of it is on disk."""
    policy = selection.policy
    origins = data.values_of("origin")
    manifest = Manifest(
        name=policy.settings.name,
        version=version,
        created=datetime.now(UTC).date().isoformat(),
        bnqa=installed("bnqa"),
        fingerprint=data.fingerprint(policy, background),
        simulated=policy.simulated,
        imports={name: terms for name, terms in policy.settings.imports.items() if name in origins},
        counts=data.counts,
        left_out=selection.reasons(),
        removed_documents=dict(selection.removed_documents),
        statistics={config: tally.result() for config, tally in data.tallies.items()},
        files=data.files,
        **asdict(background),
    )
    examples = {config: tally.examples for config, tally in data.tallies.items()}
    pages = {CARD: render_card(manifest), REPORT: render_report(manifest, examples)}
    for name, text in pages.items():
        (folder / name).write_bytes(text.encode())
    files = data.files | {name: describe(folder / name) for name in pages}
    write_manifest(folder, replace(manifest, files=files))
    for path in folder.rglob("*.*"):
        with path.open("rb+") as written:
            os.fsync(written.fileno())
