"""Find questions that are similar enough to leak from one split into another.

Words are compared in any order and without punctuation, case endings, digit script or spelling
variants. Two questions are near-duplicates when they have the same words, or differ only in
spacing, in one added word, in one mistyped letter or, if long, in any one word.

Each rule is a look-up in a hash table, so the time is linear even where thousands of questions
share a template, and the result for a pair never depends on the other questions.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from bnqa.bangla.spelling import plain_spelling
from bnqa.bangla.text import root, words

SHARED_FOR_ADDED_WORD = 3
SHARED_FOR_CHANGED_WORD = 8
LETTERS_FOR_TYPO = 5

Words = tuple[str, ...]


class QuestionIndex:
    """Held-out questions, to look other questions up in."""

    def __init__(self, questions: Iterable[str] = ()) -> None:
        self._same: dict[str | Words, str] = {}
        self._but_one: defaultdict[Words, dict[str, str]] = defaultdict(dict)
        self._typos: dict[Words, dict[str, str]] = {}
        self.add(questions)

    def add(self, questions: Iterable[str]) -> None:
        self._typos.clear()
        for question in questions:
            letters, terms = _read(question)
            self._same.setdefault(letters, question)
            self._same.setdefault(terms or letters, question)
            for word, rest in _leave_one_out(terms):
                self._but_one[rest].setdefault(word, question)

    def find(self, question: str) -> str | None:
        """A near-duplicate of `question` in the index, if there is one."""
        if not self._same:
            return None
        letters, terms = _read(question)
        if found := self._same.get(letters) or self._same.get(terms):
            return found
        if len(terms) >= SHARED_FOR_ADDED_WORD and terms in self._but_one:
            return next(iter(self._but_one[terms].values()))
        for word, rest in _leave_one_out(terms):
            if len(rest) >= SHARED_FOR_ADDED_WORD and rest in self._same:
                return self._same[rest]
            if rest in self._but_one and (found := self._changed(word, rest)):
                return found
        return None

    def _changed(self, word: str, rest: Words) -> str | None:
        others = self._but_one[rest]
        if len(rest) >= SHARED_FOR_CHANGED_WORD:
            return next(iter(others.values()))
        if rest not in self._typos:
            self._typos[rest] = {form: others[other] for other in others for form in _forms(other)}
        typos = self._typos[rest]
        return next((typos[form] for form in _forms(word) if form in typos), None)


@lru_cache(maxsize=1 << 18)
def _plain(token: str) -> list[tuple[str, str]]:
    return [(plain_spelling(one), plain_spelling(root(one))) for one in words(token)]


@lru_cache(maxsize=1024)  # a question is often looked up in several indexes
def _read(question: str) -> tuple[str, Words]:
    """The question's letters without spaces, and its distinct roots."""
    plain = [word for token in question.split() for word in _plain(token)]
    letters = "".join([whole for whole, _ in plain]) or question
    return letters, tuple(sorted({bare for _, bare in plain}))


def _leave_one_out(terms: Words) -> Iterator[tuple[str, Words]]:
    return ((word, terms[:at] + terms[at + 1 :]) for at, word in enumerate(terms))


def _forms(word: str) -> list[str]:
    """Words that differ by one typo share a form. Numbers and short words must match exactly."""
    if len(word) < LETTERS_FOR_TYPO or any(map(str.isdigit, word)):
        return [word]
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)))]
