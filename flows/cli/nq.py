"""The nq command."""

import typer

commands = typer.Typer()
