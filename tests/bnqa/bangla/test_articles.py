import sys
import unicodedata
from itertools import product

from bnqa.bangla.articles import count_words, is_article_nfc


def test_words_are_counted_as_split_counts_them():
    spaces = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
    for text in ("", " ", "নদী", "ক".join(spaces), " 🌊  \u3001\u200b খ\n", "\u3000\uffff"):
        assert count_words(text) == len(text.split())


def test_nfc_is_told_as_unicode_tells_it():
    bangla = [chr(code) for code in range(0x980, 0xA00)]
    alone = map(chr, (*range(0xD800), 0xF900, 0xFFFF, 0x1F30A, 0x2F800))
    marks = product("কেে\u09cd\u09bc\u09be\u09d7\u09fe\u200de\u0301", repeat=3)
    for text in ("", *alone, *map("".join, (*product(bangla, repeat=2), *marks))):
        assert is_article_nfc(text) == unicodedata.is_normalized("NFC", text), ascii(text)
