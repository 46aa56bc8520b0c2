"""Commands for the labeller."""

import typer

commands = typer.Typer()
