"""What the store remembers of the labeller, and what that leaves to do."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection

from bnqa.keys import digest
from bnqa.settings.label import BASES, LabelSettings
from bnqa.store.database import get_metadata, set_metadata
from bnqa.store.retractions.reader import LABELLER, has_learnt_retracted_work
from bnqa.store.splits import count_moves
from bnqa.workspace import Workspace
from flows.stages.label.inputs import Gold, Labelled
from tasks.label.card import CARD_FILE, read_card, write_card

REPORT = "labeller"

_LEARNT_FROM = ("train", "imported", "validation")


class Trained(Struct, frozen=True):
    """A model, and what it was trained from."""

    key: str
    settings: str
    marks: dict[str, list[str]]
    moves: int = 0  # `count_moves` when its data was read


class State(Struct):
    model: Trained | None = None
    earlier: list[str] = []  # models kept, the newest first
    unfinished: str | None = None
    exported: list[Trained] = []  # bundles that may come back


def read_state(db: Connection) -> State:
    return msgspec.convert(get_metadata(db, LABELLER, {}), State)


def write_state(db: Connection, state: State) -> None:
    set_metadata(db, LABELLER, state)


def marks(labels: Sequence[Gold]) -> list[str]:
    return sorted(one.mark for one in labels)


def settings_key(settings: LabelSettings) -> str:
    return digest(settings.for_training())


def trained_from(key: str, settings: LabelSettings, labelled: Labelled, moves: int) -> Trained:
    learnt = {use: marks(labelled[use]) for use in _LEARNT_FROM}
    return Trained(key, settings_key(settings), learnt, moves)


def changes(before: Sequence[str], now: Sequence[Gold]) -> int:
    """How many labels were added, corrected or withdrawn."""
    old, new = set(before), set(marks(now))
    return max(len(new - old), len(old - new))


def has_leaked(workspace: Workspace, model: Trained, labelled: Labelled) -> bool:
    """A page that it may have seen, or a label that it learnt, has become held out since."""
    with workspace.store.read() as db:
        if count_moves(db) > model.moves:
            return True
    taught = {*model.marks["train"], *model.marks["imported"]}
    return not taught.isdisjoint(marks(labelled["held_out"]))


def rests_on_retracted_work(workspace: Workspace, model: Trained) -> bool:
    with workspace.store.read() as db:
        return has_learnt_retracted_work(db, model.marks.values())


def is_usable(workspace: Workspace, model: Trained, labelled: Labelled) -> bool:
    is_saved = (workspace.models / model.key / CARD_FILE).exists()
    is_spoilt = has_leaked(workspace, model, labelled) or rests_on_retracted_work(workspace, model)
    return is_saved and not is_spoilt


def is_outgrown(model: Trained, settings: LabelSettings, labelled: Labelled) -> bool:
    return model.settings != settings_key(settings) or any(
        changes(before, labelled[use])
        >= max(settings.retrain_growth * max(len(before), settings.min_gold), 1)
        for use, before in model.marks.items()
    )


def with_bases(workspace: Workspace) -> dict[str, Any]:
    """Where this workspace's base models are."""
    bases = workspace.settings.label.model_dump(include=set(BASES))
    return {name: workspace.model_name(base) for name, base in bases.items() if base}


def relocate_bases(workspace: Workspace, model: Trained) -> None:
    """A labeller has its base models' full paths, which change when the workspace is moved."""
    folder = workspace.models / model.key
    if model.settings == settings_key(workspace.settings.label):
        card = read_card(folder)
        if (here := msgspec.structs.replace(card, **with_bases(workspace))) != card:
            write_card(folder, here)
