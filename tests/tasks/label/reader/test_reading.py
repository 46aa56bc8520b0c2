import pytest
import torch
from transformers import AutoTokenizer

from bnqa.records import Example
from tasks.label.reader.network import MAX_WORDS, Logits
from tasks.label.reader.reading import read
from tests.support.models import tiny_encoder
from tests.support.seed import article

PASSAGE = "নদী " * 100
IN_ORDER = {"position": -1.0}


class ScriptedReader:
    """It finds a sure answer in a passage marked Y, a doubtful one in M, and none in N."""

    def __init__(self, sure="Y", **options):
        self.tokenizer = AutoTokenizer.from_pretrained(tiny_encoder(), **options)
        self.sure, self.starts = sure, []

    def read(self, windows):
        self.starts += [window.passage.start // len(PASSAGE) for window in windows]
        return [self._logits(window) for window in windows]

    def _logits(self, window):
        text = self.tokenizer.decode(window.inputs["input_ids"])
        spans = torch.full((len(window.words), MAX_WORDS), -30.0)
        spans[0, 0] = 15 if self.sure in text else 0 if "M" in text else -9
        return Logits(spans, torch.tensor([0.0, -30, -30, -30]), torch.zeros(len(window.words)))


def asked(*documents):
    texts = ["\n".join(f"{mark} {PASSAGE}" for mark in marks) for marks in documents]
    documents = tuple(article(str(at), text) for at, text in enumerate(texts))
    return Example(id="1", question="কী?", documents=documents, page="p")


def passages_read(*examples, most=5, ranker=IN_ORDER, **options):
    readings = read(ScriptedReader(), examples, ranker, most, **options)
    return [len({one.passage for one in reading}) for reading in readings]


def test_each_question_is_read_until_its_answer_is_sure():
    examples = [asked(marks) for marks in ("YNNNNN", "NNYNNN", "MMYNNN", "NNNNNY", "NN", "")]
    assert passages_read(*examples) == [1, 3, 3, 5, 2, 0]


def test_a_labeller_that_was_certified_without_the_stop_reads_on():
    assert passages_read(asked("YNNNNN"), stops_early=False) == [5]


@pytest.mark.parametrize("most", [1, 3, 7])
def test_no_more_passages_are_read_than_the_setting_allows(most):
    assert passages_read(asked("N" * 9), most=most) == [most]


def test_a_passage_ranked_far_below_the_best_is_not_read():
    assert passages_read(asked("NNNY"), ranker={"position": -4.0}) == [2]
    assert passages_read(asked("NNNY"), ranker={"position": -4.0}, stops_early=False) == [3]


def test_a_summary_of_several_documents_does_not_stop_at_the_first_answer():
    assert passages_read(asked("YN", "YN")) == [4]


def both(marks, reader):
    """The best answer's passage and log odds, with a small reader that is sure of Y."""
    (reading,) = read(reader, [asked(marks)], IN_ORDER, 5, small_reader=ScriptedReader())
    best = max(reading, key=lambda one: one.log_odds + one.prior)
    return best.passage, pytest.approx(best.log_odds, abs=0.01)


def test_the_reader_reads_only_the_small_readers_best_passage_when_it_agrees():
    reader = ScriptedReader()
    assert both("NMYNN", reader) == (2, 15)
    assert reader.starts == [2]


def test_the_two_readers_scores_are_averaged():
    assert both("NYNNN", ScriptedReader(sure="Z")) == (1, (15 - 9) / 2)


def test_the_reader_reads_the_second_best_passage_when_it_rejects_the_best():
    reader = ScriptedReader(sure="Z")
    assert both(["M", "MZ", "N"], reader) == (1, 15 / 2)
    assert reader.starts == [0, 1]


def test_the_reader_decides_alone_where_its_tokenizer_keeps_other_words():
    assert both("NYNNN", ScriptedReader(sure="Z", model_max_length=40)) == (0, -9)
