import re

import pytest
from pydantic import BaseModel

from bnqa.errors import UserError
from bnqa.settings import Settings, load_settings
from bnqa.settings.template import render
from bnqa.workspace import Workspace


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "bnqa.toml").write_bytes(text.encode())
        return load_settings(tmp_path / "bnqa.toml")

    return load


def fields_of(model):
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from fields_of(type(field.default))
        else:
            yield name, field


def test_the_template_s_commented_values_are_the_defaults(load):
    names = [name for name, _ in fields_of(Settings)]
    text, count = re.subn(rf"(?m)^# ((?:{'|'.join(names)}) = .*)\n$", r"\1\n", render({}))
    assert count == len(names)
    assert load(text).model_dump() == load(render({})).model_dump() == Settings().model_dump()


def test_every_setting_is_explained():
    assert [name for name, field in fields_of(Settings) if not field.description] == []


def test_awkward_text_survives_the_template(load):
    text = 'C:\\ডেটা "x" 🌊\n# [run]'
    settings = load(render({"simulated": True, "run": {"dask": text}}))
    assert (settings.simulated, settings.run.dask) == (True, text)


def test_a_file_from_notepad_is_read(load):
    assert load("\ufeff[run]\r\nworkers = 3\r\n").run.workers == 3


def test_a_variable_overrides_one_key_of_the_file(load, monkeypatch):
    monkeypatch.setenv("BNQA_RUN__WORKERS", "5")
    run = load('[run]\nworkers = 3\ndask = "here"').run
    assert (run.workers, run.dask) == (5, "here")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[run]\nwrokers = 3", r"run.wrokers: no such setting \(the nearest is run.workers"),
        ('[run]\ncontact = "a"', "run.contact: .* nearest is wiki.contact"),
        ('[wiki]\npages = "C:\\Users"', "not valid TOML.*'single quotes'"),
        pytest.param("a = " + "[" * 5000, "the TOML is nested too deeply", id="deep"),
        ("[chat]\n[run]\n[chat]\nbudget = 1", "not valid TOML.*line 3.*has that table already"),
        ("[chat]\nbudget = 1\nbudget = 2\n", "not valid TOML.*line 3.*set twice"),
        ("[rnu]", "rnu: no such setting"),
        ("[run]\nworkers = -1", "run.workers: Input should be greater"),
        ("[run]\nworkers 3", "not valid TOML.*line 2"),
    ],
)
def test_a_bad_setting_is_named(load, text, cause):
    with pytest.raises(UserError, match=f"bnqa.toml: {cause}"):
        load(text)


@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ("BNQA_WIKI__CONTCT", "no such setting.*variable BNQA_WIKI__CONTCT"),
        ("BNQA_WKI__CONTACT", "BNQA_WKI__CONTACT: wki: no such setting"),
        ("BNQA_RUN__WORKERS", "valid integer.*variable BNQA_RUN__WORKERS"),
        ("BNQA_NQ__SOURCES", "written as JSON"),
    ],
)
def test_a_bad_variable_is_named(load, monkeypatch, variable, cause):
    monkeypatch.setenv(variable, "a.jsonl")
    with pytest.raises(UserError, match=cause):
        load("")


def test_a_workspace_is_made_once_and_never_from_bad_values(tmp_path):
    with pytest.raises(UserError, match=r"run\.workers"):
        Workspace.create(tmp_path, {"run": {"workers": -1}})
    with pytest.raises(UserError, match="is not a workspace"):
        Workspace.open(tmp_path)
    assert Workspace.create(tmp_path, {"simulated": True}).model_work == "simulated"
    with pytest.raises(UserError, match="exists already"):
        Workspace.create(tmp_path, {})
