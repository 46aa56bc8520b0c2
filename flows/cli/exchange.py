"""Commands that move labels, translations, predictions and verdicts in and out."""

import gc
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import typer

from bnqa.errors import UserError
from flows.cli.options import (
    DEFAULT_WORKSPACE,
    ColumnOption,
    ForceOption,
    WorkspaceOption,
    print_json,
)

commands = typer.Typer()

FileArgument = Annotated[
    Path, typer.Argument(help="SQuAD .json, .jsonl, .csv, .tsv or .xlsx, with .gz or without.")
]


@commands.command("import")
def import_(
    file: FileArgument,
    kind: Annotated[
        Literal["labels", "translations", "predictions"], typer.Option(help="What to read.")
    ] = "labels",
    made_by: Annotated[
        Literal["human", "model"] | None,
        typer.Option(help="Whose work it is. People's, unless the file says otherwise."),
    ] = None,
    verified: Annotated[
        bool, typer.Option("--verified", help="A person has checked the file's translations.")
    ] = False,
    name: Annotated[
        str | None,
        typer.Option(help="The import's name, by default the file's. Reuse it for a correction."),
    ] = None,
    author: Annotated[str | None, typer.Option(help="The invited person who did the work.")] = None,
    articles: Annotated[
        Path | None,
        typer.Option(help="A table of title and text: the articles that the offsets point into."),
    ] = None,
    columns: ColumnOption = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Overrule verdicts, rulings and the author's later work."),
    ] = False,
    skip_unknown: Annotated[
        bool, typer.Option("--skip-unknown", help="Leave out rows whose id no item has.")
    ] = False,
    take_back: Annotated[
        bool, typer.Option("--take-back", help="Retract the import of this name and author.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and write nothing.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the whole report as JSON.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Import labels, translations, predictions or verdicts: the whole file, or nothing."""
    from annotation.exchange import importing, taking_back
    from annotation.exchange.audits.importing import take_back_verdicts
    from annotation.exchange.audits.reading import lease_ids
    from annotation.exchange.predictions import importing as predicted
    from annotation.queues.tally import count_ahead
    from bnqa.workspace import Workspace

    gc.set_threshold(100_000)  # every row is kept to the end, so collecting finds nothing
    opened = Workspace.open(workspace)
    for_labels = {"--verified": verified, "--articles": articles, "--replace": replace}
    if kind == "predictions":
        _refuse(for_labels | {"--author": author, "--made-by human": made_by == "human"}, kind)
    if take_back:
        if kind == "predictions":
            named, count = predicted.take_back_predictions(opened, file, name=name, dry_run=dry_run)
            counts = {"predictions": count}
        elif ids := lease_ids(file):
            count = take_back_verdicts(opened, file, ids, author=author, dry_run=dry_run)
            named, counts = file.name, {"verdicts": count}
        else:
            named, labels, wordings = taking_back.take_back(
                opened, file, name=name, author=author, replace=replace, dry_run=dry_run
            )
            counts = {"labels": labels, "wordings": wordings}
        result: object = {"name": named, "dry_run": dry_run} | counts
        taken = " and ".join(f"{count:,} {what}" for what, count in counts.items())
        lines = [f"{'Would take' if dry_run else 'Took'} back {taken} of “{named}”."]
    else:
        if kind == "predictions":
            report = predicted.import_predictions(
                opened, file, name=name, columns=columns, skip_unknown=skip_unknown, dry_run=dry_run
            )
        else:
            report = importing.import_file(
                opened,
                file,
                kind=kind,
                made_by=made_by,
                verified=verified,
                name=name,
                author=author,
                articles=articles,
                columns=columns,
                replace=replace,
                skip_unknown=skip_unknown,
                dry_run=dry_run,
            )
        result, lines = report, report.lines()
    if json:
        print_json(result)
    else:
        typer.echo("\n".join(lines))
    if not dry_run:
        count_ahead(opened)


def _refuse(options: Mapping[str, object], what: str) -> None:
    if given := [name for name, value in options.items() if value]:
        raise UserError(f"{' and '.join(given)} cannot be used with {what}.")


@commands.command()
def export(
    file: FileArgument,
    kind: Annotated[
        Literal["labels", "translations", "unlabelled"], typer.Option(help="What to write.")
    ] = "labels",
    split: Annotated[
        Literal["train", "calibration", "validation", "test"] | None,
        typer.Option(help="One split only. calibration is an old name for part of train."),
    ] = None,
    batch: Annotated[
        Literal["verify", "answer", "audit"] | None,
        typer.Option(help="Waiting work for an offline annotator, to import when it is done."),
    ] = None,
    size: Annotated[int, typer.Option(min=1, help="The most questions in the batch.")] = 100,
    days: Annotated[
        float, typer.Option(min=0, max=365, help="How long nobody else is given the batch's items.")
    ] = 14,
    release: Annotated[Path | None, typer.Option(help="A release to export instead.")] = None,
    config: Annotated[
        str | None,
        typer.Option(help="The release's config; qa by default. retrieval writes a BEIR folder."),
    ] = None,
    force: ForceOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Export labels, translations, unlabelled questions, a batch of waiting work, or a release."""
    from annotation.exchange import batches
    from annotation.exchange.audits.exporting import export_audit
    from bnqa.files import refuse_existing
    from bnqa.workspace import Workspace
    from flows.stages.release import exporting

    if sum(map(bool, (batch, release, kind != "labels"))) > 1:
        raise UserError("Choose one of --kind, --batch and --release.")
    if (batch and split) or (config and not release):
        raise UserError("--config goes with --release, and --split does not go with --batch.")
    if kind == "unlabelled" and split in ("validation", "test"):
        raise UserError("Held-out questions are not exported for a model to label.")
    if config != "retrieval":
        refuse_existing(file, force=force)
    chosen = "train" if split == "calibration" else split
    if release and config == "retrieval":
        count = exporting.export_retrieval(release, file, split=chosen, force=force)
    elif release:
        count = exporting.export_release(release, file, config=config or "qa", split=chosen)
    elif batch == "audit":
        count = export_audit(Workspace.open(workspace), file, size=size, days=days)
    elif batch:
        count = batches.export_batch(
            Workspace.open(workspace), file, batch, size=size, days=days, force=force
        )
    elif kind == "unlabelled":
        count = exporting.export_unlabelled(Workspace.open(workspace), file)
    elif kind == "translations":
        count = exporting.export_translations(Workspace.open(workspace), file, split=chosen)
    else:
        count = exporting.export_labels(Workspace.open(workspace), file, split=chosen)
    typer.echo(f"Wrote {count:,} questions to {file}.")
