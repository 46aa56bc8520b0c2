import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from bnqa.bangla.text import normalize
from bnqa.records import Evidence, Example, Label, SummarySpan
from tasks.certify.outcomes import PredictedRow, judge
from tasks.label.confidence import Observation, default_model, fit_confidence_model, predict
from tasks.label.reader.answers import choose
from tasks.label.reader.network import MAX_WORDS, Logits
from tasks.label.reader.reading import Candidate, candidates
from tasks.label.reader.windows import make_window
from tasks.label.retrieval.passages import passages, sentences, text_of
from tasks.label.summary import selection, summaries
from tests.support.models import tiny_encoder
from tests.support.seed import article


def asked(*texts, **fields):
    documents = tuple(article(str(at), text) for at, text in enumerate(texts))
    return Example(id="1", question="নদীর নাম কী?", documents=documents, page="p", **fields)


def span(example, text, log_odds, passage=0):
    start = example.document.text.index(text)
    return Candidate("span", SummarySpan(0, start, start + len(text)), log_odds, 0.0, passage)


@pytest.mark.parametrize(
    ("text", "more", "cut", "answer"),
    [
        ("ঢাকার মানুষ", 0, True, "ঢাকা"),
        ("ঢাকার মানুষ", 0, False, "ঢাকার"),
        ("ভারতের মানুষ", 0, True, "ভারতের"),  # the cut would fall inside a grapheme
        ("৪.৮% মানুষ", 0, False, "৪.৮%"),
        ("পদ্মা (গঙ্গা) নদী", 1, False, "পদ্মা (গঙ্গা)"),
    ],
)
def test_a_span_is_whole_words_less_any_case_ending(text, more, cut, answer):
    example = asked(text)
    window = make_window(
        AutoTokenizer.from_pretrained(tiny_encoder()), example, passages(example)[0]
    )
    spans = torch.zeros(len(window.words), MAX_WORDS)
    spans[0, more] = 9
    logits = Logits(spans, torch.zeros(4), torch.full([len(window.words)], 5.0 if cut else -5.0))
    best = max(candidates(example, window, logits, 0, 0), key=lambda one: one.log_odds)
    assert text_of(example, best.place) == answer


def test_an_answer_found_twice_beats_one_that_scores_a_little_higher_once():
    example = asked("মেঘনা। পদ্মা।")
    reading = [span(example, "মেঘনা", 1.2), span(example, "পদ্মা", 1, 1), span(example, "পদ্মা", 1, 2)]
    assert text_of(example, choose(example, reading, ["span"]).best.place) == "পদ্মা"


def test_only_kinds_in_the_training_labels_are_predicted():
    example = asked("পদ্মা।")
    reading = [span(example, "পদ্মা", -9), Candidate("yes", passages(example)[0], -8, 0, 0)]

    def kind(*kinds):
        observations = Observation(choose(example, reading, kinds), None)
        return predict(default_model(kinds), example, observations).label.kind

    assert [kind("span"), kind("span", "yes"), kind("span", "none")] == ["span", "yes", "none"]


def test_the_english_answer_moves_confidence_but_never_the_answer():
    predicted = []
    for evidence in (Evidence(("1947",)), None, Evidence(("1905",))):
        example = asked("১৯৪৭ বা ১৯০৫।", evidence=evidence)
        answer = choose(example, [span(example, "১৯৪৭", 1), span(example, "১৯০৫", 0)], ["span"])
        predicted.append(predict(default_model(), example, Observation(answer, None)))
    assert len({one.label for one in predicted}) == 1
    assert predicted[0].confidence > predicted[1].confidence > predicted[2].confidence


def test_confidence_is_fitted_to_how_often_the_answer_is_right():
    observations = []
    for number in range(400):
        example = asked("মেঘনা পদ্মা", label=Label("span", ((6, 11) if number % 4 else (0, 5),)))
        answer = choose(example, [span(example, "মেঘনা", 5)], ["span"])
        observations.append((example, Observation(answer, None)))
    assert predict(
        fit_confidence_model(("span",), observations), *observations[0]
    ).confidence == pytest.approx(0.25, abs=0.02)


def test_what_counts_as_right():
    def outcome(gold, predicted, dataset="qa"):
        return judge(asked("পদ্মা নদী ও মেঘনা", label=gold), PredictedRow(dataset, predicted, 1))

    name, river, both = (Label("span", ((0, end),)) for end in (5, 9, 17))
    assert outcome(river, name).right
    assert not outcome(river, name).exact
    assert not outcome(both, name).right
    assert not outcome(Label("bad_question"), river).right
    assert not outcome(Label("summary_only", summary=(SummarySpan(0, 0, 2),)), Label("none")).right
    summary = Label("summary_only", summary=(SummarySpan(0, 0, 14),))
    assert outcome(river, summary, "sd-qbsum") is None
    assert not outcome(Label("none"), summary, "sd-qbsum").right


def test_a_summary_across_documents_repeats_no_fact():
    example = asked(
        "পদ্মা বাংলাদেশের প্রধান নদী। নদীটির দৈর্ঘ্য ৩৫৬ কিলোমিটার।",
        "বাংলাদেশের প্রধান নদী পদ্মা। নদীটির দৈর্ঘ্য 356 কিলোমিটার। নদীটির দৈর্ঘ্য ১২০ কিলোমিটার।",
    )
    units = sentences(example)
    shortlist = summaries.Shortlist(units, {"words": -np.arange(5.0)}, np.eye(5))
    picked = selection.select(example, shortlist, {"words": 1}, keep=0)
    assert [unit for unit, _ in picked] == [units[0], units[1], units[4]]


def test_a_summary_has_three_sentences_at_most_and_holds_the_answer():
    example = asked(normalize("আম মিষ্টি। জাম কালো। লিচু লাল। কলা হলুদ। বেল শক্ত।"))
    units = sentences(example)
    shortlist = summaries.Shortlist(units, {"words": -np.arange(5.0)}, np.eye(5))

    def picked(keep, answer=None):
        return [
            units.index(unit)
            for unit, _ in selection.select(example, shortlist, {"words": 1}, keep, answer)
        ]

    assert picked(0) == [0, 1, 2]
    assert picked(0.3) == [0, 1]
    assert picked(0, units[4]) == [0, 1, 4]
