"""Commands that move labels and translations in and out."""

import typer

commands = typer.Typer()
