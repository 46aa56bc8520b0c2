"""Take an import back, by appending retractions of its rows."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select, union

from annotation.exchange.identity import Import, Request, known_imports, only_one
from annotation.exchange.importing import request_for
from annotation.exchange.options import TASKS
from annotation.exchange.planning import BATCH
from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.store.history import (
    current_wording,
    in_force,
    label_histories,
    latest_labels,
    standing_wordings,
    wording_histories,
)
from bnqa.store.journal import Changes, write_atomically
from bnqa.store.retractions import retract_label, retract_wording
from bnqa.store.retractions.conditions import ignoring_people
from bnqa.store.schema.core import labels, wordings
from bnqa.workspace import Workspace


def take_back(
    workspace: Workspace,
    path: Path,
    *,
    name: str | None = None,
    author: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> tuple[str, int, int]:
    """The import's name, and how many labels and wordings were taken back."""
    with workspace.importing():
        with workspace.store.read() as db:
            request = request_for(db, workspace, path, name, author)
            chosen = _choose(known_imports(db, request.name), request)
            batches = list(_retractions(db, chosen, replace=replace)) if chosen else []
        if not (chosen and batches):
            by = f" by {author}" if author else ""
            raise UserError(f"Nothing stands from an import named “{request.name}”{by}.")
        batches[0].imports.append(chosen.record("labels", "human", None, time.time()))
        if not dry_run:
            write_atomically(workspace.store, batches)
    labelled = {(one.item_id, one.task, one.author) for some in batches for one in some.labels}
    return chosen.name, len(labelled), sum(len(some.wordings) for some in batches)


def _choose(known: list[Import], request: Request) -> Import | None:
    named = [one for one in known if request.name in (one.name, one.id)]
    found = [one for one in named if request.author in (None, one.author)]
    if not found:
        return None
    if all(one.is_format_1 for one in found):  # they share an id, so only an author can choose
        found = [one for one in found if one.author is None] or found
    chosen = only_one(found, request)
    is_another_file = chosen.folder not in (None, request.folder) and request.path.exists()
    if is_another_file and not (request.is_name_given or request.author):
        raise UserError(
            f"{request.path}: the import “{chosen.name}” came from another folder, "
            f"{chosen.folder}. To take that one back, add --name '{chosen.name}'."
        )
    return chosen


def _retractions(db: Connection, chosen: Import, *, replace: bool) -> Iterator[Changes]:
    touched = (select(table.c.item_id).where(chosen.has_key(table)) for table in (labels, wordings))
    for ids in batched(db.scalars(union(*touched)).all(), BATCH):
        # Rows retracted with their author go too, or `retract --undo` would bring them back.
        wording_history = wording_histories(db, ids)
        stated = (standing_wordings(ignoring_people(its)) for its in wording_history.values())
        worded = [row for rows in stated for row in rows if chosen.owns(row)]
        histories = [one for task in TASKS for one in label_histories(db, ids, task).values()]
        for history in histories if worded and not replace else ():
            _refuse_lost_answers(
                chosen, standing_wordings(wording_history[history[0].item_id]), history
            )
        # A ruling that the import retracted counts again. Its own retracted rows do not.
        labelled = [
            row
            for history in histories
            for row in in_force(ignoring_people(history))
            if chosen.owns(row) and (row.label or row.adjudicates)
        ]
        if rows := worded + labelled:
            yield Changes(
                as_of=max(time.time(), *(row.created_at for row in rows)),
                wordings=[retract_wording(row, f"retract:{row.key}") for row in worded],
                labels=[retract_label(row, f"retract:{row.key}") for row in labelled],
            )


def _refuse_lost_answers(chosen: Import, worded: list[Any], history: list[Any]) -> None:
    """Refuse to change or reject a question that people answered outside the import."""
    others = [row for row in history if row.made_by == "human" and not chosen.owns(row)]
    if not others or not (now := current_wording(worded)) or not chosen.owns(now):
        return
    then = current_wording([row for row in worded if not chosen.owns(row)])
    if then and then.text == now.text and then.action != "rejected":
        return
    if any(row in others and row.question == now.text for row in latest_labels(history)):
        raise UserError(
            f"People have answered questions as “{chosen.name}” worded them, such as item "
            f"{now.item_id}. Nothing was taken back. Add --replace to take it back, and to send "
            "those answers back for a second look."
        )
