"""A trained labeller's folder: labeller.json, and the trained weights of its networks."""

from pathlib import Path

import msgspec
from msgspec import Struct, field

from bnqa.audit.kinds import Kind
from bnqa.errors import UserError
from bnqa.files import read_text, replacing
from bnqa.records import LabelKind
from tasks.certify.certificates import Certificate, Step

FORMAT = 1
CARD_FILE = "labeller.json"
READER_FILE = "reader.safetensors"
SMALL_READER_FILE = "small-reader.safetensors"
SUMMARISER_FILE = "summariser.safetensors"

Weights = dict[str, float]


class Selector(Struct, frozen=True):
    """The linear model that selects the sentences of one kind of summary."""

    weights: Weights
    keep: float  # a sentence's least probability, as a share of the best sentence's
    narrows: bool = False  # an older labeller selects as it did when it was certified


class ConfidenceModel(Struct, frozen=True, kw_only=True):
    """The linear models that turn the networks' outputs into a prediction and its confidence."""

    kinds: tuple[LabelKind, ...]  # only the kinds of answer in its training labels are predicted
    unanswerable: Weights
    single: Selector
    multi: Selector
    confidence: dict[Kind, Weights]


class Round(Struct, frozen=True, kw_only=True):
    """One round's results on validation, from 0 to 1."""

    round: int
    pseudo_labels: int  # how many pseudo-labelled items it was trained on
    f1: float | None
    exact_match: float | None
    summary_f1: float | None
    precision: float | None  # of the predictions that the strategy would take as pseudo-labels
    kept: bool = True


class Card(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    key: str = ""  # of the labels, texts and settings that it was trained on
    reader: str
    reader_layers: int | None = None  # an older labeller has all the layers of its base
    small_reader: str = ""
    small_reader_layers: int | None = None
    summariser: str
    passages: int
    stops_early: bool = False  # an older labeller reads as it did when it was certified
    is_quantized: bool = False  # on a CPU; an older labeller is not, for the same reason
    ranker: Weights
    confidence_model: ConfidenceModel = field(name="judge")
    round: int = 0
    rounds: tuple[Round, ...] = ()
    steps: dict[Kind, list[Step]] = {}
    certificates: dict[Kind, Certificate] = {}
    longest_text: int = 0  # the longest certified text, in characters; 0 sets no limit

    @property
    def weight_files(self) -> list[str]:
        return [READER_FILE, SUMMARISER_FILE, *([SMALL_READER_FILE] if self.small_reader else [])]


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    if not path.is_file():
        raise UserError(f"{folder} is not a trained labeller: it has no {CARD_FILE}.")
    try:
        fields = msgspec.json.decode(read_text(path, limit=2**24), type=dict)
        if msgspec.convert(fields.get("format"), int) > FORMAT:
            raise UserError(f"{path} was made by a newer bnqa. Upgrade to use it.")
        return msgspec.convert(fields, Card)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is damaged: {error}.") from error


def write_card(folder: Path, card: Card) -> None:
    with replacing(folder / CARD_FILE) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(card)))
