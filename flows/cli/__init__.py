"""The `bnqa` command. Each command imports what it needs, so that `--help` stays quick."""

import gc
import os
import sys
import traceback

import typer

from bnqa.errors import UserError
from bnqa.passwords import hide_passwords
from flows.cli import clean, exchange, label, nq, operate, questions, release, team, workspace
from flows.runtime.logs import heartbeat, log_to_stderr

app = typer.Typer(
    help="Build Bangla QA and query-based summary datasets from Natural Questions and Wikipedia.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (workspace, team, exchange, label, release, questions, nq, clean, operate):
    app.add_typer(module.commands)


# These wait for people, or run flows, whose stages log their own progress.
_MAY_BE_SILENT = ("init", "serve", "deploy", "build", "demo")


@app.callback()
def _around_command(context: typer.Context) -> None:
    if (name := context.invoked_subcommand) and name not in _MAY_BE_SILENT:
        context.with_resource(heartbeat(name))


def main() -> None:
    # Each failure is told once, below. Prefect's own account of it goes to its UI.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    # At the usual 700, the search for cycles takes a fifth of importing torch and transformers.
    gc.set_threshold(20_000)
    log_to_stderr()
    try:
        app(prog_name="bnqa")
    except (UserError, OSError) as error:
        sys.exit(hide_passwords(f"bnqa: {error}"))
    except MemoryError:
        sys.exit("bnqa: out of memory. Finished work is kept: free some, and run this again.")
    except Exception:
        sys.exit(hide_passwords(traceback.format_exc()))
