"""Commands that set up, build and inspect a workspace."""

import math
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from bnqa.errors import UserError
from bnqa.garbage import collector_paused
from bnqa.passwords import hide_passwords
from flows.cli.options import DEFAULT_WORKSPACE, LimitOption, WorkspaceOption, print_json

commands = typer.Typer()


@commands.command()
def demo(
    workspace: Annotated[Path, typer.Option(help="Where to build it.")] = Path("datasets/demo"),
) -> None:
    """Run the whole pipeline on the bundled sample."""
    from flows.cli.demo import run_demo

    run_demo(workspace)


@commands.command()
def init(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    contact: Annotated[str, typer.Option(help="Your e-mail address, for Wikimedia.")] = "",
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Let model-made labels stand in for people's.")
    ] = False,
) -> None:
    """Make a workspace with a commented bnqa.toml."""
    from bnqa.workspace import SETTINGS_FILE, Workspace
    from tasks.release.pages.own_sections import ask_authors

    if not contact and sys.stdin.isatty() and not (workspace / SETTINGS_FILE).exists():
        contact = typer.prompt("Your e-mail address, which Wikimedia asks for", "", err=True)
    Workspace.create(workspace, {"simulated": simulated, "wiki": {"contact": contact}})
    ask_authors(workspace)
    typer.echo(f"Wrote {workspace / SETTINGS_FILE}. Next: bnqa doctor --workspace {workspace}")


@commands.command()
def doctor(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Check the settings, the services, the disk and the device."""
    from bnqa.workspace import Workspace
    from flows.cli.doctor import examine

    failed = []
    for name, is_well, finding in examine(Workspace.open(workspace)):
        typer.echo(f"{'ok  ' if is_well else 'FAIL'}  {name}: {hide_passwords(finding)}")
        failed += [] if is_well else [name]
    if failed:
        raise UserError(f"These need attention: {', '.join(failed)}.")


@commands.command()
def build(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    nq: Annotated[
        list[str] | None, typer.Option(help="An NQ file, folder, glob or address. Repeatable.")
    ] = None,
    limit: LimitOption = None,
) -> None:
    """Run every stage on whatever has changed, and say what waits for people."""
    from bnqa.workspace import Workspace
    from flows.cli.report import print_status
    from flows.runtime.server import prefect_api
    from tasks.nq.sources import anchor, expand
    from tasks.wiki.client import require_contact

    opened = Workspace.open(workspace)
    # Mistakes that can be seen now are refused now, not after a long scan.
    sources = [anchor(source, Path.cwd()) for source in nq or ()]
    expand(sources)
    if any(source != hide_passwords(source) for source in sources):
        raise UserError(
            "An --nq address holds a password or token, which Prefect would store with the run. "
            "Set it as sources under [nq], or in BNQA_NQ__SOURCES."
        )
    if not (opened.settings.wiki.titles and opened.settings.wiki.pages):
        require_contact(opened.settings.wiki)
    with opened.exclusive():
        pass
    with prefect_api(opened.prefect_home):
        from flows import pipeline

        pipeline.build(str(opened.root), sources, limit)
    print_status(opened)


@commands.command()
def status(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the funnel, the queues and the next useful step."""
    # Nearly all of its time is imports. Collecting garbage and looking for plugins slow them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    with collector_paused(freeze=True):
        from bnqa.workspace import Workspace
        from flows.cli.report import print_status
        from flows.cli.status import status_of

        if as_json:
            print_json(status_of(Workspace.open(workspace)))
        else:
            print_status(Workspace.open(workspace))


@commands.command()
def plan(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    hours: Annotated[float, typer.Option(help="The hours of people's work to plan.")] = 8,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show what people's next hours of work would yield in each queue, and what to do first."""
    from bnqa.workspace import Workspace
    from flows.cli.plan import next_hours
    from flows.cli.report import print_plan

    if not 0 < hours < math.inf:
        raise UserError(f"--hours must be a number above 0, not {hours:g}.")
    (print_json if as_json else print_plan)(next_hours(Workspace.open(workspace), hours))
