import random
from functools import cache

import pytest

from bnqa.metrics import exact_match, rouge_l, rouge_n, sentence_f1, token_f1
from bnqa.records import SummarySpan


def test_answers_match_across_digit_scripts_punctuation_and_case():
    assert exact_match("১৯৭১ সালে, NATO।", ["1971 সালে nato"]) == 1
    assert exact_match("১৯৭২", ["১৯৭১"]) == 0


def test_vowel_signs_are_part_of_a_word():
    assert token_f1("কাল", ["কুল"]) == 0


def test_f1_takes_the_best_gold_answer_and_counts_a_word_once():
    assert token_f1("ঢাকা ঢাকা", ["সিলেট", "ঢাকা শহর"]) == 0.5


def test_only_silence_matches_an_unanswerable_question():
    assert [token_f1("", []), token_f1("ঢাকা", []), token_f1("", ["ঢাকা"])] == [1, 0, 0]
    assert [exact_match("", []), exact_match("ঢাকা", [])] == [1, 0]


def test_sentences_count_when_half_covered_in_the_same_document():
    gold = [SummarySpan(0, 0, 10), SummarySpan(0, 20, 30)]
    assert sentence_f1([SummarySpan(0, 1, 11)], gold) == pytest.approx(2 / 3)
    assert sentence_f1([SummarySpan(1, 0, 10)], gold) == 0
    assert (sentence_f1([], gold), sentence_f1([], [])) == (0, 1)


def test_rouge():
    said, gold = "এক দুই তিন চার", "দুই এক তিন চার"
    assert [rouge_n(said, gold, 1), rouge_n(said, gold, 2), rouge_l(said, gold)] == pytest.approx(
        [1, 1 / 3, 0.75]
    )


def test_rouge_l_counts_the_longest_common_subsequence():
    @cache
    def longest(a, b):
        if not a or not b:
            return 0
        if a[0] == b[0]:
            return 1 + longest(a[1:], b[1:])
        return max(longest(a[1:], b), longest(a, b[1:]))

    chance = random.Random(0)
    for _ in range(60):
        a, b = ("".join(chance.choices("কখগঘ", k=chance.randint(1, 70))) for _ in range(2))
        assert rouge_l(" ".join(a), " ".join(b)) == 2 * longest(a, b) / (len(a) + len(b))
