"""Commands for the web app."""

import typer

commands = typer.Typer()
