import json
from collections import Counter

import pytest

from bnqa.errors import UserError
from bnqa.formats.squad import read_examples, write_squad
from bnqa.records import Label, SummarySpan
from tests.support.needs import data

CONTEXT = "নদীটি ছোট। সাগর বিশাল।"
ROW = {"id": 7, "title": "জল", "context": CONTEXT, "question": " কী  বিশাল?"}
SEA = [{"text": "সাগর", "answer_start": 11}]


@pytest.fixture
def read(tmp_path):
    def read(value, name="a.jsonl"):
        text = value if isinstance(value, str) else json.dumps(value)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_examples(tmp_path / name)

    return read


def nested(**question):
    qas = [{"id": "7", "question": "কী বিশাল?"} | question]
    return {"data": [{"title": "জল", "paragraphs": [{"context": CONTEXT, "qas": qas}]}]}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("a.json", nested(answers=SEA)),
        ("a.json", [ROW | {"answers": SEA}]),
        ("a.json", {"data": [ROW | {"answers": SEA}]}),
        ("a.json", 2 * (json.dumps(ROW | {"answers": SEA}) + "\n")),
        ("a.jsonl", ROW | {"answers": {"text": ["সাগর"], "answer_start": [11]}}),
        ("a.jsonl", ROW | {"answers": ["সাগর"]}),
        (
            "a.csv",
            f"ID,Title,Context,Question,Answer,answer_start\n7,জল,{CONTEXT},কী বিশাল?,সাগর,11.0",
        ),
    ],
    ids=range(7),
)
def test_each_form_gives_the_same_example(read, name, value):
    example = read(value, name)[0]
    assert (example.id, example.question, example.page) == ("7", "কী বিশাল?", "জল")
    assert (example.document.text, example.label) == (CONTEXT, Label("span", ((11, 15),)))


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ({}, None),
        ({"answers": None}, None),
        ({"answers": []}, Label("none")),
        ({"answers": [{"text": "", "answer_start": None}]}, Label("none")),
        ({"answers": SEA, "is_impossible": True}, Label("none")),
        ({"answers": SEA, "is_impossible": "FALSE"}, Label("span", ((11, 15),))),
        ({"answers": [], "answer_type": "yes"}, Label("yes")),
        ({"answer": "না"}, Label("no")),
        ({"answers": ["পাহাড়"]}, Label("unsure")),
        ({"kind": "Wrong page"}, Label("wrong_page")),
        (
            {"summary_spans": [{"start": 11, "end": 22}]},
            Label("summary_only", summary=(SummarySpan(0, 11, 22),)),
        ),
    ],
)
def test_a_row_s_label(read, fields, label):
    assert read(ROW | fields)[0].label == label


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"data": [{"paragraphs": [{"context": "ক"}]}]}, "article 1: not SQuAD JSON, whose 'qas'"),
        ({"data": 3}, "not SQuAD JSON"),
        (nested(question=" "), "question 7: the field 'question' is missing or empty"),
        (nested(question=["কী?"]), "question should be text"),
        (nested(answers=[{"answer_start": 1}]), "lacks the field 'text'"),
        (nested(answers=[{"text": "ক", "answer_start": "x"}]), "whole number"),
        (nested(answers={"text": ["ক", "খ"], "answer_start": [1]}), "one answer_start for each"),
        (nested(answers=SEA, answer_type="none"), "the kind is none, but there is an answer"),
        (nested(answer_type="maybe"), "'maybe' is not one of"),
        (nested(answers=SEA, summary_spans=[[11, 99]]), "11-99 holds no text"),
    ],
)
def test_a_fault_is_named_with_its_place(read, value, cause):
    with pytest.raises(UserError, match=f"a.json.*{cause}"):
        read(value, "a.json")


def test_squad_json_shares_a_context_and_marks_what_is_impossible(tmp_path):
    rows = [
        ROW | {"answer_type": "span", "answers": {"text": ["সাগর"], "answer_start": [11]}},
        ROW | {"answer_type": "none", "answers": {"text": [], "answer_start": []}},
    ]
    assert write_squad(tmp_path / "a.json", rows) == 2
    (article,) = json.loads((tmp_path / "a.json").read_bytes())["data"]
    questions = article["paragraphs"][0]["qas"]
    assert [(one["answers"], one["is_impossible"]) for one in questions] == [
        (SEA, False),
        ([], True),
    ]


def test_indicqa_s_published_offsets_are_repaired_or_given_up_but_never_misplaced():
    published = read_examples(data("qa/indicqa-bn-as-published.json.gz"))
    repaired = {one.id: one.label for one in read_examples(data("qa/indicqa-bn.jsonl.gz"))}
    assert Counter(one.label.kind for one in published) == {"span": 1257, "none": 500, "unsure": 6}
    assert all(one.label in (repaired[one.id], Label("unsure")) for one in published)
