"""Commands that score models."""

from pathlib import Path
from typing import Annotated

import typer

from bnqa.errors import UserError
from flows.cli.label.options import (
    EpochsOption,
    SetOption,
    chosen_columns,
    label_settings,
)
from flows.cli.options import (
    DEFAULT_WORKSPACE,
    ColumnOption,
    ForceOption,
    WorkspaceOption,
    print_json,
)

commands = typer.Typer()


@commands.command()
def evaluate(
    gold: Annotated[Path, typer.Argument(help="A SQuAD-style file, or a release's Parquet.")],
    predictions: Annotated[
        Path, typer.Argument(help="A table of id with answer or summary, or {id: text}.")
    ],
    columns: ColumnOption = None,
) -> None:
    """Score predictions: exact match, Bangla-aware F1 and ROUGE, from 0 to 100."""
    from tasks.evaluate import evaluation

    print_json(evaluation.evaluate(gold, predictions, chosen_columns(columns)))


@commands.command()
def baselines(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    release: Annotated[Path | None, typer.Option(help="A release; by default the newest.")] = None,
    train: Annotated[list[Path] | None, typer.Option(help="A SQuAD-style set; repeatable.")] = None,
    test: Annotated[list[Path] | None, typer.Option(help="The test file of each --train.")] = None,
    out: Annotated[Path | None, typer.Option(file_okay=False, help="The folder to write.")] = None,
    reader: Annotated[list[str] | None, typer.Option(help="Instead of mT5, mBERT, XLM-R.")] = None,
    summariser: Annotated[
        list[str] | None, typer.Option(help="Instead of the default five.")
    ] = None,
    train_items: Annotated[int, typer.Option(min=0, help="Sample each training set.")] = 0,
    test_items: Annotated[int, typer.Option(min=0, help="Sample each test set.")] = 0,
    chat: Annotated[
        bool, typer.Option("--chat", help="Also send the test sets to the workspace's chat model.")
    ] = False,
    epochs: EpochsOption = None,
    assignments: SetOption = None,
    force: ForceOption = False,
) -> None:
    """Test whether the pseudo-labels help, and write the thesis's tables. It resumes."""
    from bnqa.workspace import Workspace
    from flows.cli.outputs import claim_folder
    from flows.stages.label.baselines import newest_release, write_baselines
    from tasks.release.manifest import read_manifest

    if len(train or ()) != len(test or ()):
        raise UserError("Give one --test for each --train.")
    settings = label_settings(assignments, epochs=epochs)
    folder = out or Path("baselines")
    is_users_folder = bool(out or release or train)
    if release is None and not train:
        release = newest_release(Workspace.open(workspace))
        folder = out or workspace / "baselines" / release.name
    if is_users_folder:
        rows = read_manifest(release).fingerprint if release else None
        options = (settings.for_training(), rows, reader, summariser, train_items, test_items)
        claim_folder(folder, "baselines.md", [*(train or ()), *(test or ())], options, force=force)
    tables = write_baselines(
        folder,
        settings,
        release,
        list(zip(train or (), test or (), strict=True)),
        readers=reader or (),
        summarisers=summariser or (),
        train_items=train_items,
        test_items=test_items,
        chat=Workspace.open(workspace) if chat else None,
    )
    typer.echo(tables, nl=False)
