"""How a release's rows came about, with nothing in it that should not be made public."""

import re
from pathlib import Path
from typing import Any, Literal, get_origin

import msgspec
from pydantic import BaseModel
from sqlalchemy import Connection, select

from bnqa.store.funnel import funnel
from bnqa.store.tables import wordings
from bnqa.workspace import Workspace
from tasks.release.manifest import Background

_SECTIONS = ("translate", "related", "label", "questions", "release")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def read_background(db: Connection, workspace: Workspace) -> Background:
    sections = {name: getattr(workspace.settings, name) for name in _SECTIONS}
    return Background(
        settings={name: _public_settings(one, workspace) for name, one in sections.items()},
        models=_models(db, workspace),
        labeller=read_labeller(db, workspace),
        funnel=msgspec.to_builtins(funnel(db)),
    )


def read_labeller(db: Connection, workspace: Workspace) -> dict[str, Any]:
    return {}


def _models(db: Connection, workspace: Workspace) -> dict[str, list[str]]:
    machines = select(wordings.c.author).where(wordings.c.made_by == "model").distinct()
    models = {"translation": {_public_model(name, workspace) for name in db.scalars(machines)}}
    return {job: sorted(names) for job, names in models.items() if names}


def _public_model(name: str, workspace: Workspace) -> str:
    """A Hub name as it is. A path can name a person or a machine."""
    is_local = Path(name).exists() or workspace.path(name).exists()
    return name if _HUB_NAME.fullmatch(name) and not is_local else "a local model or file"


def _public_settings(section: BaseModel, workspace: Workspace) -> dict[str, Any]:
    """Numbers, switches, fixed choices and model names. Any other text may be private."""
    public: dict[str, Any] = {}
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if name.startswith("google_"):  # the user's account and budget
            continue
        if isinstance(value, BaseModel):
            public[name] = _public_settings(value, workspace)
        elif isinstance(value, int | float) or get_origin(field.annotation) is Literal:
            public[name] = value
        elif isinstance(value, str) and value and name.endswith("model"):
            public[name] = _public_model(value, workspace)
    return public
