import json
import re
from contextlib import closing

import pytest
from sqlalchemy import delete

from bnqa.store.backups.files import Backup, back_up
from bnqa.store.schema.audit import audit_rows
from bnqa.store.schema.core import items
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tests.support.builds import reconfigured
from tests.support.cli import bnqa
from tests.support.hub import TOKEN, publishing_to, running_hub
from tests.support.releases import fill, released, rewrite


def test_release_verify_and_diff(workspace):
    early = bnqa("release", "--workspace", workspace.root, check=False)
    assert (early.returncode, early.stdout) == (1, "")
    assert "Nothing can be released yet" in early.stderr
    old = release(Run(fill(workspace)))
    with workspace.store.write() as db:
        db.execute(delete(audit_rows))
    new = workspace.releases / "v0002"
    done = bnqa("release", "--workspace", workspace.root)
    assert done.stdout == f"{new}\n"
    assert "left out of sd-qbsum: unanswerable (1)" in done.stderr
    assert bnqa("verify", new).stdout == f"{new}: 17 rows checked, no faults.\n"
    lines = bnqa("diff", old, new).stdout.splitlines()
    assert lines[:2] == ["qa: 0 added, 1 removed, 0 changed, 4 the same", "  removed: poet"]
    assert json.loads(bnqa("diff", new, old, "--json").stdout)["qa"]["added"] == ["poet"]
    benchmark = workspace.root / "dev.jsonl"
    benchmark.write_text('{"question": "নীলগঙ্গা নদী কত লম্বা", "context": "ক"}')
    failed = bnqa("verify", new, "--benchmark", benchmark, check=False)
    assert failed.returncode == 1
    assert re.search(r"benchmark overlap: \S+/train.parquet, id river", failed.stderr)


@pytest.fixture
def hub():
    with running_hub() as server:
        yield server


def publish(hub, folder, *options, token=TOKEN):
    env = publishing_to(hub, folder.parent / "home", token)
    return bnqa("publish", folder, "--repo", "lab/bangla", *options, check=False, env=env)


def on_disk(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def test_publishing_mirrors_each_release_once(hub, workspace):
    first = release(Run(fill(workspace)))
    done = publish(hub, first)
    assert done.stdout == f"{hub.url}/datasets/lab/bangla\n", done.stderr
    assert "The card names no authors" in done.stderr
    assert (hub.is_private, hub.created["type"]) == (True, "dataset")
    assert hub.files == on_disk(first)
    with workspace.store.write() as db:
        db.execute(items.update().where(items.c.id == "made").values(rejected="unclear"))
    second = release(Run(reconfigured(workspace, {"release": {"authors": ["A. Author"]}})))
    hub.files["LICENSE"] = b"the owner's"
    done = publish(hub, second)
    assert (done.returncode, "no authors" in done.stderr) == (0, False)
    assert "lacks Curation rationale, Language variety" in done.stderr
    assert "already has a v0001" in publish(hub, first).stderr
    assert hub.files == on_disk(second) | {"LICENSE": b"the owner's"}
    assert "qa-generated/train.parquet" not in hub.files
    assert hub.tags == ["v0001", "v0002"]


def test_publishing_refuses_before_any_request(hub, tmp_path):
    simulated = publish(hub, released(tmp_path / "a", {"simulated": True}))
    assert simulated.returncode == 1
    assert "is simulated" in simulated.stderr
    folder = released(tmp_path / "b")
    assert "needs a token" in publish(hub, folder, token="").stderr
    rewrite(folder, "qa", "train", list.pop)
    assert "checksum: qa/train.parquet differs" in publish(hub, folder).stderr
    assert hub.requests == []


def test_a_refused_token_is_one_message(hub, tmp_path):
    done = publish(hub, released(tmp_path), "--public", token="hf_expired")
    assert done.returncode == 1
    assert "Publishing to lab/bangla" in done.stderr
    assert "401" in done.stderr
    assert hub.files == {}


def test_numbers_go_on_after_a_restore_and_the_hub_never_goes_back(hub, workspace, tmp_path):
    first = release(Run(fill(workspace)))
    back_up(workspace.store, {}, tmp_path / "saved")
    with workspace.store.write() as db:
        db.execute(delete(audit_rows))
    second = release(Run(workspace))
    assert publish(hub, second).returncode == 0
    assert "already has a v0002" in publish(hub, first).stderr
    assert (hub.tags, hub.files) == (["v0002"], on_disk(second))

    restored = Workspace.create(tmp_path / "restored", {})
    with closing(Backup(tmp_path / "saved")) as saved:
        saved.merge_into(restored.store)
    assert (again := release(Run(restored))).name == "v0002"  # the backup is older than v0002
    assert "bnqa release --after 2" in publish(hub, again).stderr
    done = bnqa("release", "--after", 2, "--workspace", restored.root)
    assert done.stdout == f"{restored.releases / 'v0003'}\n"
    assert release(Run(restored), after=2).name == "v0003"


def test_an_existing_public_repository_needs_the_public_option(hub, tmp_path):
    hub.created = {"visibility": "public"}
    folder = released(tmp_path)
    refused = publish(hub, folder)
    assert (refused.returncode, "is public" in refused.stderr, hub.files) == (1, True, {})
    assert publish(hub, folder, "--public").returncode == 0
    assert hub.files == on_disk(folder)
