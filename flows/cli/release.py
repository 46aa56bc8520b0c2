"""Commands that write, check, compare and publish releases."""

import os
from pathlib import Path
from typing import Annotated

import typer

from bnqa.errors import UserError
from bnqa.garbage import collector_paused
from flows.cli.options import DEFAULT_WORKSPACE, WorkspaceOption, print_json

commands = typer.Typer()

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A release's folder.")]
_SHOWN = 5


@commands.command()
def release(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    after: Annotated[int, typer.Option(min=0, max=99_999, help="Use a number above this one.")] = 0,
) -> None:
    """Write a release, if anything has changed, and print the newest one's folder."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them slows the start
    with collector_paused(freeze=True):
        from bnqa.store.database import get_metadata
        from bnqa.workspace import Workspace
        from flows.runtime.run import Run, log
        from flows.stages.release import stage

        run = Run(Workspace.open(workspace))
        with run.workspace.exclusive():
            before = stage.versions(run.workspace)
            folder = stage.release(run, after=after)
    with run.store.read() as db:
        note = get_metadata(db, stage.NOTE, {"rows": {}, "left_out": {}})
    for config, counts in note["rows"].items():
        log.info("%s: %s", config, _listed(counts))
    for dataset, reasons in note["left_out"].items():
        log.info("left out of %s: %s", dataset, _listed(reasons))
    if folder is None or not note["rows"]:
        raise UserError(
            "Nothing can be released yet: no label qualifies. `bnqa status` shows the next step."
        )
    if folder.name in before:
        log.info("Nothing has changed since %s.", folder.name)
    typer.echo(folder)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())


@commands.command()
def verify(
    folder: Folder,
    benchmark: Annotated[
        list[Path] | None,
        typer.Option(
            help="A SQuAD-style test set that training rows must not overlap. Repeatable."
        ),
    ] = None,
) -> None:
    """Check a release: checksums, schemas, offsets, NFC, and leaks between splits."""
    from tasks.release.leaks import Benchmarks
    from tasks.release.verify import verify as check

    verdict = check(folder, Benchmarks(benchmark or ()))
    verdict.require(f"{folder} fails these checks")
    typer.echo(f"{folder}: {verdict.rows:,} rows checked, no faults.")


@commands.command()
def diff(
    old: Annotated[Path, typer.Argument(metavar="A", help="The earlier release's folder.")],
    new: Annotated[Path, typer.Argument(metavar="B", help="The later release's folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Every id, as one JSON object.")] = False,
) -> None:
    """Tell which rows were added, removed and changed between two releases."""
    from tasks.release.diff import diff as compare

    found = compare(old, new)
    if as_json:
        print_json(found)
        return
    for config, changes in found.items():
        changed = [f"{name} ({', '.join(columns)})" for name, columns in changes.changed.items()]
        kinds = {"added": changes.added, "removed": changes.removed, "changed": changed}
        totals = ", ".join(f"{len(ids):,} {kind}" for kind, ids in kinds.items())
        typer.echo(f"{config}: {totals}, {changes.unchanged:,} the same")
        for kind, ids in kinds.items():
            if ids:
                more = f" and {len(ids) - _SHOWN:,} more" if len(ids) > _SHOWN else ""
                typer.echo(f"  {kind}: {', '.join(ids[:_SHOWN])}{more}")


@commands.command()
def publish(
    folder: Folder,
    repo: Annotated[str, typer.Option(help="The dataset's name on the Hub: OWNER/NAME.")],
    public: Annotated[
        bool, typer.Option("--public", help="Allow a public repository, new or existing.")
    ] = False,
) -> None:
    """Verify a release and upload it to the Hugging Face Hub."""
    from tasks.release.publish import publish as upload

    typer.echo(upload(folder, repo, public=public))
