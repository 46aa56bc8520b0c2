"""Commands for training on another machine."""

from pathlib import Path
from typing import Annotated

import typer

from flows.cli.label.options import (
    OutOption,
    base_models,
)
from flows.cli.options import (
    DEFAULT_WORKSPACE,
    ForceOption,
    WorkspaceOption,
)

commands = typer.Typer(
    help="Train on another machine, and import the result.", no_args_is_help=True
)


@commands.command("export")
def export_bundle(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The bundle to write, a zip file.")],
    force: ForceOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Write the training labels and the unlabelled pool to one file."""
    from bnqa.files import refuse_existing
    from bnqa.workspace import Workspace
    from flows.runtime.run import Run
    from flows.stages.label.bundle import export_bundle

    refuse_existing(file, force=force)
    run = Run(Workspace.open(workspace))
    with run.workspace.exclusive():
        export_bundle(run, file)


@commands.command("train")
def train_bundle(
    file: Annotated[Path, typer.Argument(help="From `bnqa bundle export`.")],
    out: OutOption,
    reader: Annotated[str | None, typer.Option(help="The reader's base on this machine.")] = None,
    small_reader: Annotated[str | None, typer.Option(help="The same for the small reader.")] = None,
    summariser: Annotated[str | None, typer.Option(help="The same for the summariser.")] = None,
    force: ForceOption = False,
) -> None:
    """Self-train on a bundle and predict its pool, with no workspace. Run it again to resume."""
    from flows.cli.outputs import claim_folder
    from tasks.label.card import CARD_FILE
    from tasks.label.selftrain.bundle import train_bundle

    claim_folder(out, CARD_FILE, [file], None, force=force)
    bases = base_models(reader=reader, small_reader=small_reader, summariser=summariser)
    train_bundle(file, out, bases)


@commands.command("import")
def import_bundle(
    folder: Annotated[Path, typer.Argument(help="From `bnqa bundle train`.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Check the result against the workspace's texts, store its predictions, and open audits."""
    from bnqa.workspace import Workspace
    from flows.runtime.run import Run
    from flows.stages.label.bundle import import_result

    run = Run(Workspace.open(workspace))
    with run.workspace.exclusive():
        import_result(run, folder)
