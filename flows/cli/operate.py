"""Commands for nightly operation."""

import typer

commands = typer.Typer()
