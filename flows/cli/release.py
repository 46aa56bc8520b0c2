"""Commands for releases."""

import typer

commands = typer.Typer()
