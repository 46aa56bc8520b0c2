"""A trained labeller, which predicts answers and summaries with their confidence."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from itertools import starmap, zip_longest
from pathlib import Path
from threading import Lock

from msgspec.structs import replace

from bnqa.batching import batched
from bnqa.records import Example
from tasks.certify.certificates import accepts
from tasks.certify.outcomes import Prediction, predicted_rows
from tasks.label import confidence
from tasks.label.card import READER_FILE, SMALL_READER_FILE, SUMMARISER_FILE, Card, read_card
from tasks.label.confidence import Observation
from tasks.label.reader import answers
from tasks.label.reader.network import Reader
from tasks.label.reader.reading import read
from tasks.label.summary.summaries import Shortlist, candidates, embedded, narrowed
from tasks.label.summary.summariser import embedder_of, new_summariser
from tasks.models.encoder import Embedder
from tasks.models.weights import load_fine_tuned

CHUNK = 64
# A Dask worker's threads share one labeller.
_LOCK = Lock()


def text_length(example: Example) -> int:
    return len(example.document.text)


class Labeller:
    def __init__(self, folder: Path, card: Card) -> None:
        self.folder, self.card = folder, card

    def _load_reader(self, base: str, layers: int | None, file: str) -> Reader:
        reader = Reader(base, layers=layers)
        load_fine_tuned(reader, self.folder / file)
        return reader.freeze(quantized=self.card.is_quantized)

    @cached_property
    def reader(self) -> Reader:
        return self._load_reader(self.card.reader, self.card.reader_layers, READER_FILE)

    @cached_property
    def small_reader(self) -> Reader | None:
        base, layers = self.card.small_reader, self.card.small_reader_layers
        return self._load_reader(base, layers, SMALL_READER_FILE) if base else None

    @cached_property
    def embedder(self) -> Embedder:
        model = new_summariser(self.card.summariser)
        load_fine_tuned(model, self.folder / SUMMARISER_FILE)
        return embedder_of(model, quantized=self.card.is_quantized)

    def load(self) -> None:
        """Load every network now, and not on first use."""
        _ = self.reader, self.small_reader, self.embedder

    def _candidates(
        self, example: Example, answer: answers.Answer | None, *, is_narrow: bool
    ) -> Shortlist:
        found = candidates(example, self.card.ranker, answer.places if answer else [])
        if not is_narrow:
            return found
        selector = confidence.selector_for(self.card.confidence_model, example)
        return narrowed(example, found, selector, answer.best.place if answer else None)

    def observe(
        self, examples: Sequence[Example], *, summaries: bool = True, is_narrow: bool = False
    ) -> list[Observation]:
        """A narrow shortlist is quicker, but has only the sentences that this card may select."""
        observations: list[Observation] = []
        card = self.card
        for chunk in batched(examples, CHUNK):
            with _LOCK:
                readings = read(
                    self.reader,
                    chunk,
                    card.ranker,
                    card.passages,
                    small_reader=self.small_reader,
                    stops_early=card.stops_early,
                )
                found = [
                    answers.choose(example, reading, card.confidence_model.kinds)
                    for example, reading in zip(chunk, readings, strict=True)
                ]
                chosen = map(partial(self._candidates, is_narrow=is_narrow), chunk, found)
                lists = embedded(self.embedder, chunk, list(chosen)) if summaries else ()
            observations += starmap(Observation, zip_longest(found, lists))
        return observations

    def is_certified_for(self, example: Example) -> bool:
        """A certificate measured on paragraphs does not apply to whole articles."""
        return not self.card.longest_text or text_length(example) <= self.card.longest_text

    def decide(self, example: Example, observed: Observation) -> Prediction:
        prediction = confidence.predict(self.card.confidence_model, example, observed)
        certificates = self.card.certificates if self.is_certified_for(example) else {}
        taken = [
            accepts(certificates, example.id, one) for one in predicted_rows(example, prediction)
        ]
        return replace(prediction, accepted=taken[0], summary_accepted=taken[-1])

    def predict(self, examples: Sequence[Example], *, summaries: bool = True) -> list[Prediction]:
        observed = self.observe(examples, summaries=summaries, is_narrow=True)
        return list(map(self.decide, examples, observed))


@lru_cache(maxsize=1)
def _with_weights(folder: Path, _key: str) -> Labeller:
    return Labeller(folder, read_card(folder))


def load_labeller(folder: Path | str) -> Labeller:
    """The labeller in a folder. The last one used keeps its networks loaded."""
    card = read_card(Path(folder))
    labeller = _with_weights(Path(folder).resolve(), card.key)
    labeller.card = card
    return labeller
