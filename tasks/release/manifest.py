"""manifest.json: what a release holds and how it was made."""

import hashlib
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from bnqa.errors import UserError
from bnqa.files import read_text

MANIFEST = "manifest.json"
FORMAT = 2

Counts = dict[str, dict[str, int]]  # rows, by config and split
Dates = tuple[str, str]  # the first and the last day, in UTC


class File(Struct, frozen=True):
    sha256: str
    bytes: int


class Statistics(Struct, frozen=True):
    rows: int
    contexts: int
    means: dict[str, float]
    counts: dict[str, dict[str, int]]  # a column's values, and the licences of related documents


class Certificate(Struct, frozen=True, kw_only=True):
    """What an audit shows about one predictor's rows of one kind."""

    subject: str  # a dataset, or "translation"
    kind: str
    predictor: str
    target: float | None  # None where the settings accept the rows without a test
    confidence: float | None  # that all of the subject's certificates hold together
    random_share: float | None  # of the random strategy
    simulated: bool  # a simulated auditor judged some of its sample
    rows: int  # those that the claim is about: above the threshold, and not audited
    released: int = 0  # of those rows
    verdicts: int
    right: int  # of the audited rows above the threshold
    wrong: int
    caught: int  # of the planted errors
    missed: int


class Work(Struct, frozen=True, kw_only=True):
    """The work of invited people at one job, as far as it is in force."""

    job: str
    people: int
    items: int
    timed: int  # of the items
    hours: float
    dates: Dates


class Statement(Struct, frozen=True, kw_only=True):
    """The authors' part of the card, and the facts that only its data statement gives."""

    authors: tuple[str, ...] = ()
    contact: str = ""
    citation: str = ""
    sections: str = ""  # Markdown, as the answers are
    answers: dict[str, str] = {}  # by topic
    guidelines: list[tuple[str, list[str]]] = []  # each heading, with its rules as plain text
    work: list[Work] = []  # its last entry is the total
    has_other_work: bool = False  # imported labels and verdicts, by people who were not invited
    dates: dict[str, Dates] = {}  # of translating and of generating questions
    imported: dict[str, Dates] = {}  # by the import's name


class Background(Struct, frozen=True, kw_only=True):
    """The rows' provenance. Nothing here may be secret, a local path or an annotator's name."""

    statement: Statement = Statement()
    wiki_read: Dates | None = None  # changes with every build, so it makes no new release
    settings: dict[str, Any] = {}
    models: dict[str, list[str]] = {}
    certificates: list[Certificate] = []
    chat: list[dict[str, str]] = []  # each job's model and prompt template
    funnel: list[dict[str, Any]] = []
    agreement: dict[str, dict[str, Any]] = {}
    ratings: dict[str, Any] = {}


class Manifest(Background, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str
    version: str
    created: str
    bnqa: str
    fingerprint: str  # of the data and of what the card claims for it
    simulated: bool
    imports: dict[str, str]
    counts: Counts
    left_out: dict[str, dict[str, int]]
    removed_documents: dict[str, int]
    statistics: dict[str, Statistics]
    files: dict[str, File]


def version_number(name: str | None) -> int:
    """3 for v0003, and 0 for anything that is not a release's name."""
    return int(name[1:]) if name and re.fullmatch(r"v[0-9]{4,}", name) else 0


def describe(path: Path) -> File:
    with path.open("rb") as stream:
        return File(hashlib.file_digest(stream, "sha256").hexdigest(), path.stat().st_size)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    encoded = msgspec.json.encode(manifest, order="deterministic")
    (folder / MANIFEST).write_bytes(msgspec.json.format(encoded) + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise UserError(
            f"{folder} is not a release: it has no {MANIFEST}. "
            "Name a folder such as WORKSPACE/releases/v0001."
        )
    try:
        manifest = msgspec.json.decode(read_text(path, limit=2**24), type=Manifest)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{path}: not a release's manifest: {error}.") from error
    if manifest.format > FORMAT:
        raise UserError(f"{path}: format {manifest.format} needs a newer bnqa. Upgrade it.")
    return manifest
