import json
import subprocess
import sys

import pytest

from bnqa.workspace import Workspace
from flows.cli.doctor import examine
from flows.stages.collect.translate import translate
from tests.support.builds import collect
from tests.support.cli import bnqa
from tests.support.corpus import Corpus
from tests.support.mediawiki import mediawiki, wiki_settings
from tests.support.models import tiny_writer


def test_init_writes_once_and_build_asks_for_a_contact_first(tmp_path):
    bnqa("init", env={"BNQA_WORKSPACE": str(tmp_path)})
    assert "# google_budget = 0" in (tmp_path / "bnqa.toml").read_text()
    for command, cause in [("init", "exists already"), ("build", "Set contact under [wiki]")]:
        done = bnqa(command, "--workspace", tmp_path, check=False)
        assert (done.returncode, cause in done.stderr) == (1, True)


def test_a_bad_contact_leaves_no_workspace(tmp_path):
    done = bnqa("init", "--workspace", tmp_path, "--contact", "a\r\nHost: b", check=False)
    assert "wiki.contact" in done.stderr
    assert "is not a workspace" in bnqa("status", "--workspace", tmp_path, check=False).stderr


@pytest.fixture
def collected(tmp_path):
    workspace = Workspace.create(
        tmp_path / "w", Corpus(pages=2, questions=3).write(tmp_path / "in")
    )
    collect(workspace, translate)
    return workspace


def test_status_says_what_waits_for_whom(collected):
    status = json.loads(bnqa("status", "--json", "--workspace", collected.root).stdout)
    assert [stage["passed"] for stage in status["funnel"]] == [3, 3, 3, 3, 0, 0]
    assert status["queues"]["verify"] == 3
    assert (
        "Next: People have work (verify 3, write "
        in bnqa("status", "--workspace", collected.root).stdout
    )


def test_doctor_names_what_is_wrong(collected, tmp_path):
    (tmp_path / "in" / "titles.tsv").unlink()
    done = bnqa("doctor", "--workspace", collected.root, check=False)
    failed = [line for line in done.stdout.splitlines() if not line.startswith("ok")]
    assert (done.returncode, len(failed)) == (1, 1)
    assert "titles.tsv: No such file" in failed[0]
    assert "2 saved pages" in done.stdout


def test_doctor_asks_a_wiki_for_a_page_and_opens_the_public_copy(tmp_path, monkeypatch):
    shard = Corpus(1, 1).write_shards(tmp_path, 1) / "nq-0.jsonl.gz"
    copies = ([str(tmp_path / "refused.jsonl")], [str(shard)])
    monkeypatch.setattr("flows.stages.collect.scan.PUBLIC_COPIES", copies)
    with mediawiki(tmp_path / "bn", "bn") as wiki:
        values = {"wiki": wiki_settings(wiki), "translate": {"model": tiny_writer()}}
        found = list(examine(Workspace.create(tmp_path / "workspace", values)))
        assert len(wiki.page_views()) == 1
    assert [name for name, is_well, _ in found if not is_well] == []
    assert [text.count("? → ") for name, _, text in found if name == "translator"] == [3]
    assert ("Natural Questions", True, "1 shards; the first opens") in found


def test_help_and_status_import_nothing_heavy():
    code = "import sys, flows.cli, flows.cli.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "prefect", "pandas", "pyarrow", "fastapi", "alembic"} & set(loaded)
