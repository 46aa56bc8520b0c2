import pandas as pd
import pytest

from bnqa.errors import UserError
from tasks.evaluate.evaluation import evaluate
from tests.support.files import jsonl
from tests.support.needs import ROOT
from tests.support.releases import released, rows_of

SUMMARIES = ["sd-qbsum", "md-qbsum"]
ROUGE = ("rouge_1", "rouge_2", "rouge_l")


@pytest.fixture(scope="module", params=["format 1", "newest"])
def release(request, tmp_path_factory):
    if request.param == "format 1":
        return ROOT / "tests/formats/1/release"
    return released(tmp_path_factory.mktemp("workspace"))


def test_answers_are_scored_with_yes_in_either_language(release, tmp_path):
    said = {"river": "210 কিলোমিটার", "poet": "১৯২১", "fort": "হ্যাঁ।"}
    scores = evaluate(release / "qa/train.parquet", jsonl(tmp_path / "said.json", said))
    assert (scores["count"], scores["exact_match"], scores["summaries"]) == (3, 66.67, None)


@pytest.mark.parametrize("config", SUMMARIES)
@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet", "json"])
def test_a_summary_as_plain_text_gets_rouge_and_no_sentence_scores(
    release, tmp_path, config, suffix
):
    gold, path = release / config / "train.parquet", tmp_path / f"said.{suffix}"
    table = pd.read_parquet(gold, columns=["id", "summary"])
    if suffix == "jsonl":
        jsonl(path, *table.to_dict("records"))
    elif suffix == "json":
        jsonl(path, dict(table.to_numpy()))
    else:
        getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(path)
    scores = evaluate(gold, path)
    assert [scores["summaries"][name] for name in (*ROUGE, "f1")] == [100, 100, 100, None]
    assert (scores["summaries"]["count"], scores["f1"]) == (len(table), None)


def test_rouge_counts_words_and_a_missing_or_empty_summary_scores_nothing(release, tmp_path):
    # The river's is "এর দৈর্ঘ্য ২১০ কিলোমিটার।"; the poet and the fort have one too.
    rows = {"id": "river", "summary": "নদীটির দৈর্ঘ্য 210 মাইল"}, {"id": "poet", "summary": None}
    scores = evaluate(release / "sd-qbsum/train.parquet", jsonl(tmp_path / "said.jsonl", *rows))
    assert [scores["summaries"][name] for name in ROUGE] == [16.67, 11.11, 16.67]
    assert scores["missing"] == 1


def test_a_summary_that_is_a_number_is_text(release, tmp_path):
    said = jsonl(tmp_path / "said.jsonl", {"id": "fair", "summary": "2"})
    assert evaluate(release / "sd-qbsum/test.parquet", said)["summaries"]["rouge_1"] == 0


@pytest.mark.parametrize("config", SUMMARIES)
def test_offsets_are_scored_by_sentence(release, config):
    gold = release / config / "train.parquet"
    assert [evaluate(gold, gold)["summaries"][name] for name in ("f1", *ROUGE)] == [100] * 4


def test_a_span_in_another_document_is_another_sentence(release, tmp_path):
    (row,) = rows_of(release, "md-qbsum", "train")
    gold, (first, second) = release / "md-qbsum/train.parquet", row["summary_spans"]

    def scored(document):
        spans = [first, second | {"document": document}]
        said = jsonl(tmp_path / "said.jsonl", {"id": "river", "summary_spans": spans})
        return evaluate(gold, said)["summaries"]["f1"]

    assert scored(1) == 50
    with pytest.raises(UserError, match="line 1: a summary span is in document 7, of 3"):
        scored(7)


def test_a_copy_of_the_gold_table_is_scored_by_its_added_column(release, tmp_path):
    gold = release / "sd-qbsum/train.parquet"
    pd.read_parquet(gold).assign(prediction="জানা গেল না").to_parquet(tmp_path / "said.parquet")
    scores = evaluate(gold, tmp_path / "said.parquet")["summaries"]
    assert (scores["rouge_1"], scores["f1"]) == (0, None)


@pytest.mark.parametrize(
    ("gold", "row", "message"),
    [
        ("qa/test.parquet", {"id": "fair", "summary": "ক"}, "the field 'answer' is missing"),
        ("sd-qbsum/test.parquet", {"id": "fair", "answer": "ক"}, "the field 'summary' is missing"),
        ("sd-qbsum/test.parquet", {"id": "5.22575E+18", "summary": "ক"}, "rounded as a number"),
        ("sd-qbsum/test.parquet", {"id": "river", "summary": "ক"}, "none of its ids"),
        ("sd-qbsum/test.parquet", {"id": "fair", "summary": {}}, "summary should be text"),
        ("qa", {"id": "fair", "answer": "ক"}, "is a folder. Name a file"),
    ],
)
def test_the_wrong_file_is_named(release, tmp_path, gold, row, message):
    with pytest.raises(UserError, match=message):
        evaluate(release / gold, jsonl(tmp_path / "said.jsonl", row))
