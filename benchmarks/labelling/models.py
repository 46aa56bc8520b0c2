"""The trained models and their costly readings, which the benchmarks share through a cache.

Variables such as BNQA_LABEL__SEED and BNQA_LABEL__READER choose another run, with its own cache.
"""

import inspect
import logging
import pickle
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.labelling import data
from bnqa.batching import batched
from bnqa.files import replacing
from bnqa.keys import digest
from bnqa.records import Example, LabelKind
from bnqa.settings import Settings
from bnqa.settings.label import LabelSettings
from tasks.certify.outcomes import Prediction
from tasks.evaluate.scores import Pair, answer_text, answer_texts
from tasks.label import confidence
from tasks.label.card import ConfidenceModel
from tasks.label.reader import answers
from tasks.label.reader.network import Reader, layers_to_keep
from tasks.label.reader.reading import Reading, read
from tasks.label.reader.training import train_reader, warm_start_reader
from tasks.label.retrieval import ranking
from tasks.label.summary.summariser import embedder_of, new_summariser, train_summariser
from tasks.models import weights
from tasks.models.encoder import Embedder

T = TypeVar("T")

SETTINGS = Settings().label
_CHANGES = SETTINGS.model_dump(exclude_defaults=True)
CACHE = Path(__file__).parents[1] / ".cache" / "labelling" / (digest(_CHANGES) if _CHANGES else "")
SUMMARISER_LABELS = 400
SMALL = "small-reader"
READERS = ("reader", SMALL)
_READING_CODE = digest(Path(inspect.getfile(read)).read_text())

logging.basicConfig(format="%(asctime)s %(message)s")
log = logging.getLogger("bnqa")
log.setLevel(logging.INFO)


def cached(name: str, make: Callable[[], T]) -> T:
    path = CACHE / f"{name}.pickle"
    if not path.exists():
        value = make()
        with replacing(path) as scratch:
            scratch.write_bytes(pickle.dumps(value))
    return pickle.loads(path.read_bytes())


def trained(name: str, model: T, train: Callable[[Any, Path], None]) -> T:
    path, checkpoint = CACHE / f"{name}.safetensors", CACHE / f"{name}.checkpoint"
    if not path.exists():
        started = time.process_time()
        train(model, checkpoint)
        weights.save_fine_tuned(model, path)
        checkpoint.unlink(missing_ok=True)
        log.info("%s: trained in %.0f core-seconds", name, time.process_time() - started)
    weights.load_fine_tuned(model, path)
    return model


def settings_of(name: str) -> LabelSettings:
    return SETTINGS.for_small_reader() if name == SMALL else SETTINGS


def new_reader(name: str = "reader") -> Reader:
    base = settings_of(name).reader
    return Reader(base, layers=layers_to_keep(base), seed=SETTINGS.seed)


def reader(labels: int, name: str = "reader") -> Reader:
    """A default reader, trained on the first `labels` gold passages alone."""
    gold = data.passages()[0][:labels]
    return trained(
        f"{name}-{labels}",
        new_reader(name),
        lambda model, checkpoint: train_reader(model, gold, settings_of(name), checkpoint),
    )


def _english(name: str) -> list[Example]:
    if name == SMALL:
        return data.english(1, 12)[: SETTINGS.small_warm_start]
    return data.english(1 / 4, 7)[: SETTINGS.english_warm_start]


def workspace_reader(name: str = "reader", *, is_first: bool = False) -> Reader:
    """A default workspace's, with every label or its first `min_gold`. SQuAD replaces NQ."""
    settings = settings_of(name)
    gold = data.passages()[0][: settings.min_gold] if is_first else data.every_label()
    warm = trained(
        f"{name}-english",
        new_reader(name),
        lambda model, checkpoint: warm_start_reader(model, _english(name), settings, checkpoint),
    )
    return trained(
        f"{name}-{'first' if is_first else 'all'}",
        warm,
        lambda model, checkpoint: train_reader(model, gold, settings, checkpoint),
    )


@cache
def embedder() -> Embedder:
    gold = data.passages()[0][:SUMMARISER_LABELS]
    model = trained(
        "summariser",
        new_summariser(SETTINGS.summariser),
        lambda model, checkpoint: train_summariser(model, gold, SETTINGS, checkpoint),
    )
    return embedder_of(model, quantized=True)


class Readings:
    """A labeller's readings. Its readers are loaded only if some are not in the cache."""

    def __init__(self, name: str, make: Callable[..., Reader], *, is_alone: bool = False) -> None:
        """`make` gives the reader, or with `SMALL` the small one."""
        has_small = SETTINGS.small_reader and not is_alone
        self.name, self.reader = name, cache(lambda: make().freeze(quantized=True))
        self.small_reader = cache(lambda: make(SMALL).freeze(quantized=True) if has_small else None)

    def read(self, examples: Sequence[Example], passages: int = SETTINGS.passages) -> list[Reading]:
        small = self.small_reader()
        return read(self.reader(), examples, ranking.WEIGHTS, passages, small_reader=small)

    def __call__(
        self, examples: Sequence[Example], passages: int = SETTINGS.passages
    ) -> list[Reading]:
        found = []
        for batch in batched(examples, 50):
            asked = [(one.id, len(one.document.text)) for one in batch]
            key = digest(asked, passages, ranking.WEIGHTS, _READING_CODE)
            found += cached(f"readings/{self.name}-{key}", partial(self.read, batch, passages))
        return found

    def observations(self, examples: Sequence[Example]) -> confidence.Observations:
        return [
            (one, confidence.Observation(answers.choose(one, reading, ("span",)), None))
            for one, reading in zip(examples, self(examples), strict=True)
        ]

    def confidence_model(self, validation: Sequence[Example]) -> ConfidenceModel:
        kinds: set[LabelKind] = {one.label.kind for one in validation if one.label}
        return confidence.fit_confidence_model(tuple(kinds), self.observations(validation))

    def predict(self, fitted: ConfidenceModel, examples: Sequence[Example]) -> list[Prediction]:
        return [confidence.predict(fitted, *pair) for pair in self.observations(examples)]


MAIN = Readings("1000", partial(reader, 1000))
ALONE = Readings("1000-alone", partial(reader, 1000), is_alone=True)
FIRST = Readings("first", partial(workspace_reader, is_first=True))
FULL = Readings("all", workspace_reader)


def pairs(examples: Sequence[Example], predictions: Sequence[Prediction]) -> list[Pair]:
    return [
        Pair(one.page, answer_text(one, predicted.label), answer_texts(one, one.label))
        for one, predicted in zip(examples, predictions, strict=True)
    ]
