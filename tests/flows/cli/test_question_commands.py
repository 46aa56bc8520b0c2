import json
from importlib.util import find_spec

import pytest
from typer.testing import CliRunner

from bnqa.errors import UserError
from flows.cli import app
from tasks.questions import asking
from tasks.questions.generator import Generator
from tasks.questions.recipes import QUICK
from tasks.questions.records import Target
from tests.support.cli import bnqa
from tests.support.files import jsonl
from tests.support.models import tiny_encoder
from tests.support.needs import missing
from tests.support.questions import SIZES, made_up_rows

SMALL = [f"--set={name}={size}" for name, size in SIZES.items()]
SMALL += ["--set=learning_rate=0.02", "--set=dropout=0.1"]


def qg(*arguments):
    """In this process, which has torch loaded already."""
    done = CliRunner().invoke(app, ["qg", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout.splitlines()


@pytest.fixture(scope="module")
def bangla(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bangla")
    file = jsonl(folder / "train.jsonl", *made_up_rows("bn", 120))
    qg("train", file, "--out", folder, "--epochs", 3, "--vectors", tiny_encoder(), *SMALL)
    return folder


@pytest.mark.slow
def test_english_is_learnt_with_spacys_features(tmp_path):
    if not any(map(find_spec, asking.ENGLISH_PIPELINES[:2])):
        missing("spaCy's en_core_web_lg")
    train = jsonl(tmp_path / "train.jsonl", *made_up_rows("en", 120))
    test = jsonl(tmp_path / "test.jsonl", *made_up_rows("en", 20, seed=1))
    qg("train", train, "--out", tmp_path, "--epochs", 3, *SMALL)
    (line,) = qg("evaluate", tmp_path, test, "--no-meteor")
    assert json.loads(line)["bleu4"] > 90
    assert json.loads(line)["questions"] == 20
    target = Target(id="", title="", sentence="Marie Curie left\nParis.", answer=(17, 22))
    (prompt,) = asking.prompts_for([target], Generator.load(tmp_path).card.sources, QUICK)
    assert (prompt.type, prompt.parse.heads, prompt.parse.tags[2]) == (
        "where",
        (1, 2, -1, 2, 2),
        "VBD",
    )


def test_without_spacys_model_english_falls_back_and_says_what_to_install(monkeypatch, caplog):
    monkeypatch.setattr(asking, "find_spec", lambda _: None)
    assert asking.choose_sources("en").syntax == "plain"
    assert "python -m spacy download en_core_web_lg" in caplog.text


def test_bangla_questions_are_written_for_a_file_that_has_none(bangla, tmp_path):
    rows = list(made_up_rows("bn", 6, seed=1))
    bare = [{name: row[name] for name in ("id", "title", "context", "answers")} for row in rows]
    file = jsonl(tmp_path / "new.jsonl", *bare, bare[0] | {"answers": []})
    done = bnqa("qg", "generate", bangla, file)
    written = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(one["id"], one["question"], [one["answer"]]) for one in written] == [
        (row["id"], row["question"], row["answers"]["text"]) for row in rows
    ]
    assert "left out 1 of 7 rows" in done.stderr


def test_another_parsers_conllu_is_accepted(bangla, tmp_path):
    file = jsonl(tmp_path / "test.jsonl", *made_up_rows("bn", 4, seed=1))
    lines = []
    for sentence in qg("sentences", file):
        words = sentence.replace("।", " ।").split()
        for number, word in enumerate(words, 1):
            tag = "NUM" if word.isdigit() else "PUNCT" if word == "।" else "X"
            lines.append(
                f"{number}\t{word}\t_\t{tag}\t_\t_\t{(number + 1) % (len(words) + 1)}\t_\t_\t_"
            )
        lines.append("")
    (tmp_path / "parsed.conllu").write_text("\n".join(lines), encoding="utf-8")
    (line,) = qg("evaluate", bangla, file, "--syntax", tmp_path / "parsed.conllu")
    assert json.loads(line)["chrf"] == 100

    (tmp_path / "names.tsv").write_text("করিম\tB-PER\nআসে\tO\n", encoding="utf-8")
    files = ["--treebank", tmp_path / "parsed.conllu", "--entities", tmp_path / "names.tsv"]
    qg("train-parser", "--out", tmp_path, "--encoder", tiny_encoder(), "--epochs", 40, *files)
    (line,) = qg("evaluate-parser", tmp_path, *files)
    assert json.loads(line) == {"tag_accuracy": 100, "attachment": 100, "entity_f1": 100}


def test_bad_input_names_its_cause(bangla, tmp_path):
    english = jsonl(tmp_path / "english.jsonl", *made_up_rows("en", 2))
    (row,) = made_up_rows("bn", 1)
    good = jsonl(tmp_path / "good.jsonl", row)
    empty = jsonl(tmp_path / "empty.jsonl", row | {"answers": []})
    endless = jsonl(
        tmp_path / "endless.jsonl", row | {"context": row["context"][:-1] + " ক" * 10_000}
    )
    for arguments, message in [
        (["generate", bangla, english], "writes Bangla"),
        (["generate", tmp_path, good], "holds no generator"),
        (["generate", bangla, good, "--syntax", "nothing"], "no such parser"),
        (
            ["generate", bangla, good, "--syntax", "xx_core_none_sm"],
            "spacy download xx_core_none_sm",
        ),
        (["generate", bangla, good, "--vectors", tmp_path / "gone.txt"], "vectors are not there"),
        (["generate", bangla, endless], "line 1: the answer's sentence is longer"),
        (["train", empty, "--out", tmp_path], "no row has an answer"),
        (["train", good, "--out", tmp_path, "--set", "gcn"], "NAME=VALUE"),
    ]:
        with pytest.raises(UserError, match=message):
            qg(*arguments)
