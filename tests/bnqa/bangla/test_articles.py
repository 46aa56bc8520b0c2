import sys
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from bnqa.bangla.articles import count_words, is_article_nfc


def test_words_are_counted_as_split_counts_them():
    spaces = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
    for text in ("", " ", "নদী", "ক".join(spaces), " 🌊  \u3001\u200b খ\n", "\u3000\uffff"):
        assert count_words(text) == len(text.split())


def test_each_character_and_each_bangla_pair_is_judged_as_unicode_does():
    bangla = list(map(chr, range(0x980, 0xA00)))
    pairs = [first + second for first in bangla for second in bangla]
    for text in (*map(chr, range(0x3100)), *pairs):
        assert is_article_nfc(text) == unicodedata.is_normalized("NFC", text), ascii(text)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text("কe \n\n🌊\u09c7\u09be\u09cd\u09bc\u09d7\u0301\u0323\u0928\u093c", max_size=12))
def test_lines_of_several_scripts_are_judged_as_unicode_does(text):
    assert is_article_nfc(text) == unicodedata.is_normalized("NFC", text)
