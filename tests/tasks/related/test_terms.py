import pytest

from tasks.related.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("শহর", "শহরের"),
        ("নদী", "নদীগুলোর"),
        ("সরকারি", "সরকারী"),
        ("পরিমাণ", "পরিমান"),
        ("প্রতিষ্ঠিত", "প্রতিষ্ঠাতা"),
        ("পাহা\u09dc", "পাহা\u09a1\u09bc"),
        ("১,২০০", "1200"),
        ("র\u200d্যাব", "র্যাব"),
        ("(NASA),", "nasa"),
    ],
)
def test_forms_of_one_word_are_one_term(one, other):
    assert terms(one) == terms(other) and len(terms(one)) == 1


def test_different_words_and_long_numbers_stay_apart():
    assert len(set(terms("পদ্মা যমুনা ১২৩৪৫৬৭ ১২৩৪৫৬৮ internet internal"))) == 6


def test_question_words_go_and_order_stays():
    assert terms("ঢাকা কত সালে রাজধানী হয়?") == [*terms("ঢাকা"), *terms("রাজধানী")]
    assert terms("কে? । ঁ") == []
