from hypothesis import given, settings
from hypothesis import strategies as st

from bnqa.bangla.text import normalize, words
from tasks.release.manifest import read_manifest
from tasks.release.measures import shared_words

PIECES = st.sampled_from(["নদী", "ন\u200cদী", "র", "১", "1", "A", "a", " ", " ", "-", "।"])
TEXTS = st.lists(PIECES, max_size=6).map("".join).map(normalize)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS, TEXTS)
def test_the_quick_count_of_shared_words_agrees_with_the_plain_one(question, passage):
    assert shared_words(question, passage) == len(set(words(question)) & set(words(passage)))


def test_statistics_as_counted_by_hand(sound_release):
    statistics = read_manifest(sound_release).statistics
    qa, multi = statistics["qa"], statistics["md-qbsum"]
    assert (qa.rows, qa.contexts, multi.rows, multi.contexts) == (5, 5, 1, 3)
    assert qa.counts["answer_type"] == {"none": 1, "span": 3, "yes": 1}
    assert qa.means["question_words"] == (4 + 4 + 4 + 4 + 5) / 5
    assert qa.means["answer_words"] == round((2 + 1 + 2) / 3, 2)
    assert qa.means["overlap"] == round((0 + 0 + 2) / 3, 2)  # দিন and চলে
    assert multi.means["context_words"] == round((14 + 9 + 9) / 3, 2)
    assert multi.counts["license"] == {"CC BY 4.0": 1, "CC BY-SA 4.0": 2}
