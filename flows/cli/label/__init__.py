"""Commands for the labeller."""

import typer

from flows.cli.label import bundle, scoring, training

commands = typer.Typer()
commands.add_typer(training.commands)
commands.add_typer(scoring.commands)
commands.add_typer(bundle.commands, name="bundle")
