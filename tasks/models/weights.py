"""Saved weights: one safetensors file, whose metadata holds a JSON card that describes them."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from bnqa.errors import UserError
from bnqa.files import replacing

Card = TypeVar("Card")

_FAULTS = (SafetensorError, msgspec.DecodeError, KeyError, TypeError, ValueError, RuntimeError)


def save_weights(path: Path, card: object, weights: Mapping[str, Tensor]) -> None:
    tensors = {name: weight.detach().cpu().contiguous() for name, weight in weights.items()}
    with replacing(path) as scratch:
        # Several metadata entries would be written in random order, so version 1 is left implicit.
        save_file(tensors, scratch, {"card": msgspec.json.encode(card).decode()})


@contextmanager
def load_weights(
    path: Path, kind: type[Card], command: str
) -> Iterator[tuple[Card, dict[str, Tensor]]]:
    """An error within the block, such as weights of the wrong shape, is reported as damage too."""
    if not path.is_file():
        raise UserError(f"{path.parent} holds no {path.stem}. Make one with: {command}")
    try:
        with safe_open(path, "pt") as stored:
            metadata = stored.metadata() or {}
        if int(metadata.get("version", 1)) > 1:
            raise UserError(f"{path} was made by a newer bnqa. Upgrade to use it.")
        # A labeller from 0.3.0 has its card's one field directly in the metadata.
        card = metadata.get("card") or msgspec.json.encode(metadata)
        yield msgspec.json.decode(card, type=kind), load_file(path)
    except _FAULTS as error:
        raise UserError(
            f"{path} is damaged ({error}). Copy it again, or delete it and train again."
        ) from error


def layers_of(encoder: Any) -> nn.ModuleList:
    depth = encoder.config.num_hidden_layers
    stacks = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    layers = max(stacks, key=lambda stack: len(stack) == depth, default=None)
    if layers is None:
        raise UserError(f"{encoder.name_or_path} is not a stack of transformer layers.")
    return layers


def train_top(encoder: Any, share: float) -> nn.Module:
    """Freeze all but the top `share` of the layers, and return the lowest that is trained."""
    layers = layers_of(encoder)
    trained = layers[-max(round(len(layers) * share), 1) :]
    encoder.requires_grad_(False)
    trained.requires_grad_(True)
    return trained[0]


def trainable(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def _base_fingerprint(model: nn.Module) -> dict[str, str]:
    frozen = (weight for weight in model.parameters() if not weight.requires_grad)
    sample = next(frozen).detach().flatten()[: 2**16].float().cpu()
    return {"base": hashlib.sha256(sample.numpy().tobytes()).hexdigest()}


def save_fine_tuned(model: nn.Module, path: Path) -> None:
    """Save only the trained weights: LaBSE's frozen word embeddings alone take 1.5 GB."""
    save_weights(path, _base_fingerprint(model), trainable(model))


def load_fine_tuned(model: nn.Module, path: Path) -> None:
    with load_weights(path, dict, "bnqa train") as (card, weights):
        if card != _base_fingerprint(model) or weights.keys() != trainable(model).keys():
            raise UserError(f"{path} was trained on another version of its base model.")
        model.load_state_dict(weights, strict=False)
