"""Store an audit sheet's verdicts, and take them back."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select, update

from annotation.audit.auditors import records_of, standing, verdict_history
from annotation.audit.drawing import draw
from annotation.audit.report import read_audits
from annotation.audit.settling import settle
from annotation.audit.verdicts import record_verdict
from annotation.exchange.audits.reading import Judged, read_sheet
from annotation.exchange.audits.updating import unless_running
from annotation.exchange.identity import find_author
from annotation.exchange.options import Maker
from annotation.exchange.report import RETRACTED, Faults, Report
from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.records import MadeBy
from bnqa.store.retractions.conditions import ignoring_people, retracted_with_person
from bnqa.store.schema.app import OFFLINE, leases, people
from bnqa.workspace import Workspace

_KEY_START = "sheet:"
_VERDICTS_A_WRITE = 50


def import_verdicts(
    workspace: Workspace,
    path: Path,
    *,
    author: str | None,
    made_by: Maker | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> Report:
    """The whole sheet is checked first. If saving is interrupted, the same call saves the rest."""
    if not author:
        raise UserError(f"{path} is an audit sheet. Say who judged it: --author NAME")
    report = Report(str(path), author, dry_run)
    with workspace.importing():
        with workspace.store.read() as db:
            pseudonym = find_author(db, author)
            rows = read_sheet(db, path, made_by, report)
            judged = [row for row in rows if row.marks]
            if not judged:
                raise UserError(
                    f"{path}: no row has right or wrong under `verdict`. To return an unused "
                    "sheet's rows to the queue, add --take-back."
                )
            makers = {row.maker for row in judged}
            if "model" in makers and not workspace.settings.simulated:
                raise UserError(
                    f"{path}: a model's verdicts certify nothing, except in a simulated workspace."
                )
            said = "model" if "model" in makers else made_by
            new = _new_verdicts(db, judged, pseudonym, said, report, replace=replace)
        report.empty += len(rows) - len(judged)
        if dry_run:
            return report
        # Planted rows go first, so that a careless sheet never gives a label.
        for some in batched(
            sorted(new, key=lambda one: not one[0].card.planted), _VERDICTS_A_WRITE
        ):
            with workspace.store.write() as db:
                for row, maker in some:
                    _record(db, row.card.lease, row.card.id, row.marks, pseudonym, maker)
        with workspace.store.write(keep_tally=True) as db:
            _release(db, [row.card.lease for row in judged], state="lapsed")
            blank = [row.card.lease for row in rows if not row.marks]
            _release(db, blank, state="skipped", author=pseudonym)
        is_settled = _update_audits(workspace)
    with workspace.store.read() as db:
        report.findings += _findings(db, judged, author, pseudonym)
    if not is_settled:
        report.findings.append("A run is under way. The next one applies these verdicts.")
    return report


def take_back_verdicts(
    workspace: Workspace, path: Path, lease_ids: Sequence[str], *, author: str | None, dry_run: bool
) -> int:
    """How many verdicts were taken back. The sheet's rows return to the queue."""
    own = set(lease_ids)
    with workspace.importing():
        with workspace.store.read() as db:
            pseudonym = find_author(db, author) if author else None
            verdicts = [
                one
                for one in standing(ignoring_people(verdict_history(db)))
                if _lease_of(one) in own and pseudonym in (None, one.author)
            ]
            held = select(leases.c.id).where(leases.c.author == OFFLINE, leases.c.state == "held")
            if not verdicts and own.isdisjoint(db.scalars(held)):
                by = f" by {author}" if author else ""
                raise UserError(f"{path}: no verdict{by} stands from this sheet.")
        if not dry_run:
            # Planted rows go last, so that a careless sheet's other verdicts never count.
            for some in batched(sorted(verdicts, key=lambda one: one.planted), _VERDICTS_A_WRITE):
                with workspace.store.write() as db:
                    for one in some:
                        _record(db, _lease_of(one), one.card_id, None, one.author, one.made_by)
            with workspace.store.write(keep_tally=True) as db:
                _release(db, lease_ids, state="lapsed")
            _update_audits(workspace)
    return len(verdicts)


def _lease_of(verdict: Any) -> str:
    """Empty for a verdict that was given in the web app."""
    return str(verdict.key.split(":")[1]) if verdict.key.startswith(_KEY_START) else ""


def _record(
    db: Connection, lease: str, card_id: str, marks: Any, author: str, made_by: MadeBy
) -> None:
    key = f"{_KEY_START}{lease}:{secrets.token_hex(8)}"
    record_verdict(db, key=key, card_id=card_id, marks=marks, author=author, made_by=made_by)


def _new_verdicts(
    db: Connection,
    rows: Sequence[Judged],
    author: str,
    maker: Maker | None,
    report: Report,
    *,
    replace: bool,
) -> list[tuple[Judged, MadeBy]]:
    history, faults, new = verdict_history(db), Faults(), []
    records, by_card = records_of(history), defaultdict(list)
    retracted = {
        (one.author, one.card_id, _lease_of(one)) for one in retracted_with_person(history)
    }
    for one in standing(history):
        if one.author == author or not records[one.author].is_disqualified:
            by_card[one.card_id].append(one)
    names = {one.author: one.name for one in db.execute(select(people))}
    for row in rows:
        own = next((one for one in by_card[row.card.id] if one.author == author), None)
        earlier = next(
            (one for one in by_card[row.card.id] if _lease_of(one) == row.card.lease), None
        )
        stays_simulated = maker is None and earlier and earlier.made_by == "simulated"
        made_by: MadeBy = "simulated" if maker == "model" or stays_simulated else "human"
        report.made_by[made_by] += 1
        if not own and (author, row.card.id, row.card.lease) in retracted:
            report.superseded += 1
            report.note(row.place, RETRACTED)
        elif earlier and not own:  # one person's verdict must not count as two people's
            name = names.get(earlier.author)
            report.superseded += 1
            report.note(row.place, f"it was imported as {name}'s verdict, which stands")
            if earlier.marks != row.marks:
                faults.add(row.place, f"{name} gave it another verdict. Use --take-back first")
        elif own and (own.marks, own.made_by) == (row.marks, made_by):
            report.unchanged += 1
        elif own and _lease_of(own) != row.card.lease and not replace:
            report.superseded += 1
            report.note(row.place, "the author's other verdict stands (--replace overrules it)")
        else:
            report.imported += 1
            new.append((row, made_by))
    faults.stop_if_any()
    return new


def _release(db: Connection, lease_ids: Sequence[str], **values: str) -> None:
    held = update(leases).where(leases.c.author == OFFLINE, leases.c.state == "held")
    for ids in batched(lease_ids):
        db.execute(held.where(leases.c.id.in_(ids)).values(values))


def _update_audits(workspace: Workspace) -> bool:
    """Whether they were settled. During a run they are only tested again."""
    is_settled = unless_running(workspace, settle)
    if not is_settled:
        draw(workspace)
    return is_settled


def _findings(db: Connection, rows: Sequence[Judged], name: str, author: str) -> list[str]:
    """Never which rows were planted, since the auditor may be shown the report."""
    record = records_of(verdict_history(db))[author]
    if record.is_disqualified:
        trust = f"{name} has passed too many planted wrong rows: none of their verdicts counts."
    elif not record.confirms_labels:
        trust = f"{name} has passed most planted wrong rows so far: their verdicts give no labels."
    else:
        trust = f"{name}'s verdicts count."
    judged = {(row.card.predictor, subject) for row in rows for subject in row.card.parts}
    audits = (one for one in read_audits(db) if (one.predictor, one.subject) in judged)
    return [trust, *(one.describe() for one in audits)]
