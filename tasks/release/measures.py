"""The lengths of questions and answers, and the words that they share.

A second process runs this, so it imports little.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from bnqa.bangla.text import Span, sentences_around, words

# A question with its summary, with a part of its article and the answer's span in that, or alone.
Asked = tuple[str, str | None, Span | None]

BATCH = 1000
_BANGLA_LETTERS = re.compile("[\u0980-\u09e5]*")


def measure(batch: Iterable[Asked]) -> dict[str, list[int]]:
    """Each measure's values."""
    parts: dict[str, list[str]] = {"question": [], "answer": []}
    overlaps = []
    for question, text, span in batch:
        parts["question"].append(question)
        if text is not None:
            parts["answer"].append(text[slice(*span)] if span else text)
            passage = text[slice(*sentences_around(text, *span))] if span else text
            overlaps.append(shared_words(question, passage))
    found = {"overlap": overlaps}
    for part, texts in parts.items():
        found[f"{part}_words"] = [len(text.split()) for text in texts]
        found[f"{part}_characters"] = list(map(len, texts))
    return found


def shared_words(question: str, passage: str) -> int:
    """How many of the question's distinct words are in the passage, which is in NFC."""
    asked, is_bangla = _asked(question)
    # Folding leaves Bangla letters as they are, so only tokens that hold the word need be read.
    if is_bangla and passage.isprintable():
        tokens = [token for word in asked for token in _holding(word, passage)]
    else:
        tokens = passage.split()
    return len(asked.intersection(_words(tokens)))


def _holding(word: str, passage: str) -> Iterator[str]:
    """The tokens that hold the word. A printable passage has no white space but spaces."""
    end = 0
    while (at := passage.find(word, end)) >= 0:
        end = found if (found := passage.find(" ", at)) >= 0 else len(passage)
        yield passage[passage.rfind(" ", 0, at) + 1 : end]


@lru_cache(maxsize=2 * BATCH)  # its row in the other dataset is in the next batch
def _asked(question: str) -> tuple[frozenset[str], bool]:
    asked = frozenset(_words(question.split()))
    return asked, bool(_BANGLA_LETTERS.fullmatch("".join(asked)))


_words_of_token = lru_cache(maxsize=1 << 17)(words)


def _words(tokens: list[str]) -> Iterator[str]:
    return chain.from_iterable(map(_words_of_token, tokens))
