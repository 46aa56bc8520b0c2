"""When a release is written, and that it is whole, repeatable and safe to hand on."""

import json
import shutil
import signal
import subprocess
import sys

import duckdb
import pandas as pd
import pytest
from sqlalchemy import update

from bnqa.bangla.near_duplicates import QuestionIndex
from bnqa.errors import UserError
from bnqa.records import Label
from bnqa.store.database import get_metadata
from bnqa.store.schema.audit import audit_rows
from bnqa.store.schema.core import documents
from bnqa.store.work import Wording, record_wording
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tasks.release.manifest import read_manifest
from tasks.release.writing.parquet import RowFile
from tests.support.postgres import postgres
from tests.support.releases import PARTS, POET, RIVER, fill, released, rewrite
from tests.support.seed import add_item, add_label


def contents(folder, pattern="*"):
    files = (path for path in folder.rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def names(workspace):
    return sorted(path.name for path in workspace.releases.iterdir())


def rejudge(workspace, confidence):
    with workspace.store.write() as db:
        db.execute(update(audit_rows).values(confidence=confidence))


def test_nothing_is_written_until_there_is_a_row(workspace):
    assert release(Run(workspace)) is None
    assert names(workspace) == []


def test_a_new_release_comes_only_with_new_rows_and_leaves_the_old_as_it_was(
    workspace, monkeypatch
):
    with fill(workspace).store.write() as db:
        add_item(db, "unchecked", "নদীটি কোথায়?", RIVER, verified=False)
    first = release(Run(workspace))
    before = contents(first)
    with monkeypatch.context() as patch:
        patch.delattr("flows.stages.release.stage.load_texts")  # no text is read to find this out
        assert release(Run(workspace)) == first
    with workspace.store.write() as db:
        add_label(db, "unchecked", Label("none"))
    assert release(Run(workspace)) == first
    with workspace.store.read() as db:
        note = get_metadata(db, "release")
    assert note["version"] == "v0001"
    assert note["rows"]["qa"] == {"train": 3, "validation": 1, "test": 1}
    assert note["left_out"]["qa"] == {"translation not verified": 1}
    rejudge(workspace, 0.8)
    assert release(Run(workspace)).name == "v0002"
    assert contents(first) == before


def test_a_changed_setting_is_noticed(workspace, monkeypatch):
    release(Run(fill(workspace)))
    monkeypatch.setenv("BNQA_RELEASE__NAME", "Another name")
    folder = release(Run(Workspace.open(workspace.root)))
    assert "# Another name, v0002" in (folder / "README.md").read_text()


def test_old_releases_are_pruned_by_a_setting_and_no_number_is_used_twice(tmp_path):
    workspace = fill(Workspace.create(tmp_path, {"release": {"keep": 2}}))
    (workspace.releases / "my notes").mkdir(parents=True)
    for confidence in (0.6, 0.7, 0.8):
        rejudge(workspace, confidence)
        newest = release(Run(workspace))
    assert names(workspace) == ["my notes", "v0002", "v0003"]
    shutil.rmtree(newest)
    assert release(Run(workspace)).name == "v0004"


def test_parquet_is_the_same_whatever_order_the_store_was_filled_in(tmp_path):
    backwards = release(Run(fill(Workspace.create(tmp_path / "b", {}), PARTS[::-1])))
    expected = contents(released(tmp_path / "a"), "*.parquet")
    assert len(expected) == 13
    assert contents(backwards, "*.parquet") == expected


@pytest.mark.slow
def test_postgresql_gives_the_same_parquet_and_keeps_its_address_out(tmp_path):
    with postgres() as url:
        workspace = fill(Workspace.create(tmp_path / "b", {"run": {"store": url}}))
        folder = release(Run(workspace))
        assert release(Run(workspace)) == folder
        workspace.store.engine.dispose()
    assert contents(folder, "*.parquet") == contents(released(tmp_path / "a"), "*.parquet")
    assert b"postgres" not in (folder / "manifest.json").read_bytes()


def test_a_release_that_fails_verification_is_not_written(workspace):
    with fill(workspace).store.write() as db:
        spoilt = POET.text + " \u09df"
        db.execute(update(documents).where(documents.c.id == POET.id).values(text=spoilt))
    with pytest.raises(
        UserError, match=r"(?s)No release was written.*nfc: qa/train.parquet, id poet"
    ):
        release(Run(workspace))
    assert names(workspace) == []
    assert not (workspace.cache / ".partial-release").exists()


@pytest.mark.parametrize("change", [{"title": "অন্য"}, {"answers": None}, {"round": 7}])
def test_a_file_that_differs_from_its_checked_rows_is_not_released(workspace, monkeypatch, change):
    close = RowFile.close

    def close_and_spoil(file):
        close(file)
        if file._path.match("qa/train.parquet"):
            rewrite(file._path.parents[1], "qa", "train", lambda rows: rows[-1].update(change))

    monkeypatch.setattr(RowFile, "close", close_and_spoil)
    with pytest.raises(
        UserError, match=r":\n  checksum: qa/train.parquet does not hold .*written$"
    ):
        release(Run(fill(workspace)))


KILLED = """
import os, signal, sys
from flows.cli import main
import tasks.release.writing.write
tasks.release.writing.write.write_pages = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


def test_a_second_process_takes_the_same_statistics(tmp_path, monkeypatch):
    alone = read_manifest(released(tmp_path / "a")).statistics
    monkeypatch.setattr("flows.stages.release.stage.ROWS_FOR_TWO_PROCESSES", 1)
    monkeypatch.setattr("tasks.release.statistics.BATCH", 2)
    monkeypatch.setattr("tasks.release.statistics._BATCHES_AHEAD", 1)
    assert read_manifest(released(tmp_path / "b")).statistics == alone
    assert alone["qa"].rows == 5


def test_a_killed_run_leaves_no_release_and_the_next_one_clears_up(workspace):
    command = [sys.executable, "-c", KILLED, "release", "--workspace", fill(workspace).root]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    assert names(workspace) == []
    written = contents(workspace.cache / ".partial-release", "*.parquet")
    assert contents(release(Run(workspace)), "*.parquet") == written
    assert not (workspace.cache / ".partial-release").exists()


def test_a_newer_bnqa_chooses_the_rows_again(workspace, monkeypatch):
    assert release(Run(fill(workspace))).name == "v0001"
    # A stricter rule, under which every question repeats any held-out one.
    monkeypatch.setattr(QuestionIndex, "find", lambda index, asked: asked if index._same else None)
    assert release(Run(workspace)).name == "v0001"
    monkeypatch.setattr("flows.stages.release.stage.__version__", "99")
    assert release(Run(workspace)).name == "v0002"


def test_nothing_secret_or_personal_is_released(tmp_path):
    values = {
        "wiki": {"contact": "secret@example.org"},
        "translate": {"google_project": "secret", "file": "secret.csv", "model": "secret/model"},
        "related": {"pools": [{"path": "/secret/pool", "license": "CC0"}], "model": "~/secret"},
    }
    workspace = fill(Workspace.create(tmp_path / "secret", values))
    (workspace.root / "secret" / "model").mkdir(parents=True)
    with workspace.store.write() as db:
        for author in ("/home/secret/model", "facebook/m2m100_418M"):
            fields = {"action": "proposed", "text": "কী?", "made_by": "model", "author": author}
            record_wording(db, Wording(key=author, item_id="river", **fields))
        add_label(db, "bird", Label("none"), author="secret")
    files = contents(release(Run(workspace)))
    assert [name for name, content in files.items() if b"secret" in content] == []
    manifest = json.loads(files["manifest.json"])
    assert manifest["models"]["translation"] == ["a local model or file", "facebook/m2m100_418M"]
    assert manifest["settings"]["related"]["documents"] == 3
    assert manifest["agreement"]["single"]["items"] == 1


def test_pandas_and_duckdb_open_it(tmp_path):
    folder = released(tmp_path)
    assert sorted(pd.read_parquet(folder / "qa" / "train.parquet")["id"]) == [
        "fort",
        "poet",
        "river",
    ]
    query = """select substr(context, answers.answer_start[1] + 1, length(answers.text[1]))
        from read_parquet(?) where answer_type = 'span' order by id"""
    found = duckdb.execute(query, [str(folder / "qa" / "*.parquet")]).fetchall()
    assert found == [("সাত দিন",), ("১৯২০",), ("২১০ কিলোমিটার",)]


def test_datasets_opens_every_config_and_keeps_two_releases_of_one_name_apart(
    tmp_path, monkeypatch
):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)

    def load(folder, config=None):
        return datasets.load_dataset(str(folder), config, cache_dir=str(tmp_path / "cache"))

    first = released(tmp_path / "a")
    for config, counts in json.loads((first / "manifest.json").read_bytes())["counts"].items():
        assert load(first, config).num_rows == counts
    assert load(first)["test"][0]["answers"] == {"text": ["সাত দিন"], "answer_start": [26]}
    other = fill(Workspace.create(tmp_path / "b", {}))
    rejudge(other, 0.5)
    assert set(load(release(Run(other)), "qa")["train"]["confidence"]) == {None, 0.5}
