from bnqa.records import Example, Label
from tasks.label.reader.cases import labelled_passages, without_answer
from tasks.label.retrieval.passages import text_of
from tests.support.seed import article

OTHERS = "নদীটি পাহাড় থেকে নেমে সমতলে এসেছে। এর দুই তীরে অনেক পুরোনো গ্রাম ও বাজার আছে।"


def remaining(text, kind="span"):
    start = text.index("১২০")
    label = Label(kind, ((start, start + 3),) if kind == "span" else ())
    example = Example(
        id="1", question="দৈর্ঘ্য কত?", documents=(article("নদী", text),), page="p", label=label
    )
    ((case, _),) = labelled_passages([example])
    negative = without_answer(case)
    return negative and (negative.kind, text_of(negative.example, negative.passage))


def test_a_negative_has_no_sentence_with_the_answer():
    text = f"এর দৈর্ঘ্য ১২০ মাইল। {OTHERS} এই ১২০ মাইলে নৌকা চলে।"
    assert remaining(text) == ("none", OTHERS)


def test_a_short_remainder_or_a_label_without_a_span_gives_no_negative():
    assert remaining("এর দৈর্ঘ্য ১২০ মাইল। এটি গভীর।") is None
    assert remaining(f"এর দৈর্ঘ্য ১২০ মাইল। {OTHERS}", "yes") is None
