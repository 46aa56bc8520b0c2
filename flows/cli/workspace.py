"""Commands that set up, build and inspect a workspace."""

import typer

commands = typer.Typer()
