"""The command that lists people, with the quality of their work."""

from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli.options import DEFAULT_WORKSPACE, WorkspaceOption

if TYPE_CHECKING:
    from annotation.team.quality.figures import Quality

commands = typer.Typer()

_FIGURES = {
    "checks": "checks right",
    "practice": "practice right",
    "planted": "planted caught",
    "agreement": "agreement",
    "rulings_lost": "rulings lost",
    "suggestions": "suggestions accepted",
    "quick": "too quick",
}
_STANDINGS = {"low": "CLEARLY BELOW THE TEAM", "too_few": "too few items to judge"}


def _line(person: "Quality") -> str:
    """The figures follow a tab, which no name has."""
    line = f"{person.author}  {person.role:9}  {person.name}"
    counts = {heading: getattr(person, name) for name, heading in _FIGURES.items()}
    if not (person.paces or any(one.of for one in counts.values())):
        return line
    parts = [f"{heading} {one.count}/{one.of}" for heading, one in counts.items()]
    for pace in person.paces:
        each = "" if pace.seconds is None else f" at {pace.seconds:.1f} s"
        parts.append(f"pace in {pace.queue}: {pace.items} items{each}")
    if person.standing in _STANDINGS:
        parts.insert(0, _STANDINGS[person.standing])
    return f"{line}\t{'; '.join(parts)}"


@commands.command("people")
def list_people(
    last: Annotated[
        int | None,
        typer.Option(
            min=1, max=10**9, help="Each person's latest items to count.", show_default="200"
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List everybody's pseudonym, role, name and quality of work. The poorest work comes last."""
    import msgspec

    from annotation.team.quality.figures import LAST, quality_by_person
    from bnqa.workspace import Workspace

    with Workspace.open(workspace).store.read() as db:
        everyone = quality_by_person(db, last or LAST)
    if as_json:
        typer.echo(msgspec.json.format(msgspec.json.encode(everyone)).decode())
        return
    for person in everyone:
        typer.echo(_line(person))
