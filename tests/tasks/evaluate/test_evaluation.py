import json

import pytest

from bnqa.errors import UserError
from tasks.evaluate.evaluation import evaluate
from tasks.evaluate.scores import interval
from tests.support.cli import bnqa
from tests.support.files import jsonl

CONTEXT = "ঢাকা শহর ১৬১০ সালে রাজধানী হয়। ঢাকা বড়।"


@pytest.fixture
def gold(tmp_path):
    answers = {1: ["১৬১০ সালে"], 2: ["ঢাকা"], 3: [], 4: []}
    # No offset is right, and the second answer occurs twice, so that it cannot be placed.
    rows = (
        {"id": key, "question": "কী?", "context": CONTEXT}
        | {"answers": [{"text": text, "answer_start": 3} for text in texts]}
        for key, texts in answers.items()
    )
    return jsonl(tmp_path / "gold.jsonl", *rows)


def test_scores_read_bangla_and_a_missing_prediction_is_wrong(gold, tmp_path):
    predicted = jsonl(
        tmp_path / "predicted.jsonl",
        {"id": "1", "answer": "1610", "accepted": True},
        {"id": 2, "answer": "ঢাকা।"},
        {"id": 3, "answer": None},
        {"id": 9, "answer": ""},
    )
    scores = evaluate(gold, predicted)
    assert (scores["exact_match"], scores["f1"]) == (50, 66.67)
    assert (scores["answerable"]["f1"], scores["unanswerable"]["f1"]) == (83.33, 50)
    assert (scores["missing"], scores["unknown_ids"], scores["always_abstain"]) == (1, 1, 50)
    assert [scores["accepted"][name] for name in ("coverage", "right", "exact_match")] == [
        25,
        100,
        0,
    ]


def test_squads_own_prediction_format_is_read(gold, tmp_path):
    predicted = jsonl(tmp_path / "predicted.json", {"1": "১৬১০ সালে", "2": "ঢাকা", "3": "", "4": None})
    assert evaluate(gold, predicted)["exact_match"] == 100


def test_ids_that_pandas_wrote_with_a_point_match_and_others_are_told(gold, tmp_path):
    (tmp_path / "said.csv").write_text("id,answer\n2.0,ঢাকা\n7.0,ঢাকা\n", encoding="utf-8")
    done = bnqa("evaluate", gold, tmp_path / "said.csv")
    assert json.loads(done.stdout)["exact_match"] == 25
    assert "3 of 4 questions have no prediction" in done.stderr
    assert "said.csv, row 3" in done.stderr


def test_a_json_list_with_another_name_for_the_answer_is_not_scored_as_blanks(gold, tmp_path):
    with pytest.raises(UserError, match="record 1: the field 'answer' is missing"):
        evaluate(gold, jsonl(tmp_path / "predicted.json", [{"id": "1", "guess": "ঢাকা"}]))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "holds no predictions"),
        ([{"answer": "ক"}], "line 1: the field 'id' is missing"),
        ([{"id": 1, "text": "ক"}], "line 1: the field 'answer' is missing"),
        ([{"id": 1, "answer": "ক"}] * 2, "line 2: a second prediction"),
        ([{"id": 1, "answer": ["ক"]}], "line 1: answer should be text"),
        ([{"id": "x", "answer": "ক"}], "none of its ids"),
    ],
)
def test_faulty_predictions_are_named(gold, tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        evaluate(gold, jsonl(tmp_path / "predicted.jsonl", *rows))


def test_questions_on_one_article_widen_the_interval():
    values = [float(at < 50) for at in range(100)]
    low, high = interval(values, [str(at) for at in range(100)])
    assert (low, high) == pytest.approx((40, 60), abs=1.5)
    assert interval(values, [str(at // 10) for at in range(100)])[0] <= 25
