"""Commands for question generation."""

import typer

commands = typer.Typer()
