import pytest

from annotation.audit.auditors import standing, verdict_history
from annotation.exchange.audits.exporting import export_audit
from annotation.exchange.audits.importing import take_back_verdicts
from annotation.exchange.audits.reading import lease_ids
from annotation.exchange.importing import import_file
from annotation.exchange.taking_back import take_back
from annotation.team.retracting import retract
from bnqa.files import read_jsonl
from bnqa.records import Label
from bnqa.store import journal
from bnqa.store.retractions.scope import Scope
from bnqa.workspace import Workspace
from tests.support import auditing
from tests.support.exchange import LONG, WET, fill, invited, item, said
from tests.support.files import jsonl
from tests.support.seed import add_label

EDITED = "নদীর দৈর্ঘ্য কত?"


@pytest.fixture
def sheet(workspace):
    invited(fill(workspace, verified=False), "Chad")
    path = jsonl(
        workspace.root / "chad.jsonl", {"id": LONG, "question_bn": EDITED, "answer": "২১০"}
    )
    import_file(workspace, path, author="Chad", verified=True)
    return path


@pytest.mark.parametrize("options", [{"author": "Chad"}, {}, {"author": "Chad", "replace": True}])
def test_importing_the_sheet_again_brings_nothing_back(workspace, sheet, retracting, options):
    before = item(workspace, LONG)
    assert retracting("Chad") == {"labels": 1, "translation_verdicts": 1}
    retracted = item(workspace, LONG)
    report = import_file(workspace, sheet, verified=True, **options)
    assert report.superseded == 1 and "bnqa retract --undo" in "".join(report.lines())
    assert item(workspace, LONG) == retracted
    retracting("Chad", undo=True)
    assert item(workspace, LONG) == before


def test_a_corrected_row_is_new_work(workspace, sheet, retracting):
    retracting("Chad")
    jsonl(sheet, {"id": LONG, "answer": "২১০ মাইল"})
    assert import_file(workspace, sheet, author="Chad").imported == 1
    assert said(workspace, LONG)[1] == ["২১০ মাইল"]


def test_an_import_that_was_taken_back_meanwhile_stays_out(workspace, sheet, retracting):
    retracting("Chad")
    retracted = item(workspace, LONG)
    take_back(workspace, sheet)
    assert retracting("Chad", undo=True) == {} and item(workspace, LONG) == retracted


def test_a_ruling_that_their_file_reopened_counts_again(workspace, sheet, retracting):
    with workspace.store.write() as db:
        add_label(db, WET, Label("none"), author="anu", adjudicates=True)
    path = jsonl(workspace.root / "more.jsonl", {"id": WET, "answer": "বর্ষায়"})
    import_file(workspace, path, author="Chad", replace=True)
    retracting("Chad")
    assert said(workspace, WET)[0] == "none"
    retracting("Chad", undo=True)
    assert said(workspace, WET)[0] == "span"


def test_an_audit_sheet_stays_out_when_imported_again_or_taken_back(workspace, retracting):
    def verdicts():
        with workspace.store.read() as db:
            return len(standing(verdict_history(db)))

    invited(workspace, "Chad")
    ids = auditing.add_questions(workspace, 400)
    auditing.add_predictions(workspace, dict.fromkeys(ids, auditing.RIGHT))
    export_audit(workspace, path := workspace.root / "audit.jsonl", size=5, days=1)
    jsonl(path, *[row | {"verdict": "wrong"} for _, row in read_jsonl(path)])
    import_file(workspace, path, author="Chad")
    assert retracting("Chad") == {"audit_verdicts": 5}
    assert import_file(workspace, path, author="Chad").superseded == 5 and verdicts() == 0
    assert take_back_verdicts(workspace, path, lease_ids(path), author=None, dry_run=False) == 5
    assert retracting("Chad", undo=True) == {} and verdicts() == 0


def test_the_next_command_finishes_a_retraction_that_was_killed(workspace, monkeypatch):
    ids = auditing.add_questions(workspace, 250)
    apply = journal.apply_retraction

    def apply_the_first(db, batch):
        if ids[0] not in batch.items:
            raise KeyboardInterrupt
        apply(db, batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(journal, "apply_retraction", apply_the_first)
        retract(workspace, Scope("seed"))
    assert item(workspace, ids[0]).question is None and item(workspace, ids[-1]).question
    assert item(Workspace.open(workspace.root), ids[-1]).question is None
