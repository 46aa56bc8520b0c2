"""The command that takes a person's work out of force."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated

import typer

from bnqa.errors import UserError
from flows.cli.options import DEFAULT_WORKSPACE, WorkspaceOption

commands = typer.Typer()

_NAMES = {"questions": "written questions"}


def _listed(counts: Mapping[str, int]) -> str:
    def named(kind: str, count: int) -> str:
        plural = _NAMES.get(kind, kind.replace("_", " "))
        return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"

    return ", ".join(named(*pair) for pair in counts.items())


def _seconds(date: str | None) -> float:
    try:
        return 0.0 if date is None else datetime.fromisoformat(date.strip()).timestamp()
    except (ValueError, OverflowError):
        raise UserError(
            f"--since needs a date such as 2027-01-31 or '2027-01-31 14:00', not “{date:.40}”."
        ) from None


@commands.command()
def retract(
    name: Annotated[str, typer.Argument(help="A name or a pseudonym that `bnqa people` lists.")],
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Only work saved from this local date or time on."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Bring the retracted work back.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how much.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Take a person's labels, verdicts and other work out of force. No row is deleted."""
    from annotation import people
    from annotation.audit.report import read_audits
    from annotation.audit.settling import settle
    from annotation.exchange.audits.updating import unless_running
    from annotation.queues.tally import count_ahead
    from annotation.team import retracting
    from bnqa.store.retractions.reader import is_reader_distrusted
    from bnqa.store.retractions.scope import Scope, count_work
    from bnqa.workspace import Workspace

    start, opened = _seconds(since), Workspace.open(workspace)
    with opened.store.read() as db:
        person = people.require(db, name)
        scope = Scope(person.author, start)
        retracted, audits = count_work(db, scope, retracted=True), read_audits(db)
        counts = retracted if undo else count_work(db, scope)
    whose = f"{person.name}'s work" + (f" since {since}" if since else "")
    if counts:
        verb = ("Would bring back", "Bringing back") if undo else ("Would retract", "Retracting")
        typer.echo(f"{verb[not dry_run]} {whose}: {_listed(counts)}.")
    elif undo:
        typer.echo(f"None of {whose} is retracted, so there is nothing to undo.")
    else:
        already = f" Retracted already: {_listed(retracted)}." if retracted else ""
        typer.echo(f"None of {whose} is in force, so there is nothing to retract.{already}")
    if dry_run:
        return
    retracting.retract(opened, scope, undo=undo)
    is_settled = unless_running(opened, settle)
    with opened.store.read() as db:
        left = count_work(db, scope, retracted=True) if undo else {}
        notes = [one.describe() for one in read_audits(db) if one not in audits]
        is_distrusted = is_reader_distrusted(db)
    if left:
        notes.append(f"Still retracted, since it would overrule newer work: {_listed(left)}.")
    if not is_settled:
        notes.append("A run is under way. The certificates are tested before the next release.")
    if is_distrusted:
        notes.append("The reader learnt from retracted work. It is unused until it is retrained.")
    if counts:
        notes.append("Done. `bnqa build` makes the next release.")
    if counts and not undo:
        notes.append("--undo brings it back. What they save from now on counts: see `bnqa revoke`.")
    for note in notes:
        typer.echo(note)
    count_ahead(opened)
