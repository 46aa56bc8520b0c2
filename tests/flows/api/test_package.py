import asyncio
import os
import subprocess
import sys

import pytest

import bnqa
from tests.support.docs import DOCS, run_example
from tests.support.needs import ROOT


def test_the_docs_examples_run_inside_an_event_loop_as_in_a_notebook(project, monkeypatch):
    monkeypatch.chdir(project)
    headings = ("Reading a workspace", "Answering a question", "Scoring")

    async def cells():
        return [run_example("python.md", heading) for heading in headings]

    read, answered, scored = asyncio.run(cells())
    assert (DOCS / "python.md").read_text().count("```python") == len(headings)
    assert (len(read["items"]), len(read["labels"])) == (320, 320)
    assert answered["found"].answer == "২১০"
    assert scored["scores"]["f1"] > 60
    assert 0 < scored["rouge"] < 100


def test_the_import_loads_nothing_and_evaluate_loads_no_store_or_model():
    code = """
import sys
before = set(sys.modules)
import bnqa
assert set(sys.modules) - before == {"bnqa"}
bnqa.evaluate, bnqa.load_labeller
assert not {"torch", "pandas", "sqlalchemy", "prefect"} & set(sys.modules)
bnqa.open_workspace
assert not {"torch", "prefect"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_every_public_name_is_listed_and_documented():
    assert all(getattr(bnqa, name).__doc__ and name in dir(bnqa) for name in bnqa.__all__)
    with pytest.raises(AttributeError, match="no attribute 'open'"):
        bnqa.open()


@pytest.mark.slow
def test_mypy_sees_the_types_of_an_installed_copy(tmp_path):
    code = """import bnqa
reveal_type(bnqa.load_labeller("model").answer("q", "text").confidence)
bnqa.open_workspace().labels("both")
bnqa.evalute
"""
    # On the path of packages, mypy reads only those that have py.typed.
    command = [sys.executable, "-m", "mypy", "-c", code]
    # Following every import would check torch, for a minute.
    config = "[mypy]\nfollow_imports=skip\n"
    config += "[mypy-bnqa,bnqa.records,flows.api.*]\nfollow_imports=normal"
    (tmp_path / "mypy.ini").write_text(config)
    (tmp_path / "site").mkdir()
    for name in ("annotation", "bnqa", "flows", "tasks"):
        (tmp_path / "site" / name).symlink_to(ROOT / name)
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    lines = said.splitlines()
    assert "Revealed type" in lines[0] and "float" in lines[0], said
    assert "incompatible type" in lines[1] and '"evalute"' in lines[2], said
    assert "Found 2 errors" in lines[3]
