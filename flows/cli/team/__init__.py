"""Commands for the web app and the people who work in it."""

import typer

from flows.cli.team import browse, people, retract, serve

commands = typer.Typer()
for module in (serve, browse, people, retract):
    commands.add_typer(module.commands)
