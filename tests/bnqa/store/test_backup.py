import sqlite3
import threading
from contextlib import closing, nullcontext

import pytest
from sqlalchemy import insert, select

from annotation.people import find, invite, sign_in
from bnqa.errors import UserError
from bnqa.records import Label
from bnqa.store.backups.copying import Copier
from bnqa.store.backups.files import Backup, back_up
from bnqa.store.database import get_metadata, set_metadata
from bnqa.store.examples import load_examples, select_items
from bnqa.store.pages import ensure_page
from bnqa.store.schema.app import second_opinions
from bnqa.store.schema.core import SPENT, gold, items, labels, page_titles, pages
from bnqa.store.work import Wording, record_wording
from bnqa.workspace import Workspace
from tests.support.cli import bnqa
from tests.support.postgres import postgres
from tests.support.seed import add_item, add_label, article

ANSWER = Label("span", ((0, 4),))


def fill(workspace, numbers, split="test"):
    for number in numbers:
        with workspace.store.write() as db:
            text = article(f"পাতা {number}", "ঢাকা একটি শহর।")
            add_item(db, f"{number:03}", f"শহর {number} কোনটি?", text, split=split)
            add_label(db, f"{number:03}", ANSWER)


def work_in(workspace):
    columns = (*items.c["id", "verified_by"], pages.c.split, gold.c.state, labels.c.created_at)
    with workspace.store.read() as db:
        rows = db.execute(select_items("single", *columns)).all()
        return rows, load_examples(db, "single", [row.id for row in rows])


def merge(path, workspace):
    with closing(Backup(path)) as saved:
        return saved.merge_into(workspace.store)


def test_a_lost_workspace_comes_back_whole(tmp_path):
    lost = Workspace.create(tmp_path / "lost", {"wiki": {"contact": "me@example.org"}})
    fill(lost, range(3))
    with lost.store.write() as db:
        person, token = invite(db, "First annotator")
    bnqa("backup", tmp_path / "saved.bnqa", "--workspace", lost.root)
    saved = (tmp_path / "saved.bnqa").read_bytes()
    done = bnqa("restore", tmp_path / "saved.bnqa", "--workspace", tmp_path / "new")
    assert "3 wordings, 3 labels" in done.stdout
    restored = Workspace.open(tmp_path / "new")
    assert (restored.cache / "tally.json").exists()
    assert (work_in(restored), restored.settings) == (work_in(lost), lost.settings)
    with restored.store.read() as db:
        assert (find(db, "First annotator"), sign_in(db, token)) == (person, None)
    again = bnqa("backup", tmp_path / "saved.bnqa", "--workspace", lost.root, check=False)
    assert "exists already" in again.stderr
    assert (tmp_path / "saved.bnqa").read_bytes() == saved


def test_a_restore_adds_to_newer_work_and_forgets_no_spending(workspace, tmp_path):
    fill(workspace, [1, 2])
    with workspace.store.write() as db:
        set_metadata(db, SPENT, 500)
    back_up(workspace.store, {}, tmp_path / "saved")
    newer = Workspace.create(tmp_path / "newer", {})
    fill(newer, [3, 2])
    with newer.store.write() as db:
        add_label(db, "002", Label("none"))
        set_metadata(db, SPENT, 100)
    kinds = "wordings", "labels", "ratings", "audit_verdicts", "checks", "check_answers"
    nothing = dict.fromkeys((*kinds, "send_backs"), 0)
    assert merge(tmp_path / "saved", newer) == nothing | {"wordings": 1, "labels": 1}
    assert merge(tmp_path / "saved", newer) == nothing
    _, examples = work_in(newer)
    assert [(one.page, one.label) for one in examples] == [
        ("পাতা 1", ANSWER),
        ("পাতা 2", Label("none")),
        ("পাতা 3", ANSWER),
    ]
    with newer.store.read() as db:
        assert get_metadata(db, SPENT) == 500


def test_restored_work_takes_its_place_by_time(workspace, tmp_path):
    def verify_and_label(where, question, label):
        said = {"item_id": "001", "action": "verified", "made_by": "human", "author": "first"}
        with where.store.write() as db:
            record_wording(db, Wording(key=question, text=question, **said))
            add_label(db, "001", label)

    newer = Workspace.create(tmp_path / "newer", {})
    for each, question, kind in ((workspace, "পুরোনো?", "yes"), (newer, "নতুন?", "no")):
        fill(each, [1])
        verify_and_label(each, question, Label(kind))
        back_up(each.store, {}, tmp_path / kind)
    merge(tmp_path / "yes", newer)
    merge(tmp_path / "no", workspace)
    for each in (workspace, newer):
        (example,) = work_in(each)[1]
        assert (example.question, example.label) == ("নতুন?", Label("no"))


def test_labels_come_back_to_a_question_that_was_only_scanned(workspace, tmp_path):
    fill(workspace, [1])
    back_up(workspace.store, {}, tmp_path / "saved")
    scanned = Workspace.create(tmp_path / "scanned", {})
    with scanned.store.write() as db:
        row = {"id": "001", "origin": "nq", "question_source": "translated"}
        db.execute(insert(items), row | {"question_en": "question 001", "dropped": "no text"})
    merge(tmp_path / "saved", scanned)
    assert work_in(scanned) == work_in(workspace)


def test_a_restore_asks_for_no_third_opinion_and_forgets_no_name(workspace, tmp_path):
    fill(workspace, [1, 2])
    with workspace.store.write() as db:
        first, _ = invite(db, "Karim")
        calls = [{"item_id": one, "task": "single", "author": "first"} for one in ("001", "002")]
        db.execute(insert(second_opinions), calls)
    back_up(workspace.store, {}, tmp_path / "saved")
    newer = Workspace.create(tmp_path / "newer", {})
    fill(newer, [1])
    with newer.store.write() as db:
        add_label(db, "001", ANSWER, author=invite(db, "Karim")[0].author)
    merge(tmp_path / "saved", newer)
    with newer.store.read() as db:
        assert db.scalars(select(second_opinions.c.item_id)).all() == ["002"]
        assert find(db, f"Karim ({first.author})").author == first.author


def test_a_restored_page_joins_the_one_known_by_any_of_its_titles(workspace, tmp_path):
    with workspace.store.write() as db:
        ensure_page(db, "নতুন নাম", wiki_id=7, aliases=["পুরোনো নাম"], split="test")
        ensure_page(db, "অন্য", wiki_id=8, aliases=["আরেক"], split="validation")
    back_up(workspace.store, {}, tmp_path / "saved")
    other = Workspace.create(tmp_path / "other", {})
    with other.store.write() as db:
        ensure_page(db, "পুরোনো নাম", split="train")
    merge(tmp_path / "saved", other)
    with other.store.read() as db:
        query = select(page_titles.c.title, *pages.c["wiki_id", "split"]).join(pages)
        assert {title: tuple(page) for title, *page in db.execute(query)} == {
            "নতুন নাম": (7, "test"),
            "পুরোনো নাম": (7, "test"),
            "অন্য": (8, "validation"),
            "আরেক": (8, "validation"),
        }


def test_backup_and_restore_while_people_write(workspace, tmp_path):
    fill(workspace, range(5))
    writer = threading.Thread(target=fill, args=(workspace, range(5, 60)))
    writer.start()
    back_up(workspace.store, {}, tmp_path / "saved")
    merge(tmp_path / "saved", workspace)
    writer.join()
    with closing(sqlite3.connect(tmp_path / "saved")) as db:
        counts = {
            db.execute(f"SELECT count(*) FROM {name}").fetchone() for name in ("items", "labels")
        }
        assert (len(counts), db.execute("PRAGMA foreign_key_check").fetchall()) == (1, [])
    with workspace.store.read() as db:
        assert len(db.execute(select(labels.c.id)).all()) == 60


@pytest.mark.slow
def test_work_moves_to_postgresql_and_back(workspace, tmp_path):
    fill(workspace, range(3))
    back_up(workspace.store, {}, tmp_path / "there")
    with postgres() as url:
        shared = Workspace.create(tmp_path / "shared", {"run": {"store": url}})
        merge(tmp_path / "there", shared)
        fill(shared, [3])
        expected = work_in(shared)
        back_up(shared.store, {}, tmp_path / "back")
    merge(tmp_path / "back", workspace)
    assert work_in(workspace) == expected


@pytest.mark.parametrize("kept", [0, 50, 20_000, -4096])
def test_a_cut_backup_is_refused(workspace, tmp_path, kept):
    fill(workspace, range(3))
    back_up(workspace.store, {}, path := tmp_path / "saved")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(UserError, match="not a whole bnqa backup"):
        Backup(path)


def test_a_wording_saved_during_a_restore_meets_the_restored_wordings(
    workspace, tmp_path, monkeypatch
):
    fill(workspace, [1, 2])
    back_up(workspace.store, {}, tmp_path / "saved")
    new, add_missing = Workspace.create(tmp_path / "new", {}), Copier.add_missing

    def then_propose(copier, table, *arguments):
        add_missing(copier, table, *arguments)
        if table is items:
            said = {"action": "proposed", "made_by": "model", "author": "translator"}
            with new.store.write() as db:
                record_wording(db, Wording(key="late", item_id="001", text="অন্য?", **said))

    monkeypatch.setattr(Copier, "add_missing", then_propose)
    merge(tmp_path / "saved", new)
    assert work_in(new) == work_in(workspace)


@pytest.mark.parametrize("is_sqlite", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_store_in_use_gets_every_row_in_short_transactions(workspace, tmp_path, is_sqlite):
    fill(workspace, range(205))
    back_up(workspace.store, {}, tmp_path / "saved")
    with nullcontext("") if is_sqlite else postgres() as url:
        busy = Workspace.create(tmp_path / "busy", {"run": {"store": url}} if url else {})
        with busy.store.write() as db:
            invite(db, "Karim")
        assert merge(tmp_path / "saved", busy)["labels"] == 205
        assert merge(tmp_path / "saved", busy)["labels"] == 0
        assert work_in(busy) == work_in(workspace)
