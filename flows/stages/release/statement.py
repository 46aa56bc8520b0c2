"""The data statement's facts from the store, and the authors' part from their files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, Select, Table, case, func, literal, select

from annotation.audit.verdicts import CONFIRMED
from bnqa.store.database import get_metadata
from bnqa.store.retractions.conditions import is_standing
from bnqa.store.schema.app import leases, people, ratings
from bnqa.store.schema.audit import audit_batches, audit_verdicts
from bnqa.store.schema.checks import check_answers
from bnqa.store.schema.columns import unindexed
from bnqa.store.schema.core import items, labels, wordings
from bnqa.store.schema.imports import imports
from bnqa.store.schema.wiki import lookups
from bnqa.store.written import written_by
from bnqa.workspace import Workspace
from tasks.release.manifest import Dates, Statement, Work, describe
from tasks.release.pages.names import without_names
from tasks.release.pages.own_sections import read_card_file, split_answers

_HISTORIES = (wordings, labels, audit_verdicts, ratings, check_answers)
_JOBS = {
    "write": "Writing questions",
    "verify": "Verifying questions",
    "single": "Labelling one article",
    "multi": "Labelling several documents",
    "review": "Ruling on disagreements",
    "audit": "Auditing predictions",
    "rate": "Rating generated questions",
    "check": "Practice and checks",
}


def statement_inputs(db: Connection, workspace: Workspace) -> object:
    """Changes when the statement may have. It is much quicker to read than the statement."""
    return (
        {path.name: describe(path) for path in workspace.root.glob("*.md") if path.is_file()},
        [db.scalar(select(func.max(table.c.id))) for table in _HISTORIES],
        sorted(db.scalars(select(people.c.name))),
        sorted(set(db.scalars(select(audit_batches.c.model)))),
        get_metadata(db, "labeller"),
    )


def read_own_part(db: Connection, workspace: Workspace) -> Statement:
    """What the authors wrote. A fault in it shows before any row is written."""
    settings = workspace.settings.release
    sections, answers = split_answers(read_card_file(workspace.root))
    return Statement(
        authors=settings.authors,
        contact=settings.contact.strip(),
        citation=settings.citation,
        sections=sections,
        answers=answers,
        guidelines=_public_guidelines(workspace, db.scalars(select(people.c.name)).all()),
    )


def _public_guidelines(workspace: Workspace, names: Sequence[str]) -> list[tuple[str, list[str]]]:
    from annotation.guidelines import built_in_lines, guidelines_as_text  # slow to import

    def public(line: str) -> str:
        return line if line in built_in else without_names(line, names)

    built_in, sections = built_in_lines(), guidelines_as_text(workspace.root)
    return [(public(heading), list(map(public, rules))) for heading, rules in sections]


def read_statement(db: Connection, workspace: Workspace, own: Statement) -> Statement:
    invited, by_job = set(db.scalars(select(people.c.author))), defaultdict(list)
    totals = [row for query in _work() for row in db.execute(query)]
    for row in totals:
        if row.author in invited:
            by_job[row.job].append(row)
    work = [_added(name, by_job[job]) for job, name in _JOBS.items() if job in by_job]
    if work:
        work.append(_added("All jobs", [row for rows in by_job.values() for row in rows]))
    made = select(items.c.question_source, *_first_and_last(wordings.c.created_at))
    made = made.join_from(wordings, items).where(
        wordings.c.action == "proposed",
        wordings.c.made_by != "human",
        items.c.question_source != "native",
    )
    imported = select(imports.c.name, *_first_and_last(imports.c.created_at)).where(
        imports.c.name.in_(workspace.settings.release.imports), imports.c.fingerprint.is_not(None)
    )
    return replace(
        own,
        work=work,
        has_other_work=any(row.author not in invited for row in totals),
        dates=_dates_by(db, made),
        imported=_dates_by(db, imported),
    )


def wiki_dates(db: Connection) -> Dates | None:
    first, last = db.execute(select(*_first_and_last(lookups.c.checked_at))).one()
    return None if first is None else _dates(first, last)


def _work() -> Iterator[Select[*tuple[Any, ...]]]:
    """Each person's totals at each job."""
    writes = select(written_by(wordings.c.author)).where(items.c.id == wordings.c.item_id)
    rating_time = select(func.max(leases.c.seconds)).where(
        leases.c.item_id == ratings.c.item_id,
        leases.c.queue == "rate",
        unindexed(leases.c.author) == ratings.c.author,
    )
    for table, job in {
        wordings: case((writes.scalar_subquery(), "write"), else_="verify"),
        labels: case((labels.c.adjudicates, "review"), else_=labels.c.task),
        audit_verdicts: literal("audit"),
        ratings: literal("rate"),
        check_answers: literal("check"),
    }.items():
        seconds = rating_time.scalar_subquery() if table is ratings else table.c.seconds
        columns = job.label("job"), seconds.label("seconds"), *table.c["author", "created_at"]
        each = select(*columns).where(*_is_counted(table)).subquery().c
        yield select(
            *each["job", "author"],
            func.count().label("done"),
            func.count(each.seconds).label("timed"),
            func.coalesce(func.sum(each.seconds), 0).label("seconds"),
            *_first_and_last(each.created_at),
        ).group_by(*each["job", "author"])


def _is_counted(table: Table) -> Iterator[Any]:
    if "made_by" in table.c:
        yield table.c.made_by == "human"
    yield ~table.c.key.startswith(CONFIRMED)  # an auditor's verdict, which counts as that
    yield is_standing(table)


def _added(job: str, rows: Sequence[Any]) -> Work:
    return Work(
        job=job,
        people=len({row.author for row in rows}),
        items=sum(row.done for row in rows),
        timed=sum(row.timed for row in rows),
        hours=round(sum(row.seconds for row in rows) / 3600, 2),
        dates=_dates(min(row.began for row in rows), max(row.ended for row in rows)),
    )


def _first_and_last(times: Any) -> tuple[Any, Any]:
    return func.min(times).label("began"), func.max(times).label("ended")


def _dates(*times: float) -> Dates:
    first, last = (datetime.fromtimestamp(one, UTC).date().isoformat() for one in times)
    return first, last


def _dates_by(db: Connection, query: Select[*tuple[Any, ...]]) -> dict[str, Dates]:
    rows = db.execute(query.group_by(query.selected_columns[0]))
    return {name: _dates(*times) for name, *times in sorted(rows)}
