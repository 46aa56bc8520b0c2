"""The provenance of a release's rows, without any private data."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal, get_origin

import msgspec
from pydantic import BaseModel
from sqlalchemy import Connection, select

from bnqa.records import CHAT
from bnqa.settings.label import BASES
from bnqa.store.agreement import agreement, rating_results
from bnqa.store.database import get_metadata
from bnqa.store.funnel import funnel
from bnqa.store.schema.audit import audit_batches
from bnqa.store.schema.chat import chat_prompts
from bnqa.store.schema.core import items, wordings
from bnqa.store.schema.nq import translations
from bnqa.store.splits import read_shares
from bnqa.workspace import Workspace
from flows.stages.release.statement import read_statement, wiki_dates
from tasks.release.manifest import Background, Certificate, Statement

_SECTIONS = ("translate", "related", "label", "questions", "release")
_HUB_NAME = re.compile(r"\w[\w.-]{0,95}(/\w[\w.-]{0,95})?", re.ASCII)
_LOCAL = "a local model or file"
_JOBS = {"translated": "translation", "generated": "question generation"}
_ENGINES = {"google": "Google Cloud Translation", "file": "a file of translations"}


def read_background(
    db: Connection, workspace: Workspace, certificates: list[Certificate], own: Statement
) -> Background:
    sections = {name: getattr(workspace.settings, name) for name in _SECTIONS}
    labeller = get_metadata(db, "labeller", {})
    networks = {
        name.replace("_", " "): [_public_model(labeller[name], workspace)]
        for name in BASES
        if labeller.get("model") and labeller.get(name)
    }
    chat = _chat_prompts(db, workspace)
    return Background(
        statement=read_statement(db, workspace, own),
        wiki_read=wiki_dates(db),
        settings={name: _public_settings(one, workspace) for name, one in sections.items()}
        | {"splits": read_shares(db)._asdict()},
        models=_models(db, workspace, chat) | networks,
        chat=chat,
        certificates=certificates,
        funnel=msgspec.to_builtins(funnel(db)),
        agreement={task: msgspec.to_builtins(agreement(db, task)) for task in ("single", "multi")},
        ratings=msgspec.to_builtins(rating_results(db)),
    )


def _chat_prompts(db: Connection, workspace: Workspace) -> list[dict[str, str]]:
    """The chat models and prompts whose answers reached an audit, or that translated."""
    is_audited = chat_prompts.c.key.in_(select(audit_batches.c.model))
    is_used = is_audited | (f"{CHAT} " + chat_prompts.c.key).in_(select(translations.c.engine))
    found = []
    for job, model, prompt in db.execute(
        select(*chat_prompts.c["job", "model", "prompt"]).where(is_used)
    ):
        untagged = re.sub(r":[\w.-]+$", "", model)  # as in gemma3:27b
        is_public = _public_model(untagged, workspace) == untagged
        found.append((job, model if is_public else _LOCAL, prompt))
    return [{"job": job, "model": model, "prompt": prompt} for job, model, prompt in sorted(found)]


def _models(
    db: Connection, workspace: Workspace, chat: list[dict[str, str]]
) -> dict[str, list[str]]:
    authors = select(items.c.question_source, wordings.c.author).join_from(wordings, items)
    authors = authors.where(wordings.c.action == "proposed", wordings.c.made_by != "human")
    models = defaultdict(set)
    for one in chat:
        models[one["job"]].add(f"{one['model']} (a chat model; its prompt is in manifest.json)")
    for source, author in db.execute(authors.distinct()):
        if source in _JOBS and not author.startswith(f"{CHAT} "):
            name = author.partition(" ")[0]  # a prompt may follow
            models[_JOBS[source]].add(_ENGINES.get(name) or _public_model(name, workspace))
    return {job: sorted(names) for job, names in sorted(models.items())}


def _public_model(name: str, workspace: Workspace) -> str:
    """A Hub name as it is. A path can name a person or a machine."""
    if _HUB_NAME.fullmatch(name) and not (Path(name).exists() or workspace.path(name).exists()):
        return name
    return _LOCAL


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
        elif isinstance(value, str) and value and name.endswith(("model", *BASES)):
            public[name] = _public_model(value, workspace)
    return public
