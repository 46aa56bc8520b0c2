"""The authors' part of the card, and its data statement."""

import re

import pytest
from sqlalchemy import insert, select, update

from annotation.people import invite
from annotation.team.retracting import retract
from bnqa.errors import UserError
from bnqa.records import Label
from bnqa.store.retractions import retract_label
from bnqa.store.retractions.scope import Scope
from bnqa.store.schema.app import ratings
from bnqa.store.schema.checks import check_answers
from bnqa.store.schema.core import labels, wordings
from bnqa.store.schema.wiki import lookups
from bnqa.store.work import Wording, record_label, record_wording
from bnqa.store.written import add_written, written_id
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tasks.release.leaks import Benchmarks
from tasks.release.manifest import read_manifest
from tasks.release.verify import verify
from tests.support.builds import reconfigured
from tests.support.postgres import postgres
from tests.support.releases import RIVER, answer, fill
from tests.support.seed import add_label

CITATION = '@misc{key,\n  title = {{\\"O} ``` 100\\%},\n}'
DAY = 86_400


def card_of(workspace):
    folder = release(Run(workspace))
    assert verify(folder, Benchmarks()).faults == {}
    return folder.name, (folder / "README.md").read_text(encoding="utf-8")


def test_each_change_by_the_authors_makes_a_release(workspace):
    _, card = card_of(fill(workspace))
    assert card.count("The authors have not stated") == 5
    assert "Authors:" not in card and "## Citation" not in card
    values = {}
    for number, (name, value, shown) in enumerate(
        [
            ("authors", ["A. <Author>", "খ"], r"**Authors:** A. \<Author\>; খ"),
            ("authors", "Only One", "**Authors:** Only One\n"),
            ("contact", "lab@example.org", "**Contact:** lab@example.org"),
            ("citation", CITATION, f"````bibtex\n{CITATION}\n````"),
        ],
        2,
    ):
        values[name] = value
        workspace = reconfigured(workspace, {"release": values})
        version, card = card_of(workspace)
        assert (version, shown in card) == (f"v{number:04}", True)
    with (workspace.root / "card.md").open("a") as file:
        file.write("In writing.\n\n## Thanks\n\nTo *all*.\n")
    version, card = card_of(workspace)
    assert "#### Consent\n\nIn writing.\n" in card and "## Thanks\n\nTo *all*.\n" in card
    assert (version, card.count("The authors have not stated")) == ("v0006", 4)
    with (workspace.root / "card.md").open("a") as file:
        file.write("\n<!-- a note -->\n")
    assert card_of(workspace)[0] == "v0006"


@pytest.mark.parametrize(
    ("citation", "message"),
    [("A. Author, 2027", "BibTeX"), ("@misc{a, title={b}", "BibTeX"), ("@a{\text}", "backslash")],
)
def test_a_broken_citation_is_refused(tmp_path, citation, message):
    with pytest.raises(UserError, match=f"release.citation: .*{message}"):
        Workspace.create(tmp_path, {"release": {"citation": citation}})


def work_and_release(workspace):
    with fill(workspace).store.write() as db:
        first, second = (invite(db, name)[0].author for name in ("Secret One", "Secret Two"))
        add_label(db, "bird", Label("none"), author=first, seconds=1800)
        add_label(db, "river", answer(RIVER, "২১০ কিলোমিটার"), author=first)
        add_label(db, "bird", Label("none"), author=second, seconds=3600)
        fields = {"action": "verified", "text": "লালগড় কি ইটের তৈরি?", "made_by": "human"}
        record_wording(db, Wording(key="w", item_id="fort", author=second, seconds=900, **fields))
        rating = {"key": "r", "item_id": "made", "question": "", "author": first, "created_at": 0}
        db.execute(insert(ratings), rating | {"grammar": 5, "relevance": 5, "answerability": 5})
        db.execute(insert(lookups), {"title": "a", "checked_at": 3 * DAY})
        for table in (labels, wordings):
            db.execute(update(table).values(created_at=DAY))
    version, card = card_of(workspace)
    assert re.search(r"\| Job .*?\n.*?\n((?:\|.*\n)+)", card)[1].splitlines() == [
        "| Verifying questions | 1 | 1 | 0.25 | 1970-01-02 |",
        "| Labelling one article | 2 | 3 | 1.50 | 1970-01-02 |",
        "| Rating generated questions | 1 | 1 | – | 1970-01-01 |",
        "| All jobs | 2 | 5 | 1.75 | 1970-01-01 to 1970-01-02 |",
    ]
    assert "leave out work that was not timed" in card
    assert "last looked up on 1970-01-04" in card
    assert "| Questions labelled twice or more | 2 | 0 |" in card
    for path in (workspace.releases / version).rglob("*.*"):
        assert not re.search(f"Secret|{first}|{second}".encode(), path.read_bytes())
    return second


def test_who_did_what_follows_the_work_in_force(workspace):
    second = work_and_release(workspace)
    with workspace.store.write() as db:
        db.execute(update(lookups).values(checked_at=9 * DAY))  # as each night's build does
    assert card_of(workspace)[0] == "v0001"
    with workspace.store.write() as db:
        own = db.execute(select(labels).where(labels.c.author == second)).one()
        record_label(db, retract_label(own, "undo"))
    version, card = card_of(workspace)
    assert "| Labelling one article | 1 | 2 | 0.50 |" in card
    before, after = (read_manifest(workspace.releases / one).files for one in ("v0001", version))
    assert {name for name in after if after[name] != before[name]} == {
        *("README.md", "report.html", "tables.tex")
    }


def test_the_guidelines_in_force_are_given_as_text_and_without_names(workspace):
    with fill(workspace).store.write() as db:
        for name in ("Md Rahim Khan", "করিম", "the"):
            invite(db, name)
    assert "- Select the shortest text that answers in full" in card_of(workspace)[1]
    rules = "# For RAHIM\n\n- Ask md. rahim khan, or করিমকে. A khan <b>rules</b>.\n"
    (workspace.root / "guidelines.md").write_text(rules, encoding="utf-8")
    version, card = card_of(workspace)
    assert card.endswith(
        "### For \\[name\\]\n\n- Ask \\[name\\], or \\[name\\]. A khan \\<b\\>rules\\</b\\>.\n"
    )
    manifest = (workspace.releases / version / "manifest.json").read_text(encoding="utf-8")
    assert not re.search("(?i)rahim|করিম|shortest text", manifest)


def test_written_questions_and_checks_are_counted(workspace):
    with fill(workspace).store.write() as db:
        writer, reader = (invite(db, name)[0].author for name in "AB")
        item = written_id("one")
        add_written(db, item, RIVER.id, "বর্ষায় কী ডোবে?", writer, 360)
        add_label(db, item, answer(RIVER, "দুই কূল", 2), author=reader)
        label = db.execute(select(labels).where(labels.c.item_id == item)).one()
        db.execute(insert(check_answers), label._asdict() | {"seconds": 720})
    _, card = card_of(workspace)
    assert "| Writing questions | 1 | 1 | 0.10 |" in card and "as in TyDi QA" in card
    assert "| Practice and checks | 1 | 1 | 0.20 |" in card
    assert "Verifying questions" not in card

    retract(workspace, Scope(reader))
    assert "Practice and checks" not in card_of(workspace)[1]
    retract(workspace, Scope(reader), undo=True)
    assert "| Practice and checks | 1 | 1 | 0.20 |" in card_of(workspace)[1]


@pytest.mark.slow
def test_postgresql_gives_the_same_statement(tmp_path):
    with postgres() as url:
        workspace = Workspace.create(tmp_path, {"run": {"store": url}})
        work_and_release(workspace)
        workspace.store.engine.dispose()
