"""Commands that train a labeller, and predict with one."""

from pathlib import Path
from typing import Annotated

import typer

from bnqa.errors import UserError
from flows.cli.label.options import (
    EpochsOption,
    OutOption,
    ReaderOption,
    SetOption,
    SmallReaderOption,
    SummariserOption,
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


@commands.command("self-train")
def self_train(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    force: Annotated[bool, typer.Option(help="Train even with few new labels.")] = False,
) -> None:
    """Train on the workspace's gold labels, predict, and open and settle audits."""
    from annotation.audit.report import read_audits
    from bnqa.store.database import get_metadata
    from bnqa.workspace import Workspace
    from flows.runtime.run import Run
    from flows.stages.label import audit, chat, predictions, state, suggest, train

    run = Run(Workspace.open(workspace))
    with run.workspace.exclusive():
        train.self_train(run, force=force)
        predictions.predict(run)
        chat.predict_with_chat(run)
        audit.audit(run)
        suggest.suggest(run)
    with run.store.read() as db:
        print_json(get_metadata(db, state.REPORT) | {"audits": read_audits(db)})


@commands.command()
def train(
    files: Annotated[
        list[Path], typer.Argument(help="SQuAD-style files, or a release's train.parquet.")
    ],
    out: OutOption,
    reader: ReaderOption = None,
    small_reader: SmallReaderOption = None,
    summariser: SummariserOption = None,
    epochs: EpochsOption = None,
    assignments: SetOption = None,
    columns: ColumnOption = None,
    force: ForceOption = False,
) -> None:
    """Train and certify a labeller. Run it again to resume."""
    from bnqa.formats.training_sets import read_training_set
    from flows.cli.outputs import claim_folder
    from tasks.label.card import CARD_FILE

    bases = {"reader": reader, "small_reader": small_reader, "summariser": summariser}
    settings = label_settings(assignments, epochs=epochs, **bases)
    chosen = chosen_columns(columns)
    examples, by_models = read_training_set(files, chosen)
    if not any(one.label and one.label.kind != "unsure" for one in examples + by_models):
        raise UserError(f"{', '.join(map(str, files))}: no question has an answer to train on.")
    options = (settings.for_training(), chosen.headers) if columns else settings.for_training()
    claim_folder(out, CARD_FILE, files, options, force=force)
    from tasks.label.selftrain import standalone

    card = standalone.train(examples, settings, out, by_models)
    print_json({"round": card.round, "rounds": card.rounds, "certificates": card.certificates})


@commands.command()
def predict(
    folder: Annotated[Path, typer.Argument(help="A trained labeller.")],
    file: Annotated[Path, typer.Argument(help="A SQuAD-style file, or a release's Parquet.")],
    columns: ColumnOption = None,
) -> None:
    """Print an answer, a summary and a confidence for each question, as JSON lines."""
    from tasks.evaluate.prediction_rows import predict_rows, read_questions
    from tasks.label.card import read_card

    read_card(folder)
    questions = read_questions(file, chosen_columns(columns))
    from tasks.label.labeller import load_labeller

    for row in predict_rows(load_labeller(folder), questions):
        print_json(row)
