import pytest

from tasks.translate.flags import flag_batch, surface_flags


@pytest.mark.parametrize(
    ("english", "bangla", "flags"),
    [
        ("who won in 1971", "১৯৭১ সালে কে জিতেছিল?", []),
        ("who won world war 2", "দ্বিতীয় বিশ্বযুদ্ধে কে জিতেছিল?", []),
        ("what are the colours", "রংগুলো কী কী?", []),
        ("who won in 1971", "১৯৭২ সালে কে জিতেছিল?", ["numbers"]),
        ("who won in 1971", "সে বছর কে জিতেছিল?", ["numbers"]),
        ("which sea is south", "দক্ষিণে কোন sea আছে?", ["english"]),
        ("who was the one who won it", "কে জিতল কে জিতল কে জিতল?", ["repetition"]),
        ("who was the first person to climb mount everest", "কে?", ["length"]),
    ],
)
def test_surface_flags(english, bangla, flags):
    assert surface_flags(english, bangla) == flags


@pytest.mark.slow
def test_labse_flags_a_fluent_translation_of_another_question():
    question = "what is the capital of nepal"
    pairs = [(question, "নেপালের রাজধানী কী?"), (question, "চাঁদে প্রথম কে পা রাখেন?")]
    assert flag_batch("sentence-transformers/LaBSE", pairs) == [(), ("dissimilar",)]
