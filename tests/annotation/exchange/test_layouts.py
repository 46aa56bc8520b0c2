"""Other people's layouts give the same labels to `import`, `train`, `predict` and `evaluate`."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sqlalchemy import select

from annotation.exchange.importing import import_file
from bnqa.errors import UserError
from bnqa.formats.chosen_columns import ChosenColumns
from bnqa.formats.squad import COLUMNS, read_examples, read_labelled
from bnqa.store.schema.core import items
from tasks.evaluate.evaluation import evaluate
from tasks.evaluate.prediction_rows import read_questions
from tests.support.cli import bnqa
from tests.support.exchange import counts, item, said

TEXT = "লালগড় 🏰 একটি দুর্গ। এর ফটক চারটি, আর মিনার দুটি।\nপাশে পরিখা আছে।"
FOUR = TEXT.index("চারটি")
QUESTION = "ফটক কয়টি?"
ASKED = {"context": TEXT, "question": QUESTION}
SPAN, YES, NO, NONE = ("span", ["চারটি"], ""), ("yes", [], ""), ("no", [], ""), ("none", [], "")


def rqa(*answers, kind="single span"):
    question = {
        "question_id": "q",
        "question_text": QUESTION,
        "is_answerable": "1" if any(answers) else "0",
        "question_type": "factoid",
        "answers": {"answer_text": answers, "answer_type": [one and kind for one in answers]},
    }
    return {"data": [{"passage_id": "p", "title": "লালগড়", "context": TEXT, "qas": [question]}]}


def flat_rqa(*answers):
    (passage,) = rqa(*answers)["data"]
    return [{"context": TEXT} | passage["qas"][0]]


def in_bytes(piece):
    start = TEXT.encode().find(piece.encode()) if piece else -1
    return {"plaintext_start_byte": start, "plaintext_end_byte": start + len(piece.encode())}


def tydi(*votes):
    """A vote is a passage's index, a minimal answer, and yes or no."""
    row = {
        "example_id": -5,
        "language": "bengali",
        "question_text": QUESTION,
        "document_title": "লালগড়",
        "document_plaintext": TEXT,
        "passage_answer_candidates": [in_bytes(line) for line in TEXT.splitlines()],
        "annotations": [
            {
                "passage_answer": {"candidate_index": passage},
                "minimal_answer": in_bytes(answer),
                "yes_no_answer": yes_no,
            }
            for passage, answer, yes_no in votes
        ],
    }
    return [row | {"language": "finnish", "example_id": 6}, row]


FOUND, NOT_FOUND = (0, "চারটি", "NONE"), (-1, "", "NONE")
HUB_TYDI = tydi()[1] | {
    "passage_answer_candidates": {"plaintext_start_byte": [0], "plaintext_end_byte": [99]},
    "annotations": {
        "passage_answer_candidate_index": [0],
        "minimal_answers_start_byte": [in_bytes("চারটি")["plaintext_start_byte"]],
        "minimal_answers_end_byte": [in_bytes("চারটি")["plaintext_end_byte"] - 1],
        "yes_no_answer": ["NONE"],
    },
}


def span(text, label="Answer"):
    start = TEXT.index(text) + 1  # in UTF-16 units, after the emoji
    return {"start": start, "end": start + len(text), "text": text, "labels": [label]}


def annotation(who, *values, **more):
    results = [
        {"from_name": "choice" if "choices" in one else "label", "value": one} for one in values
    ]
    return {"completed_by": who, "was_cancelled": False, "result": results} | more


def task(*annotations, number=1):
    data = {"text": TEXT, "question": QUESTION}
    guess = annotation(None, span("পরিখা"))
    return {"id": number, "data": data, "annotations": annotations, "predictions": [guess]}


def haystack(*documents):
    def paragraph(number, answer):
        qas = [{"id": 4, "question": QUESTION, "answers": [answer], "is_impossible": False}]
        return {"document_id": number, "context": TEXT + " শেষ।" * number, "qas": qas}

    return {"data": [{"paragraphs": [paragraph(*one)]} for one in enumerate(documents)]}


ANSWER = {"text": "চারটি", "answer_start": FOUR}
HUB = ASKED | {"id": "q", "answers": {"text": ["চারটি"], "answer_start": [FOUR]}}
NUMPY = f"{{'text': array(['চারটি'], dtype=object), 'answer_start': array([{FOUR}], dtype=int32)}}"
SHORT = {"id": 1, "text": TEXT, "question": QUESTION, "annotator": 1}
XORQA = {
    "context": "The fort has four gates.",
    "question": QUESTION,
    "oracle_question": "How many gates?",
    "answers": [{"text": "four", "answer_start": 13}],
    "translated_answers": [{"text": "চার", "answer_start": -1}],
    "lang": "bn",
    "split": "dev",
}
SKIPPED = annotation(2, span("দুটি"), was_cancelled=True)
CASES = {
    "banglarqa.json": (rqa("চারটি", "চারটি"), SPAN),
    "banglarqa-two.json": (rqa("চারটি", "ফটক চারটি"), ("span", ["চারটি", "ফটক চারটি"], "")),
    "banglarqa-yes.json": (rqa("হ্যাঁ", "হ্যাঁ ", kind="yes/no"), YES),
    "banglarqa-none.json": (rqa("", ""), NONE),
    "banglarqa-list.json": (
        rqa("মিনার; ফটক", kind="multiple spans"),
        ("span", ["ফটক চারটি, আর মিনার"], ""),
    ),
    "banglarqa-scattered.json": (
        rqa("দুর্গ; পরিখা", kind="multiple spans"),
        ("summary_only", [], "লালগড় 🏰 একটি দুর্গ। পাশে পরিখা আছে।"),
    ),
    "banglarqa.parquet": (flat_rqa("চারটি", ""), SPAN),
    "banglarqa.csv": (
        [flat_rqa("")[0] | {"answers": {"answer_text": [""], "answer_type": [""]}}],
        NONE,
    ),
    "xquad.json": (
        {"canary": "x", "examples": [ASKED | {"answers": [ANSWER | {"answer_start": -1}]}]},
        SPAN,
    ),
    "xorqa.json": ({"canary": "x", "examples": [XORQA]}, ("span", ["four"], "")),
    "tydi.jsonl": (tydi(NOT_FOUND, FOUND, FOUND), SPAN),
    "tydi-outvoted.jsonl": (tydi(FOUND, NOT_FOUND, NOT_FOUND), NONE),
    "tydi-no.jsonl": (tydi((0, "", "NO")), NO),
    "tydi-passage.jsonl": (tydi((1, "", "NONE")), ("summary_only", [], "পাশে পরিখা আছে।")),
    "tydi.parquet": ([HUB_TYDI], SPAN),
    "hub.parquet": ([HUB], SPAN),
    "python.csv": ([HUB], SPAN),
    "numpy.csv": ([HUB | {"answers": NUMPY}], SPAN),
    "flattened.csv": (
        [ASKED | {"answers.text": "['চারটি']", "answers.answer_start": f"[{FOUR}]"}],
        SPAN,
    ),
    "unanswerable.csv": ([ASKED | {"answer": "no", "answer_start": -1, "answerable": False}], NONE),
    "other-tool.jsonl": ([HUB | {"data": {"a": 1}, "qas": 3, "answerable": "maybe"}], SPAN),
    "studio-none.json": ([SHORT | {"answerable": "Unanswerable"}], NONE),
    "studio.json": ([task(annotation(1, span("চারটি")), SKIPPED)], SPAN),
    "studio-choice.json": ([task(annotation(1, span("চারটি"), {"choices": ["Yes"]}))], YES),
    "studio-summary.json": (
        [task(annotation({"id": 1}, span("চারটি"), span("পাশে পরিখা আছে।", "Summary")))],
        ("span", ["চারটি"], "পাশে পরিখা আছে।"),
    ),
    "studio-short.json": ([SHORT | {"answer": [span("চারটি")]}], SPAN),
    "studio-short.csv": ([SHORT | {"label": json.dumps([span("চারটি")]), "annotation_id": 3}], SPAN),
    "haystack-no.json": (haystack(ANSWER | {"answer_category": "NO"}), NO),
}


@pytest.fixture
def write(tmp_path):
    def write(name, value):
        path = tmp_path / name
        if path.suffix == ".parquet":
            pq.write_table(pa.Table.from_pylist(value), path)
        elif path.suffix == ".csv":
            with path.open("w", newline="") as stream:
                csv.writer(stream).writerows([value[0], *(row.values() for row in value)])
        else:
            path.write_text("\n".join(map(json.dumps, value if name[-1] == "l" else [value])))
        return path

    return write


def item_ids(workspace):
    with workspace.store.read() as db:
        return sorted(db.scalars(select(items.c.id)))


@pytest.mark.parametrize("name", CASES)
def test_every_command_reads_the_layout(workspace, write, name):
    path, (kind, answers, summary) = write(name, CASES[name][0]), CASES[name][1]
    (example,) = read_examples(path)
    label = example.label
    assert (label.kind, list(example.answer_texts(label))) == (kind, answers)
    assert " ".join(example.summary_text(label).split()) == summary
    assert [one.id for one, _ in read_questions(path)] == [example.id]
    if kind != "summary_only":
        answer = answers[-1] if answers else "" if kind == "none" else kind
        assert evaluate(path, write("p.json", {example.id: answer}))["exact_match"] == 100
    assert import_file(workspace, path).labels == 1
    (imported,) = item_ids(workspace)
    assert said(workspace, imported) == (
        kind,
        example.answer_texts(label),
        example.summary_text(label),
    )
    assert import_file(workspace, path).unchanged == 1


@pytest.mark.parametrize(
    ("name", "answer"), [("banglarqa-scattered.json", "দুর্গ; পরিখা"), ("xorqa.json", "চার")]
)
def test_a_published_answer_that_is_no_span_is_scored(write, name, answer):
    (example,) = read_examples(path := write(name, CASES[name][0]))
    assert evaluate(path, write("p.json", {example.id: answer}))["exact_match"] == 100


def test_xor_tydi_is_scored_without_contexts_and_other_languages(write):
    rows = [
        {"id": lang, "question": QUESTION, "answers": ["চার"], "lang": lang} for lang in ("bn", "fi")
    ]
    scores = evaluate(write("xor.jsonl", rows), write("p.json", {"bn": "চার"}))
    assert (scores["exact_match"], scores["missing"]) == (100, 0)


def test_label_studio_s_annotators_are_imported_apart_and_otherwise_joined(workspace, write):
    votes = [annotation(who, span(text)) for who, text in enumerate(["দুটি", "চারটি", "চারটি"], 1)]
    skipped = task(SKIPPED, number=2)
    skipped["data"]["question"] = "মিনার কয়টি?"
    path = write("tasks.json", [task(*votes), skipped])
    first, second = read_examples(path)
    assert (list(first.answer_texts(first.label)), second.label) == (["চারটি", "দুটি"], None)
    assert evaluate(path, write("p.json", {"1": "চারটি"}))["exact_match"] == 100
    assert import_file(workspace, path).labels == 3
    assert item(workspace, "tasks:1").state == "disputed"


def test_haystack_s_shared_id_gives_an_item_for_each_document(workspace, write):
    path = write("set.json", haystack(ANSWER, ANSWER))
    assert [one.id for one, _ in read_questions(path)] == ["4", "4-1"]
    assert import_file(workspace, path).labels == 2
    assert item_ids(workspace) == ["set:4", "set:4-1"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_an_unknown_answer_column_is_refused_until_it_is_named(workspace, write, suffix):
    path = write(f"set.{suffix}", [ASKED | {"id": "q", "correct_answer": "চারটি"}])
    predictions = write("p.json", {"q": "চারটি"})
    for command in (lambda: import_file(workspace, path), lambda: evaluate(path, predictions)):
        with pytest.raises(UserError, match="Add --column answer=correct_answer"):
            command()
    with pytest.raises(UserError, match="no column is called right"):
        import_file(workspace, path, columns=["answer=right"])
    assert counts(workspace)["items"] == 0
    chosen = ChosenColumns.parse(["answer=Correct answer"], COLUMNS)
    assert [row["answer"] for _, row in read_labelled(path, chosen)] == ["চারটি"]
    assert evaluate(path, predictions, chosen)["exact_match"] == 100
    assert len(read_questions(path, chosen)) == 1
    assert import_file(workspace, path, columns=["answer=correct_answer"]).labels == 1


def test_the_commands_take_columns(workspace, write, tmp_path):
    path = write("set.csv", [{"id": "q", "passage": TEXT, "query": QUESTION, "gold": "চারটি"}])
    named = ["--column=context=passage", "--column=question=query", "--column=answer=gold"]
    assert (
        "--column answer=gold"
        in bnqa("train", path, "--out", tmp_path / "m", *named[:2], check=False).stderr
    )
    scores = bnqa("evaluate", path, write("p.json", {"q": "চারটি"}), *named).stdout
    assert json.loads(scores)["exact_match"] == 100
    bnqa("import", path, *named, "--workspace", workspace.root)
    assert said(workspace, "set:q")[0] == "span"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("a.jsonl", [tydi(FOUND)[1] | {"annotations": [{}]}], "line 1: a field is missing"),
        ("a.jsonl", tydi((7, "", "NONE")), "line 2: a field is missing or malformed"),
        ("a.json", [task({"result": 3})], "record 1: not a Label Studio task"),
        ("a.csv", [HUB | {"answers": NUMPY[:30]}], "row 2: the answers .* are cut short"),
        (
            "a.json",
            [{"context": "bxjM½v GKwU b`x|", "question": "KZ j¤^v?", "answer": "b`x"}],
            "Bijoy",
        ),
    ],
)
def test_a_damaged_file_is_refused_with_its_place(workspace, write, name, value, cause):
    with pytest.raises(UserError, match=cause):
        import_file(workspace, write(name, value))
