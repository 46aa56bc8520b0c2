"""The options that the labeller's commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bnqa.errors import UserError

if TYPE_CHECKING:
    from bnqa.formats.chosen_columns import ChosenColumns
    from bnqa.settings.label import LabelSettings

OutOption = Annotated[Path, typer.Option(file_okay=False, help="The folder to write.")]
ReaderOption = Annotated[
    str | None, typer.Option(help="The reader's base: a Hub model or a folder.")
]
SmallReaderOption = Annotated[
    str | None, typer.Option(help='The small reader\'s base; "" trains none.')
]
SummariserOption = Annotated[str | None, typer.Option(help="The sentence-transformers base.")]
EpochsOption = Annotated[int | None, typer.Option(min=1, help="Passes over the labels.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any setting of the label table; repeatable."),
]


def base_models(**given: str | None) -> dict[str, str]:
    """Make folders absolute, so that the labeller finds them from any working folder."""
    return {
        name: str(Path(base).resolve()) if Path(base).is_dir() else base
        for name, base in given.items()
        if base
    }


def chosen_columns(assignments: list[str] | None) -> "ChosenColumns":
    from bnqa.formats.chosen_columns import ChosenColumns
    from bnqa.formats.squad import COLUMNS

    return ChosenColumns.parse(assignments, COLUMNS)


def label_settings(assignments: list[str] | None, **options: Any) -> "LabelSettings":
    """The defaults, overridden by BNQA_LABEL__ variables and then by the command's options."""
    from pydantic import ValidationError

    from bnqa.settings import Settings
    from bnqa.settings.label import BASES, LabelSettings

    given = {name: value for name, _, value in (one.partition("=") for one in assignments or ())}
    given |= {name: value for name, value in options.items() if value is not None}
    try:
        settings = LabelSettings.model_validate(Settings().label.model_dump() | given)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise UserError(f"The setting {fault['loc'][-1]}: {cause}.") from error
    return settings.model_copy(update=base_models(**settings.model_dump(include=set(BASES))))
