"""Checking a release from its files alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from bnqa.errors import UserError
from bnqa.keys import Split
from bnqa.records import OWN_ORIGINS
from tasks.related.copies import fingerprint
from tasks.related.held_out import Source
from tasks.release import checks
from tasks.release.history import check_history
from tasks.release.layout import CARD, CONFIGS, REPORT, SPLITS, file_of, schema_of
from tasks.release.leaks import HELD_OUT, IN_BENCHMARK, Benchmarks, LeakCheck
from tasks.release.manifest import FORMAT, MANIFEST, Manifest, describe, read_manifest
from tasks.release.read import Decode, article_decoder, open_parquet, read_file, side_by_side
from tasks.release.rows import Row, documents_of

_SHOWN = 5


class Findings:
    """How many faults each check found, with the first few of each."""

    def __init__(self) -> None:
        self.rows = 0
        self.faults: Counter[str] = Counter()
        self._first: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, check: str, message: str) -> None:
        self.faults[check] += 1
        if self.faults[check] <= _SHOWN:
            self._first[check].append(message)

    def lines(self) -> Iterator[str]:
        for check, count in self.faults.items():
            yield from (f"{check}: {message}" for message in self._first[check])
            if count > _SHOWN:
                yield f"{check}: and {count - _SHOWN:,} more"

    def require(self, what: str) -> None:
        if self.faults:
            raise UserError("\n  ".join([f"{what}:", *self.lines()]))


def verify(folder: Path, benchmarks: Benchmarks) -> Findings:
    manifest = read_manifest(folder)
    checker = RowChecker(folder, benchmarks, simulated=manifest.simulated, format_=manifest.format)
    findings, decode = checker.findings, article_decoder()
    for split in reversed(SPLITS):
        files = {}
        for config in CONFIGS:
            count = manifest.counts.get(config, {}).get(split, 0)
            rows = _read(folder, manifest.format, config, split, count, findings, decode)
            files[config] = count, rows
        for config, row in side_by_side(files):
            checker.add(row, split, config)
    for fault in _check_files(folder, manifest):
        findings.add(*fault)
    for fault in () if "schema" in findings.faults else check_history(folder, manifest):
        findings.add(*fault)
    return findings


def _check_files(folder: Path, manifest: Manifest) -> checks.Found:
    # Hidden files are what git, the Hub's client or a file manager leave in a copy.
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    present = {name.as_posix() for name in names if not any(p[0] == "." for p in name.parts)}
    counted = {file_of(config, split) for config, of in manifest.counts.items() for split in of}
    for name in sorted((present | counted | {CARD, REPORT, *manifest.files}) - {MANIFEST}):
        if name not in present:
            yield "checksum", f"{name} is missing"
        elif name not in manifest.files:
            yield "checksum", f"{name} is not in the manifest"
        elif describe(folder / name) != manifest.files[name]:
            yield "checksum", f"{name} differs from its checksum in the manifest"


def _read(
    folder: Path,
    format_: int,
    config: str,
    split: str,
    count: int,
    findings: Findings,
    decode: Decode,
) -> Iterator[Row]:
    """The rows of a file that is there and has the right columns."""
    name = file_of(config, split)
    if not (folder / name).is_file():
        return
    try:
        with open_parquet(folder / name) as file:
            found, rows = file.schema_arrow, file.metadata.num_rows
        if not found.equals(wanted := schema_of(config, format_)):
            columns = {field.name for field in found if field not in list(wanted)}
            columns |= set(wanted.names) - set(found.names)
            what = ", ".join(sorted(columns)) or "their order"
            raise UserError(f"{name}: the columns differ from the format in {what}")
        if not rows or rows != count:
            findings.add("schema", f"{name} has {rows:,} rows, and the manifest counts {count:,}")
        yield from read_file(folder / name, decode)
    except UserError as error:
        findings.add("schema", str(error))


def _fingerprints(folder: Path, format_: int, keys: Sequence[str]) -> dict[str, np.ndarray]:
    """The held-out articles are read again, so that their text need not stay in memory."""
    wanted, found = set(keys), {}
    for config, split in product(CONFIGS, SPLITS[1:]):
        # The main pass reports these files' faults.
        for row in _read(folder, format_, config, split, 0, Findings(), article_decoder()):
            text = "" if any(checks.check_form(row)) else documents_of(row)[0]["text"]
            if (key := str(hash(text))) in wanted and key not in found:
                found[key] = fingerprint(text)
    return found


class RowChecker:
    """Takes the splits from test to train, and looks each row up in the splits before it.

    The files of those splits must be in `folder` by then.
    """

    def __init__(
        self, folder: Path, benchmarks: Benchmarks, *, simulated: bool, format_: int = FORMAT
    ) -> None:
        self.findings, self._simulated = Findings(), simulated
        self._leaks = LeakCheck(benchmarks, partial(_fingerprints, folder, format_))
        self._ids: defaultdict[str, set[str]] = defaultdict(set)
        self._recent_leak = lru_cache(16)(self._leak_of)  # an article's rows come together
        self._normal: set[int] = set()
        self._questions: set[tuple[Split, str]] = set()

    def add(self, row: Row, split: Split, *configs: str) -> None:
        """`configs` are those that hold the row."""
        self.findings.rows += len(configs)
        malformed = list(checks.check_form(row))
        faults = malformed or [
            *checks.check_offsets(row),
            *checks.check_normal_form(row, self._normal),
            *self._check_question(row["question"], split),
            *self._check_documents(row, split),
        ]
        for config in configs:
            for check, message in malformed or [*self._check_place(row, config, split), *faults]:
                self.findings.add(check, f"{file_of(config, split)}, id {row['id']}: {message}")

    def _check_place(self, row: Row, config: str, split: Split) -> checks.Found:
        if row["id"] in self._ids[config]:
            yield "duplicate id", f"it occurs twice in {config}"
        self._ids[config].add(row["id"])
        yield from checks.check_provenance(row, config, split, simulated=self._simulated)

    def _check_question(self, question: str, split: Split) -> checks.Found:
        if (split, question) in self._questions:
            return
        self._questions.add((split, question))
        self._leaks.add_question(split, question)
        if twin := self._leaks.closed_questions[split].find(question):
            yield "duplicate question", f"{question!r} repeats the held-out {twin!r}"
        if split == "train" and (twin := self._leaks.benchmarks.questions.find(question)):
            yield "benchmark overlap", f"{question!r} repeats the benchmark's {twin!r}"

    def _check_documents(self, row: Row, split: Split) -> checks.Found:
        for at, one in enumerate(documents_of(row)[: None if split == "train" else 1]):
            is_fetched = one["revision_id"] is not None if at else row["origin"] in OWN_ORIGINS
            leak = self._recent_leak(split, one["title"], one["url"], one["text"], is_fetched)
            if leak == HELD_OUT:
                what = "related document" if at else "article"
                yield "held-out page", f"the {what} {one['title']!r} is also in a held-out split"
            elif leak == IN_BENCHMARK:
                yield "benchmark overlap", f"the document {one['title']!r} is in a benchmark"

    def _leak_of(self, split: Split, *fields: Any) -> str | None:
        source = Source(*fields)
        leak = self._leaks.document(split, source)
        if split != "train":
            self._leaks.held_out.add(split, source, str(hash(source.text)))
        return leak
