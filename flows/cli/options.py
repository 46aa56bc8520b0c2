"""What the commands share."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

DEFAULT_WORKSPACE = Path("datasets/bangla-nq")

WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", envvar="BNQA_WORKSPACE", help="The workspace's folder.")
]


def print_json(value: Any) -> None:
    """One line of UTF-8 JSON on standard output."""
    typer.echo(msgspec.json.encode(value))
