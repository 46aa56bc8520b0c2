import json
import shutil
import unicodedata

import pytest
from typer.testing import CliRunner

from bnqa.errors import UserError
from flows.cli import app
from tests.support import rivers
from tests.support.cli import bnqa
from tests.support.models import tiny_cross_encoder, tiny_encoder, tiny_writer
from tests.support.releases import released


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def predict(folder, path):
    return [json.loads(line) for line in run("predict", folder, path).splitlines()]


def options(**changes):
    return [f"--set={name}={value}" for name, value in rivers.settings(**changes).items()]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    gold = rivers.write(folder / "gold.jsonl", rivers.rivers(0, 160))
    small = "--small-reader", tiny_cross_encoder()
    report = json.loads(
        run("train", gold, "--out", folder / "model", *options(precision=0.7, epochs=4), *small)
    )
    return folder / "model", report


def test_a_trained_labeller_answers_unseen_articles_and_accepts_what_it_certified(
    trained, tmp_path
):
    folder, report = trained
    unseen = rivers.rivers(1000, 1030)
    gold = rivers.write(tmp_path / "test.jsonl", unseen)
    (tmp_path / "predicted.jsonl").write_text(run("predict", folder, gold), encoding="utf-8")
    scores = json.loads(run("evaluate", gold, tmp_path / "predicted.jsonl"))

    assert report["certificates"]["span"]["lower_bound"] >= 0.7
    assert scores["answerable"]["exact_match"] >= 75
    assert scores["unanswerable"]["exact_match"] >= 75
    assert scores["summaries"]["f1"] >= 75
    assert scores["accepted"]["coverage"] >= 50
    assert scores["accepted"]["right"] >= 70


def test_offsets_point_into_the_context_as_the_file_has_it(trained, tmp_path):
    example = rivers.river(1001)[0]
    raw = "ন\u09df ন\u09df।\r\n" + example.document.text
    assert unicodedata.normalize("NFC", raw) != raw
    row = {"id": 7, "question": example.question, "context": raw, "answers": "not read"}
    (tmp_path / "q.jsonl").write_text(json.dumps(row))

    (predicted,) = predict(trained[0], tmp_path / "q.jsonl")

    assert list(predicted)[:6] == [
        "id",
        "answer",
        "answer_start",
        "summary_spans",
        "confidence",
        "accepted",
    ]
    assert [predicted["answer"]] == example.answer_texts(example.label)
    assert raw[predicted["answer_start"] :].startswith(predicted["answer"])
    first = predicted["summary_spans"][0]
    assert raw[first["start"] : first["end"]] == example.summary_text(example.label)


def test_texts_far_longer_than_the_certified_ones_are_answered_but_not_accepted(trained, tmp_path):
    example = rivers.river(1002)[0]
    contexts = [example.document.text + "\nএতে অনেক মাছ আছে।" * n for n in (0, 2000)] + ["।।। ..."]
    rows = (json.dumps({"question": example.question, "context": one}) for one in contexts)
    (tmp_path / "q.jsonl").write_text("\n".join(rows))

    short, long, wordless = predict(trained[0], tmp_path / "q.jsonl")

    assert short["accepted"]
    assert (long["answer"], long["accepted"]) == (short["answer"], False)
    assert (wordless["answer"], wordless["answer_start"], wordless["accepted"]) == ("", -1, False)


def test_damaged_weights_and_a_newer_format_are_named(trained, tmp_path):
    folder = shutil.copytree(trained[0], tmp_path / "copy")
    questions = rivers.write(tmp_path / "q.jsonl", rivers.river(1))
    (folder / "reader.safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match=r"reader\.safetensors is damaged"):
        predict(folder, questions)
    (folder / "labeller.json").write_text('{"format": 2}')
    with pytest.raises(UserError, match="newer bnqa"):
        predict(folder, questions)


def test_bad_input_is_one_message(tmp_path):
    questions = rivers.write(tmp_path / "q.jsonl", rivers.unlabelled(rivers.river(1)))
    gold = rivers.write(tmp_path / "gold.jsonl", rivers.river(1))
    done = bnqa("predict", tmp_path, questions, check=False)
    assert done.returncode == 1
    assert "is not a trained labeller" in done.stderr
    for arguments, message in [
        ([questions], "no question has an answer"),
        ([gold, "--set", "epoch=2"], "epoch: no such setting"),
        ([gold, "--set", "precision=85"], "precision: Input should be less than 1"),
        ([gold, *options(reader=tmp_path)], "Cannot load the model"),
    ]:
        with pytest.raises(UserError, match=message):
            run("train", *arguments, "--out", tmp_path / "out")


def test_baselines_fill_the_tables_and_say_what_was_not_run(tmp_path):
    sets = []
    for name, first in (("one", 0), ("two", 100)):
        sets += [
            "--train",
            rivers.write(tmp_path / f"{name}.jsonl", rivers.rivers(first, first + 50)),
        ]
        sets += [
            "--test",
            rivers.write(tmp_path / f"{name}-t.jsonl", rivers.rivers(first + 45, first + 50)),
        ]
    (tmp_path / "absent").mkdir()
    models = [f"--reader={one}" for one in (tmp_path / "absent", tiny_encoder(), tiny_writer())]
    arguments = ["baselines", *sets, *models, "--summariser", tiny_encoder(), *options()]

    tables = run(*arguments, "--out", tmp_path / "out")

    results = json.loads((tmp_path / "out" / "baselines.json").read_text())
    rows = {(row["model"], row.get("setting")): row.get("scores") for row in results["answers"]}
    assert results["sets"][0] == {"name": "one", "train": 180, "test": 20}
    assert rows["always abstain", None]["exact_match"] == 25
    assert rows[tiny_encoder(), "trained"]["f1"] > rows[tiny_encoder(), "zero-shot"]["f1"] + 20
    assert rows[tiny_writer(), "trained"]["count"] == 20
    grid = [(row["trained_on"], row["tested_on"]) for row in results["grid"]]
    assert grid == [("one", "one"), ("one", "two"), ("two", "one"), ("two", "two")]
    zero_shot, trained = (row["scores"]["f1"] for row in results["summaries"]["one"][2:])
    assert min(zero_shot, trained) > results["summaries"]["one"][1]["scores"]["f1"] == 40
    assert f"| {tmp_path / 'absent'} | not run |" in tables
    cells = {path: path.stat().st_mtime_ns for path in (tmp_path / "out" / "cells").iterdir()}
    assert run(*arguments, "--out", tmp_path / "out") == tables
    assert cells == {path: path.stat().st_mtime_ns for path in cells}


def test_baselines_read_a_release(tmp_path):
    release, tiny = released(tmp_path / "workspace"), tiny_encoder()
    arguments = ["--workspace", release.parents[1], "--reader", tiny, "--summariser", tiny]

    tables = run("baselines", *arguments, "--epochs", 1)

    assert f"Table 6.4: question answering on {release.name} qa" in tables
    assert f"Table 6.5: summaries on {release.name} sd-qbsum" in tables
    assert (release.parents[1] / "baselines" / release.name / "baselines.md").read_text() == tables
