"""Commands for the web app."""

import signal
import sys
from enum import StrEnum
from typing import Annotated

import typer

from flows.cli.options import DEFAULT_WORKSPACE, WorkspaceOption

commands = typer.Typer()

NameArgument = Annotated[str, typer.Argument(help="The person's name. No release shows it.")]


class Role(StrEnum):
    annotator = "annotator"
    admin = "admin"


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Run the web app in which people verify, label and review."""
    from annotation.web import server
    from bnqa.workspace import Workspace

    for number in (signal.SIGTERM, signal.SIGHUP):  # a normal exit checkpoints the store
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda *_: sys.exit())
    server.serve(Workspace.open(workspace), host, port)


@commands.command()
def invite(
    name: NameArgument,
    role: Annotated[
        Role | None,
        typer.Option(
            help="An admin also adjudicates and sees the dashboard.",
            show_default="annotator, or the role that they have",
        ),
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print a person's sign-in link. It replaces any that they had."""
    from annotation import people
    from annotation.web.address import is_loopback, public_address
    from bnqa.workspace import Workspace

    opened = Workspace.open(workspace)
    with opened.store.write(keep_tally=True) as db:
        is_known = people.find(db, name) is not None
        person, token = people.invite(db, name, role.value if role else None)
        address = public_address(db, opened.settings.annotation)
    notes = [f"{person.name} ({person.role}) has the pseudonym {person.author}."]
    if is_known:
        notes.append("Their earlier link no longer works.")
    notes.append("This link signs them in while `bnqa serve` runs.")
    if is_loopback(address):
        notes.append("It opens only on this machine: for others, set url under [annotation].")
    typer.echo("\n".join(notes), err=True)
    typer.echo(f"{address}/join/{token}")


@commands.command()
def revoke(name: NameArgument, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """End a person's sign-in link at once. Their work stays."""
    from annotation import people
    from bnqa.workspace import Workspace

    with Workspace.open(workspace).store.write(keep_tally=True) as db:
        person = people.revoke(db, name)
    typer.echo(f"{person.name} can no longer sign in.")
