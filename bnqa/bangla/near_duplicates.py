"""Find questions that are similar enough to leak from one split into another.

Words are compared in any order and without punctuation, case endings, digit script or spelling
variants. Two questions are near-duplicates when they have the same words, or differ only in
spacing, in one added word, in one mistyped letter or, if long, in any one word.

Each rule is a look-up in a hash table, so the time is linear even where thousands of questions
share a template, and the result for a pair never depends on the other questions.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from xxhash import xxh3_64_intdigest

from bnqa.bangla.spelling import plain_spelling
from bnqa.bangla.text import root, words

SHARED_FOR_ADDED_WORD = 3
SHARED_FOR_CHANGED_WORD = 8
LETTERS_FOR_TYPO = 5

# A set of words, as the sum of their 64-bit hashes. Leaving a word out is one subtraction.
Words = int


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
            letters, terms, rests = _read(question)
            self._same.setdefault(letters, question)
            self._same.setdefault(terms or letters, question)
            for rest, word in rests.items():
                self._but_one[rest].setdefault(word, question)

    def find(self, question: str) -> str | None:
        """A near-duplicate of `question` in the index, if there is one."""
        if not self._same:
            return None
        letters, terms, rests = _read(question)
        if found := self._same.get(letters) or self._same.get(terms):
            return found
        if len(rests) >= SHARED_FOR_ADDED_WORD and terms in self._but_one:
            return next(iter(self._but_one[terms].values()))
        shared = len(rests) - 1
        for rest in rests:
            if shared >= SHARED_FOR_ADDED_WORD and rest in self._same:
                return self._same[rest]
            if rest in self._but_one and (found := self._changed(rests[rest], rest, shared)):
                return found
        return None

    def _changed(self, word: str, rest: Words, shared: int) -> str | None:
        others = self._but_one[rest]
        if shared >= SHARED_FOR_CHANGED_WORD:
            return next(iter(others.values()))
        if rest not in self._typos:
            self._typos[rest] = {form: others[other] for other in others for form in _forms(other)}
        typos = self._typos[rest]
        return next((typos[form] for form in _forms(word) if form in typos), None)


@lru_cache(maxsize=1 << 18)
def _plain(token: str) -> tuple[str, dict[str, Words]]:
    """The token's letters, and its roots with their hashes."""
    found = words(token)
    roots = [plain_spelling(root(one)) for one in found]
    return plain_spelling("".join(found)), {one: xxh3_64_intdigest(one.encode()) for one in roots}


@lru_cache(maxsize=1024)  # a question is often looked up in several indexes
def _read(question: str) -> tuple[str, Words, dict[Words, str]]:
    """The question's letters without spaces, its distinct roots, and those without each root."""
    letters, roots = "", {}
    for own_letters, own_roots in map(_plain, question.split()):
        letters += own_letters
        roots.update(own_roots)
    terms = sum(roots.values())
    return letters or question, terms, {terms - roots[one]: one for one in sorted(roots)}


def _forms(word: str) -> list[str]:
    """Words that differ by one typo share a form. Numbers and short words must match exactly."""
    if len(word) < LETTERS_FOR_TYPO or any(map(str.isdigit, word)):
        return [word]
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)))]
