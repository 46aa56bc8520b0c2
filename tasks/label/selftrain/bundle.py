"""Training on another machine: the job as one file, and the predictions made there."""

import logging
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace
from pydantic import ValidationError

from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.files import replacing
from bnqa.keys import digest
from bnqa.records import Document, Example
from bnqa.settings.label import BASES, LabelSettings
from tasks.certify.outcomes import Prediction
from tasks.label.selftrain.job import Job

FORMAT = 1
PREDICTIONS = "predictions"
LOCAL_FOLDER = "local folder "  # how a bundle's name for such a base model starts
_BATCH = 1024
_MAX_BYTES = 16 * 2**30

log = logging.getLogger("bnqa")


class _Contents(Struct):
    format: int
    key: str
    settings: dict[str, Any]
    documents: dict[str, Document]
    # Examples without their documents, each with those documents' ids.
    parts: dict[str, list[tuple[Example, list[str]]]]


class BundlePrediction(Struct, frozen=True):
    """A prediction, and the exact question and texts that it was made on."""

    question: str
    document_ids: tuple[str, ...]
    prediction: Prediction


def write_bundle(path: Path, job: Job, settings: LabelSettings, unlabelled: list[Example]) -> None:
    contents = _Contents(FORMAT, job.key(settings), settings.model_dump(), {}, {})
    for name, examples in (asdict(job) | {"unlabelled": unlabelled}).items():
        contents.parts[name] = []
        for example in examples:
            own = [document.id for document in example.documents]
            contents.documents.update(zip(own, example.documents, strict=True))
            contents.parts[name].append((replace(example, documents=()), own))
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
    ):
        file.writestr("bundle.json", msgspec.json.encode(contents))


def read_bundle(path: Path) -> tuple[Job, LabelSettings, list[Example]]:
    try:
        with zipfile.ZipFile(path) as file:
            if file.getinfo("bundle.json").file_size > _MAX_BYTES:
                raise UserError(f"{path}: larger than the limit of {_MAX_BYTES >> 30} GiB.")
            contents = msgspec.json.decode(file.read("bundle.json"), type=_Contents)
        if contents.format > FORMAT:
            raise UserError(f"{path} was made by a newer bnqa. Upgrade to use it.")
        parts = {
            name: [
                replace(example, documents=tuple(contents.documents[one] for one in own))
                for example, own in rows
            ]
            for name, rows in contents.parts.items()
        }
        unlabelled = parts.pop("unlabelled")
        settings = LabelSettings(**{"small_reader": ""} | contents.settings)
        job = Job(**parts)
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        TypeError,
        msgspec.DecodeError,
        ValidationError,
    ) as error:
        raise UserError(
            f"{path}: not a whole training bundle ({error}). Export it again."
        ) from error
    if job.key(settings) != contents.key:
        raise UserError(f"{path}: its labels or texts were changed after export. Export it again.")
    return job, settings, unlabelled


def train_bundle(path: Path, folder: Path, bases: Mapping[str, str]) -> None:
    """Train, then predict every unlabelled item. `bases` say where the base models are here."""
    job, settings, unlabelled = read_bundle(path)
    for name in BASES:
        if name not in bases and getattr(settings, name).startswith(LOCAL_FOLDER):
            raise UserError(
                f"The workspace that exported {path} has a folder as its `{name}`. "
                f"Copy that folder here, and name it with --{name.replace('_', '-')}."
            )
    from tasks.label.labeller import load_labeller
    from tasks.label.selftrain.loop import self_train

    key = job.key(settings)
    self_train(job, settings.model_copy(update=bases), folder, key)
    for number, batch in enumerate(batched(unlabelled, _BATCH)):
        texts = [tuple(document.id for document in one.documents) for one in batch]
        name = digest([(one.id, one.question) for one in batch], texts)
        part = folder / PREDICTIONS / f"{key}-{name}.json"
        if not part.exists():
            predictions = load_labeller(folder).predict(batch)
            made = list(map(BundlePrediction, (one.question for one in batch), texts, predictions))
            with replacing(part) as scratch:
                scratch.write_bytes(msgspec.json.encode(made))
        log.info("Predicted %d of %d", number * _BATCH + len(batch), len(unlabelled))


def read_predictions(folder: Path, key: str) -> list[BundlePrediction]:
    made = []
    for part in sorted((folder / PREDICTIONS).glob(f"{key}-*.json")):
        try:
            made += msgspec.json.decode(part.read_bytes(), type=list[BundlePrediction])
        except msgspec.DecodeError as error:
            raise UserError(f"{part} is damaged: {error}. Delete it, or copy it again.") from error
    return made
