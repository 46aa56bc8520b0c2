"""The last stage: write a release if its rows, or what its card says of them, have changed."""

import shutil
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from annotation.audit.batches import open_audits
from bnqa import __version__
from bnqa.errors import UserError
from bnqa.garbage import collector_paused
from bnqa.keys import digest
from bnqa.store.database import get_metadata, set_metadata
from bnqa.store.journal import read_complete
from bnqa.workspace import Workspace
from flows.runtime.pool import process_pool
from flows.runtime.run import Run, log
from flows.stages.release.background import read_background
from flows.stages.release.certificates import read_certificates, released
from flows.stages.release.history import apply_released_splits
from flows.stages.release.inputs import Inputs, load_texts, read_inputs
from flows.stages.release.statement import read_own_part, statement_inputs
from tasks.release.candidates import Policy
from tasks.release.manifest import (
    Certificate,
    describe,
    read_manifest,
    version_number,
)
from tasks.release.pages.own_sections import ask_authors, missing_parts

NOTE = "release"
ROWS_FOR_TWO_PROCESSES = 20_000  # with fewer, a process takes longer to start than it saves


def release(run: Run, *, after: int = 0) -> Path | None:
    """The newest release's folder, written now if needed. None until there is a row to release.

    Its number is above `after`, even if that takes a new release with the same rows.
    """
    workspace = run.workspace
    apply_released_splits(run, versions(workspace))
    open_audits(workspace)  # verdicts given since the last build count
    scratch = _scratch(workspace)
    try:
        with collector_paused(), read_complete(run.store) as db:  # labels and rows form no cycles
            last = get_metadata(db, NOTE, {})
            inputs = read_inputs(db)
            if not inputs.stored and not last:
                return None
            ask_authors(workspace.root)
            certificates = read_certificates(db, run.settings.label)
            key = _key(db, workspace, inputs, certificates)
            note = last
            newest = _newest(workspace)
            if (key, newest) != (last.get("key"), last.get("version")) or _is_taken(newest, after):
                note = _write(db, workspace, inputs, certificates, scratch, last, after)
                note["key"] = key
        if note != last:
            with run.store.write() as db:
                set_metadata(db, NOTE, note)
        apply_released_splits(run, versions(workspace))  # now, while pyarrow is loaded
        _prune(workspace, scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    newest = _newest(workspace)
    return workspace.releases / newest if newest else None


def versions(workspace: Workspace) -> list[str]:
    """The workspace's releases, oldest first."""
    names = [path.name for path in workspace.releases.glob("v*") if path.is_dir()]
    return sorted(filter(version_number, names), key=version_number)


def _is_taken(version: str | None, after: int) -> bool:
    return after > 0 and version_number(version) <= after


def _newest(workspace: Workspace) -> str | None:
    return max(versions(workspace), key=version_number, default=None)


def _scratch(workspace: Workspace) -> Path:
    """An empty folder, from which one rename makes a release. A killed run's is cleared."""
    for folder in (workspace.cache, workspace.releases):
        folder.mkdir(exist_ok=True)
    same_disk = workspace.cache.stat().st_dev == workspace.releases.stat().st_dev
    scratch = (workspace.cache if same_disk else workspace.releases) / ".partial-release"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    return scratch


def _key(
    db: Connection, workspace: Workspace, inputs: Inputs, certificates: Mapping[str, Certificate]
) -> str:
    settings = workspace.settings
    return digest(
        __version__,  # a newer bnqa may choose other rows
        inputs.checksum(),
        settings.simulated,
        settings.release.model_dump(exclude={"keep"}),
        [describe(path) for path in workspace.benchmark_files()],
        certificates,
        statement_inputs(db, workspace),
    )


def _write(
    db: Connection,
    workspace: Workspace,
    inputs: Inputs,
    certificates: Mapping[str, Certificate],
    scratch: Path,
    last: dict[str, Any],
    after: int,
) -> dict[str, Any]:
    # Loading pyarrow would take a run with nothing to do longer than all the rest.
    from flows.stages.leaks import read_leak_check
    from tasks.release.writing.selection import Selection
    from tasks.release.writing.write import write_data, write_pages

    own = read_own_part(db, workspace)
    settings, candidates = workspace.settings, inputs.candidates()
    simulated = frozenset(key for key, one in certificates.items() if one.simulated and one.target)
    policy = Policy(settings.release, settings.simulated, simulated)
    for name in policy.settings.imports.keys() - {one.origin for one in candidates}:
        log.warning(
            "release: release.imports names %s, but no import of that name has labels", name
        )
    check = read_leak_check(db, workspace)
    selection = Selection(policy, check, partial(load_texts, db))
    log.info("release: choosing rows from %s labels", f"{len(candidates):,}")
    rows = selection.rows(candidates)
    with process_pool(1) if len(candidates) >= ROWS_FOR_TWO_PROCESSES else nullcontext() as pool:
        data = write_data(scratch, rows, check.benchmarks, simulated=policy.simulated, pool=pool)
    version = _newest(workspace)
    # A number is never used twice, even where its release was deleted.
    number = max(version_number(version), last.get("number", 0), after)
    if data.counts:
        used = released(certificates, selection.certified())
        background = read_background(db, workspace, used, own)
        has_changed = data.fingerprint(policy, background) != _fingerprint(workspace, version)
        if has_changed or _is_taken(version, after):
            number += 1
            version = f"v{number:04}"
            data.findings.require("No release was written, as it failed these checks")
            write_pages(scratch, data, selection, background, version=version)
            scratch.rename(workspace.releases / version)
            log.info("release: wrote %s", workspace.releases / version)
            for missing in () if policy.simulated else missing_parts(own):
                log.info("release: %s", missing)
    left_out = selection.reasons()
    return {"version": version, "number": number, "rows": data.counts, "left_out": left_out}


def _fingerprint(workspace: Workspace, version: str | None) -> str | None:
    try:
        return read_manifest(workspace.releases / version).fingerprint if version else None
    except UserError as error:
        log.warning("release: %s", error)
        return None


def _prune(workspace: Workspace, scratch: Path) -> None:
    if keep := workspace.settings.release.keep:
        scratch.mkdir(exist_ok=True)
        for version in versions(workspace)[:-keep]:
            # Moved away first, so that a kill leaves no half release behind.
            (workspace.releases / version).rename(scratch / version)
            log.info("release: removed %s, as release.keep is %d", version, keep)
