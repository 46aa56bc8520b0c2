import gzip
import json

import msgspec
import pytest

from bnqa.records import Evidence
from tasks.nq.record import Annotation, Span, agreed_evidence, needed_part, parse_line
from tests.support.corpus import nq_record
from tests.support.needs import data


def parse(record, **options):
    line = bytearray(json.dumps(record, **options).encode())
    return parse_line(needed_part(line, 0, len(line)))


def lines(name):
    with gzip.open(data(name)) as shard:
        return list(shard)


def test_answers_are_cut_by_bytes_after_non_ascii_text():
    record = nq_record(
        -2543388002166163252,
        "who  sang it",
        "Café & Bar",
        long="Zoë – “the first” – sang it in Kraków & Łódź.",
        short=["Kraków & Łódź"],
        sidebar="ক্যাফে ও বার",
        page="<BODY>বাংলা ½</BODY>",
    )
    question = parse(record)
    assert (question.id, question.question) == ("-2543388002166163252", "who sang it")
    assert (question.title, question.bn_title) == ("Café & Bar", "ক্যাফে ও বার")
    assert question.evidence == Evidence(
        ("Kraków & Łódź",), "Zoë – “the first” – sang it in Kraków & Łódź."
    )


@pytest.mark.parametrize("title", ["C++", "AT&T", "100% Love", "Who's Next?", "A/B testing"])
def test_the_title_is_decoded_once(title):
    assert parse(nq_record(1, "q", title)).title == title


def test_any_order_of_keys_gives_the_same_question():
    record = nq_record(1, 'is "document_url": a key', "T", long="Yes it is.", short=["Yes"])
    expected = parse(record)
    assert expected.evidence.short_answers == ("Yes",)
    rest = ["document_html", "annotations", "question_text", "example_id", "document_title"]
    for key in rest:
        order = [name for name in record if name != key]
        order.insert(order.index("document_tokens") + 1, key)
        assert parse({name: record[name] for name in order}, ensure_ascii=False) == expected


def test_real_records():
    episode, goddess = map(parse_line, lines("nq/original/nq-train-00.jsonl.gz"))
    assert (episode.title, episode.bn_title) == ("The Walking Dead (season 8)", None)
    assert episode.evidence.short_answers == ("March 18, 2018",)
    assert (goddess.title, goddess.bn_title) == ("Persephone", "পার্সিফোন")
    assert goddess.evidence.short_answers[0] in goddess.evidence.long_answer
    assert not set("<[") & set(goddess.evidence.long_answer)


def test_drifted_offsets_keep_the_question_and_lose_the_answer():
    questions = [parse_line(line) for line in lines("nq/drifted-offsets.jsonl.gz")]
    assert [(bool(one.question), one.evidence) for one in questions] == [(True, Evidence())] * 2


def test_the_simplified_format_counts_tokens():
    record = nq_record(7, "q", "A title")
    note = {"long_answer": {"start_token": 1, "end_token": 6}, "yes_no_answer": "YES"}
    note["short_answers"] = [{"start_token": 3, "end_token": 5}]
    simple = {name: record[name] for name in ("example_id", "question_text", "document_url")}
    question = parse(simple | {"document_text": "x <P> It is so </P>", "annotations": [note]})
    assert (question.title, question.evidence) == (
        "A title",
        Evidence(("is so",), "It is so", "yes"),
    )
    assert parse_line(lines("nq/simplified.jsonl.gz")[0]).title == "List of WWE Champions"


def test_one_voice_in_five_is_no_answer():
    given = Annotation(Span(1, 9), (Span(2, 3),))
    assert agreed_evidence([given, *[Annotation()] * 4], str) == Evidence()
    assert agreed_evidence([given, given, *[Annotation()] * 3], lambda _: "x") == Evidence(
        ("x",), "x"
    )


def test_the_dev_set_has_as_many_answers_as_nq_scores():
    found = [
        agreed_evidence(msgspec.convert(json.loads(line)["annotations"], list[Annotation]), str)
        for line in lines("nq/dev-annotations.jsonl.gz")
    ]
    assert sum(one.long_answer is not None for one in found) == 4608
    assert sum(bool(one.short_answers or one.yes_no) for one in found) == 3456
