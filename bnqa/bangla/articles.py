"""A count and a test on whole articles, for which one pass in numpy beats the `str` methods."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bnqa.bangla.text import is_nfc

_SPACE, _UNUSUAL = 1, 2
# Text of these alone is in NFC, unless it has one of the pairs: Latin, the dandas, the Bangla
# block without its few letters and marks that decompose, compose or reorder, and punctuation.
_USUAL = {*range(0x300), 0x964, 0x965, *range(0x980, 0x9FE), *range(0x2002, 0x2070)}
_USUAL -= {0x9D7, 0x9DC, 0x9DD, 0x9DF}
# ে with া, and ্ with ়. The bit of a pair's second character is twice that of its first.
_PAIR_BITS, _FIRSTS = {0x9C7: 4, 0x9BE: 8, 0x9CD: 16, 0x9BC: 32}, 4 | 16
# U+3000 is the last character that `str.split` cuts at. The entry after it stands for all others.
_KINDS = np.array(
    [
        _SPACE * chr(code).isspace() | _UNUSUAL * (code not in _USUAL) | _PAIR_BITS.get(code, 0)
        for code in range(0x3002)
    ],
    np.uint8,
)


@lru_cache(maxsize=8)  # a row's documents are tested, then counted
def _kinds(text: str) -> NDArray[np.uint8]:
    """Of a space, and then of each character."""
    return _KINDS.take(np.frombuffer(f" {text}".encode("utf-32-le"), "<u4"), mode="clip")


@lru_cache(maxsize=16)  # an article's rows in the other datasets come next
def count_words(text: str) -> int:
    """`len(text.split())`, without making the words."""
    spaces = _kinds(text) & _SPACE
    return int(np.count_nonzero(spaces[:-1] > spaces[1:]))


def is_article_nfc(text: str) -> bool:
    """`is_nfc`, which reads only the lines that have an unusual character or one of the pairs."""
    kinds, end = _kinds(text), 0
    doubtful = (((kinds[:-1] & _FIRSTS) * 2 | _UNUSUAL) & kinds[1:]).astype(bool).tobytes()
    while (at := doubtful.find(1, end)) >= 0:
        end = found if (found := text.find("\n", at)) >= 0 else len(text)
        if not is_nfc(text[text.rfind("\n", 0, at) + 1 : end]):
            return False
    return True
