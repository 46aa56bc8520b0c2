"""`bnqa.open_workspace`."""

import os
from typing import Any, get_args

import msgspec
import pandas as pd

from bnqa.errors import UserError
from bnqa.records import Task
from bnqa.store.journal import read_complete
from bnqa.workspace import Workspace
from flows.api import frames
from flows.api.arguments import StrPath, as_path
from flows.cli.options import DEFAULT_WORKSPACE
from flows.cli.status import status_of


class WorkspaceReader:
    """A workspace, from `open_workspace`. Each call reads it as it is then, and changes no work."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.root = workspace.root

    def __repr__(self) -> str:
        return f"bnqa.open_workspace({str(self.root)!r})"

    def status(self) -> pd.DataFrame:
        """The table of `bnqa status`: each stage's `in`, `out`, `waiting` and `dropped`."""
        status = status_of(self._workspace)
        rows = [
            row | {"dropped": sum(stage.dropped.values()), "reasons": row["dropped"]}
            for stage, row in zip(status.funnel, status.funnel_rows(), strict=True)
        ]
        return pd.DataFrame(rows)

    def status_details(self) -> dict[str, Any]:
        """What `bnqa status --json` prints: the `queues`, `audits`, `release` and `next_step`."""
        return msgspec.json.decode(msgspec.json.encode(status_of(self._workspace)))

    def items(self, *, context: bool = False) -> pd.DataFrame:
        """One row for each question, dropped ones too. `context` adds its article's text."""
        with read_complete(self._workspace.store) as db:
            return frames.read_items(db, context=context)

    def labels(
        self, task: Task = "single", *, everyone: bool = False, context: bool = False
    ) -> pd.DataFrame:
        """One row for each item that has a settled label or a pseudo-label.

        Args:
            task: "single" for answers and summaries on one article, "multi" for those on several.
            everyone: Give each author's latest label instead, also where they disagree.
            context: Add the texts, as `context` for "single" and as `documents` for "multi".
        """
        if task not in get_args(Task):
            raise UserError(f'task should be "single" or "multi", not {task!r:.40}.')
        with read_complete(self._workspace.store) as db:
            return frames.read_labels(db, task, everyone=everyone, context=context)


def open_workspace(folder: StrPath | None = None) -> WorkspaceReader:
    """Open a workspace for reading. People and builds may go on working in it.

    Args:
        folder: By default that of the commands: `BNQA_WORKSPACE`, or else `datasets/bangla-nq`.

    Raises:
        UserError: If the folder is not a workspace.
    """
    if folder is None:
        folder = os.environ.get("BNQA_WORKSPACE") or DEFAULT_WORKSPACE
    return WorkspaceReader(Workspace.open(as_path(folder, "The workspace")))
