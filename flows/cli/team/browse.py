"""Commands that find items and show their history."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bnqa.errors import UserError
from flows.cli.options import DEFAULT_WORKSPACE, WorkspaceOption

if TYPE_CHECKING:
    from annotation.browse.events import Event

commands = typer.Typer()

# Control characters, line breaks, and marks that reverse the direction of text.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_ACTIONS = {"checked": "answered as a check", "withdrawn": "withdrew sending it back"}


def _plain(text: object) -> str:
    """With escapes in place of the characters that a terminal would act on."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def _filter(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


@commands.command()
def search(
    text: Annotated[
        list[str] | None, typer.Argument(help="Words of the question, title or answer; or an id.")
    ] = None,
    person: Annotated[str, _filter("Only items that this person worked on.", "NAME")] = "",
    split: Annotated[str, _filter("train, validation or test.", "SPLIT")] = "",
    state: Annotated[str, _filter("Such as unverified, settled or disputed.", "STATE")] = "",
    predictor: Annotated[str, _filter("Only items that it has answered.", "NAME")] = "",
    since: Annotated[str, _filter("Work from this day on, as 2027-01-31.", "DATE")] = "",
    until: Annotated[str, _filter("Work up to and including this day.", "DATE")] = "",
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most items to print.")] = 1000,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print the matching questions, each after its id and a tab. The newest work comes first."""
    from annotation.browse import search as searching
    from annotation.browse.indexing import update_index
    from bnqa.workspace import Workspace

    filters = {"person": person, "split": split, "state": state, "predictor": predictor}
    filters |= {"text": " ".join(text or ()), "since": since, "until": until}
    query, opened = searching.read_query(filters), Workspace.open(workspace)
    update_index(opened)
    found = searching.search(opened, query, size=limit)
    for hit in found.hits:
        typer.echo(f"{_plain(hit.id)}\t{_plain(hit.question or hit.question_en or '')}")
    if not found.hits:
        typer.echo("No item matches.", err=True)
    elif found.total > limit:
        typer.echo(f"These are {limit:,} of {found.total:,}. --limit shows more.", err=True)


# Many of NQ's ids begin with a minus sign.
@commands.command(context_settings={"ignore_unknown_options": True})
def show(
    item_id: Annotated[
        str, typer.Argument(metavar="ID", help="As `bnqa search`, a release or a sheet has it.")
    ],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print one item's history: its wordings, labels, predictions, verdicts and retractions."""
    from annotation.browse.items import read_items, resolve_id
    from annotation.browse.visibility import for_admin
    from annotation.people import names_of
    from bnqa.workspace import Workspace

    with Workspace.open(workspace).store.read() as db:
        if (found := resolve_id(db, item_id)) is None:
            raise UserError(f"No item has the id {_plain(item_id):.100}. `bnqa search` lists ids.")
        item, names = for_admin(read_items(db, [found])[0]), names_of(db)
    facts = {"id": item.id, "question": item.question, "English": item.question_en}
    facts |= {"article": item.title or item.title_en, "split": item.split}
    lines = [f"{name:9} {value}" for name, value in facts.items() if value]
    lines.append(f"{'state':9} {', '.join(item.states)}")
    for event in item.events:
        lines += [
            "",
            _heading(event, names),
            *(f"    {one}" for one in _details(event, item.question)),
        ]
    if item.hidden:
        lines += ["", f"Answers of models, not shown since the item is held out: {item.hidden}"]
    typer.echo("\n".join(map(_plain, lines)))


def _heading(event: "Event", names: Mapping[str, str]) -> str:
    when = f"{datetime.fromtimestamp(event.at):%Y-%m-%d %H:%M}  " if event.at else ""
    action = _ACTIONS.get(event.action, event.action.replace("_", " "))
    if event.action == "sent_back":
        action += f" to {names.get(event.recipient or '', event.recipient)}"
    action, queue = ("wrote", "write") if event.is_written else (action, event.queue)
    notes = {
        queue: True,
        event.made_by: event.made_by != "human",
        "with a suggestion": event.suggestion_shown,
        "from an audit": event.is_from_audit,
        "planted": event.is_planted,
        "no longer in force": event.question and not event.stands,
    }
    listed = ", ".join(note for note, applies in notes.items() if applies)
    return f"{when}{names.get(event.author, event.author)}: {action} ({listed})"


def _details(event: "Event", question: str | None) -> Iterator[str]:
    if event.question and (event.queue == "verify" or event.question != question):
        yield f"question: {event.question}"
    if event.label:
        yield f"answer: {' | '.join(event.answers) or event.label.kind.replace('_', ' ')}"
    yield from (f"summary: {sentence}" for sentence in event.summary)
    for name, mark in (event.marks or {}).items():
        yield f"{name}: {mark if event.action == 'rated' else 'right' if mark else 'wrong'}"
    if event.reason:
        yield f"reason: {event.reason}"
    if event.note:
        yield f"note: {event.note}"
