"""A model as one safetensors file: 16-bit weights, and a card that describes them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from bnqa.errors import UserError
from bnqa.files import replacing

Card = TypeVar("Card")

FORMAT = 1
_FAULTS = (SafetensorError, msgspec.DecodeError, KeyError, TypeError, ValueError, RuntimeError)


def save_weights(path: Path, card: object, weights: Mapping[str, Tensor]) -> None:
    halved = {name: weight.cpu().half().contiguous() for name, weight in weights.items()}
    with replacing(path) as scratch:
        save_file(
            halved, scratch, {"version": str(FORMAT), "card": msgspec.json.encode(card).decode()}
        )


@contextmanager
def load_weights(
    path: Path, kind: type[Card], making: str
) -> Iterator[tuple[Card, dict[str, Tensor]]]:
    """Weights that do not fit the card, found within the block, are reported as damage too."""
    if not path.is_file():
        raise UserError(f"{path.parent} holds no {path.stem}. Make one with: {making}")
    try:
        with safe_open(path, "pt") as stored:
            notes = stored.metadata()
        if int(notes["version"]) > FORMAT:
            raise UserError(f"{path} was made by a later version of bnqa. Upgrade to use it.")
        yield msgspec.json.decode(notes["card"], type=kind), load_file(path)
    except _FAULTS as error:
        raise UserError(f"{path} is damaged ({error}). Delete it and train again.") from error
