import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import bnqa
from flows.cli import app
from tests.support import rivers
from tests.support.releases import released


@pytest.fixture(scope="module")
def labeller(project):
    return bnqa.load_labeller(project / "datasets/demo")


def command(*arguments):
    printed = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout
    return [json.loads(line) for line in printed.splitlines()]


def test_predict_and_evaluate_give_what_the_commands_print(project, labeller, tmp_path):
    gold = project / "datasets/demo/releases/v0001/sd-qbsum/test.parquet"
    printed, frame = command("predict", labeller.folder, gold), labeller.predict(gold)
    assert frame.drop(columns="summary").to_dict("records") == printed
    assert labeller.predict(pd.read_parquet(gold)).equals(frame)
    (tmp_path / "said.jsonl").write_text("\n".join(map(json.dumps, printed)))
    (scores,) = command("evaluate", gold, tmp_path / "said.jsonl")
    assert bnqa.evaluate(pd.read_parquet(gold), frame) == scores
    assert scores["summaries"]["f1"] > 50


def test_offsets_point_into_the_texts_as_given(labeller):
    example = rivers.river(500)[0]
    raw = "ন\u09df ন\u09df।\r\n" + example.document.text
    found = labeller.answer(example.question, raw)
    assert [found.answer] == example.answer_texts(example.label)
    assert raw[found.answer_start :].startswith(found.answer)
    across = labeller.answer(example.question, ["আকাশ নীল।", raw])
    at, start, end = across.summary_spans[0]
    assert (at, raw[start:end], across.answer) == (1, example.summary_text(example.label), "")
    assert raw[start:end] in across.summary


@pytest.mark.parametrize("configs", [["md-qbsum"], ["qa", "sd-qbsum", "md-qbsum", "qa-generated"]])
def test_a_release_is_trained_on_predicted_and_scored(tmp_path, configs):
    release = released(tmp_path / "workspace")
    files = [path for config in configs for path in (release / config).iterdir()]
    options = [f"--set={name}={value}" for name, value in rivers.settings().items()]
    command("train", *files, "--out", tmp_path / "model", *options)
    gold = release / "md-qbsum/train.parquet"
    (row,) = command("predict", tmp_path / "model", gold)
    assert set(row["summary_spans"][0]) == {"document", "start", "end"}
    assert bnqa.evaluate(gold, [row])["summaries"]["rouge_1"] > 0


def test_bad_arguments_are_named(labeller, workspace, tmp_path):
    for call, message in [
        (lambda: bnqa.load_labeller(tmp_path), "is not a trained labeller"),
        (lambda: bnqa.load_labeller(workspace.root), "has no trained labeller. Run: bnqa self-"),
        (lambda: bnqa.load_labeller(None), "should be a path, not a NoneType"),
        (lambda: labeller.answer(" ", "নদী"), "The question should be a string with words"),
        (lambda: labeller.answer("কী?", []), "The text should be a string"),
        (lambda: labeller.answer("কী?", float("nan")), "The text should be a string"),
        (lambda: labeller.predict(["কী?"]), "questions should be a file's path, a DataFrame"),
        (lambda: labeller.predict([{"question": "কী?"}]), "questions, row 1: the field 'context'"),
    ]:
        with pytest.raises(bnqa.UserError, match=message):
            call()
