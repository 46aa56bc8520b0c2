"""Write the thesis's baseline tables for a release, or for SQuAD-style files."""

from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from bnqa.errors import UserError
from bnqa.files import replacing
from bnqa.settings.label import LabelSettings
from bnqa.store.database import get_metadata
from bnqa.workspace import Workspace
from flows.runtime.run import Run, log
from flows.stages.chat import chat_predictor

if TYPE_CHECKING:
    from tasks.evaluate.baseline_sets import Set


def newest_release(workspace: Workspace) -> Path:
    with workspace.store.read() as db:
        version = get_metadata(db, "release", {}).get("version")
    if not version:
        raise UserError(f"{workspace.root} has no release yet. Run: bnqa release")
    return workspace.releases / version


def write_baselines(
    out: Path,
    settings: LabelSettings,
    release: Path | None,
    files: Sequence[tuple[Path, Path]] = (),
    *,
    readers: Sequence[str] = (),
    summarisers: Sequence[str] = (),
    train_items: int = 0,
    test_items: int = 0,
    chat: Workspace | None = None,
) -> str:
    """Write baselines.md and baselines.json, and return the Markdown.

    With `chat`, that workspace's chat model is scored too, from its budget.
    """
    from tasks.evaluate.baseline_sets import read_sets
    from tasks.evaluate.pseudo_label_gain import nothing_to_compare

    sets = read_sets(release, files, train_items, test_items)
    for reason in filter(None, map(nothing_to_compare, chain(*sets))):
        log.info("%s", reason)  # now, and not only after hours of training
    from tasks.evaluate.baseline_models import Runner
    from tasks.evaluate.baseline_tables import render
    from tasks.evaluate.baselines import READERS, SUMMARISERS, run_baselines

    # First, so that a fault of the server shows before hours of training.
    answers, summaries = _chat_rows(chat, *sets) if chat else ([], {})
    results = run_baselines(
        Runner(settings, out), *sets, readers or READERS, summarisers or SUMMARISERS
    )
    results["answers"] += answers
    for name, row in summaries.items():
        results["summaries"][name].append(row)
    tables = render(results)
    texts = {"json": msgspec.json.format(msgspec.json.encode(results)), "md": tables.encode()}
    for suffix, text in texts.items():
        with replacing(out / f"baselines.{suffix}") as scratch:
            scratch.write_bytes(text)
    log.info("Wrote %s", out / "baselines.md")
    return tables


def _chat_rows(
    workspace: Workspace, answer_sets: Sequence["Set"], summary_sets: Sequence["Set"]
) -> tuple[list[Any], dict[str, Any]]:
    from tasks.evaluate.baselines import predictor_rows

    settings = workspace.settings.chat
    if settings.missing:
        raise UserError(f"--chat needs {' and '.join(settings.missing)} under [chat].")
    predictor = chat_predictor(workspace)
    with closing(predictor.session):
        return predictor_rows(settings.model, predictor, answer_sets, summary_sets)


def score_baselines(run: Run) -> None:
    release = newest_release(run.workspace)
    write_baselines(run.workspace.root / "baselines" / release.name, run.settings.label, release)
