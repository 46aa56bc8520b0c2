"""Tests and counts on whole articles, for which one pass in numpy beats the `str` methods."""

from functools import lru_cache

import numpy as np

from bnqa.bangla.text import is_nfc

_SPACE, _UNUSUAL = 1, 2
# Text of these alone is in NFC, unless it has one of `_NOT_NFC`: Latin, the dandas, the Bangla
# block without its few letters and marks that decompose, compose or reorder, and punctuation.
_USUAL = {*range(0x300), 0x964, 0x965, *range(0x980, 0x9FE), *range(0x2002, 0x2070)}
_USUAL -= {0x9D7, 0x9DC, 0x9DD, 0x9DF}
_NOT_NFC = ("\u09c7\u09be", "\u09cd\u09bc")
# U+3000 is the last character that `str.split` cuts at. The entry after it stands for all others.
_KINDS = np.array(
    [_SPACE * chr(code).isspace() + _UNUSUAL * (code not in _USUAL) for code in range(0x3002)],
    np.uint8,
)


@lru_cache(maxsize=512)  # an article's rows come together
def _scan(text: str) -> tuple[int, bool]:
    """The number of words, and whether a character is unusual."""
    kinds = _KINDS.take(np.frombuffer(text.encode("utf-16-le"), "<u2"), mode="clip")
    spaces = kinds & _SPACE
    starts = np.count_nonzero(spaces[:-1] > spaces[1:]) + bool(text[:1].strip())
    return int(starts), bool(kinds.max(initial=0) >= _UNUSUAL)


def count_words(text: str) -> int:
    """`len(text.split())`, without making the words."""
    return _scan(text)[0]


def is_article_nfc(text: str) -> bool:
    return is_nfc(text) if _scan(text)[1] else not any(pair in text for pair in _NOT_NFC)
