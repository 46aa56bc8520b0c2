"""Commands for nightly operation."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from bnqa.errors import UserError
from flows.cli.options import DEFAULT_WORKSPACE, WorkspaceOption

commands = typer.Typer()


@commands.command()
def deploy(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    port: Annotated[int, typer.Option(min=1, max=65535, help="For Prefect's UI and API.")] = 4200,
    gpu_worker: Annotated[
        bool, typer.Option(help="Also work the pool bnqa-gpu, unless another machine does.")
    ] = True,
) -> None:
    """Start a local Prefect server, pools and worker, and deploy the nightly build and the rest."""
    from bnqa.workspace import Workspace
    from flows.runtime import deploy as deployment

    deployment.deploy(Workspace.open(workspace), port=port, gpu_worker=gpu_worker)


@commands.command()
def use_store(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Use the store that the settings select from now on, and create it if it is missing."""
    from bnqa.workspace import Workspace

    opened = Workspace.open(workspace, mode="accept")
    typer.echo(f"{opened.root} now uses {opened.store.name}. No work was copied or deleted.")


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The backup to write.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Save all human work, with the texts it was made on and the settings, in one file."""
    from annotation.guidelines.files import read_team_files
    from bnqa.store.backups.files import back_up
    from bnqa.workspace import Workspace
    from tasks.release.pages.own_sections import CARD_FILE, read_card_file

    if file.exists():
        raise UserError(f"{file} exists already. A backup never replaces a file: name a new one.")
    opened = Workspace.open(workspace, mode="existing")
    # Without [run]: it may hold a password, and a restored copy must not share the old store.
    settings = opened.settings.model_dump(mode="json", exclude_defaults=True, exclude={"run"})
    files = read_team_files(opened.root)
    try:
        files[CARD_FILE] = read_card_file(opened.root)
    except UserError as error:
        typer.echo(f"Left out of the backup: {error}", err=True)
    back_up(opened.store, settings, file, files)
    typer.echo(f"Wrote {file}")


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `bnqa backup`.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Add a backup's work to a workspace, made if it is missing. Nothing there is overwritten."""
    from annotation.audit.settling import settle
    from annotation.guidelines.files import restore_team_files
    from annotation.queues.tally import count_ahead
    from bnqa.store.backups.files import Backup
    from bnqa.workspace import SETTINGS_FILE, Workspace
    from tasks.release.pages.own_sections import CARD_FILE, restore_card_file

    with closing(Backup(file)) as saved:
        if (workspace / SETTINGS_FILE).exists():
            opened = Workspace.open(workspace, mode="restore")
        else:
            opened = Workspace.create(workspace, saved.settings, mode="restore")
        if saved.settings.get("simulated") and not opened.settings.simulated:
            raise UserError(f"{file} is of a simulated workspace, and {workspace} is a real one.")
        with opened.exclusive():
            added = saved.merge_into(opened.store)
            settle(opened)
        restore_team_files(opened.root, saved.files)
        restore_card_file(opened.root, saved.files.get(CARD_FILE))
    typer.echo(
        "Added "
        + ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in added.items())
        + "."
    )
    typer.echo("Sign-in links are not restored: give each person a new one with `bnqa invite`.")
    count_ahead(opened)
