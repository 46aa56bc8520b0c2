"""Lexical scores of texts for a question. Term statistics come from these texts alone."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np

from bnqa.bangla.lexicon import STOP_WORDS
from bnqa.bangla.spelling import plain_spelling
from bnqa.bangla.synonyms import synonyms
from bnqa.bangla.text import sentence_spans, stem, words
from tasks.label.retrieval.question import Question, grams

_SYNONYM_MATCH = 0.8


@lru_cache(maxsize=1 << 14)
def _sentence_forms(sentence: str) -> tuple[str, str]:
    """The folded words, and their plain spelling. A sentence is ranked alone and in its passage."""
    folded = " ".join(words(sentence))
    return folded, f" {plain_spelling(folded)} "


@lru_cache(maxsize=1 << 14)
def _sentences(text: str) -> list[tuple[str, str]]:
    return [_sentence_forms(text[start:end]) for start, end in sentence_spans(text) or [(0, 0)]]


def padded_words(text: str) -> str:
    """The folded words, each with a space before and after it."""
    return f" {' '.join(folded for folded, _ in _sentences(text) if folded)} "


def term_counts(texts: Sequence[str], terms: Collection[str]) -> np.ndarray:
    ordered = sorted(terms)
    columns = [list(map(str.count, texts, repeat(term))) for term in ordered]
    return np.array(columns, float).reshape(len(terms), len(texts)).T.copy()


def _idf(matches: np.ndarray) -> np.ndarray:
    """The inverse document frequency of each column, whose values are from 0 to 1."""
    found = matches.sum(axis=0)
    return np.log1p((len(matches) - found + 0.5) / (found + 0.5)) * (found > 0)


def bm25(counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    damping = 0.9 * (0.6 + 0.4 * lengths / lengths.mean())
    scores = counts / (counts + damping[:, None]) @ _idf(counts > 0)
    return scores / max(scores.max(), 1e-9)


def coverage(counts: np.ndarray) -> np.ndarray:
    """The share of the terms that each text contains, weighted by inverse document frequency."""
    matches = np.minimum(counts, 1)
    idf = _idf(matches)
    return matches @ idf / max(idf.sum(), 1e-9)


def _word_match(sentences: Sequence[str], word: str) -> np.ndarray:
    """How well each sentence matches a word, from 0 to 1, despite its ending and spelling."""
    pieces = grams(plain_spelling(stem(word)))
    match = (term_counts(sentences, set(pieces[:-1] or pieces)) > 0).mean(axis=1) ** 2
    # A very short synonym is the start of too many other words.
    starts = {f" {plain_spelling(one)}{' ' * (len(one) < 3)}" for one in synonyms(word)}
    return np.maximum(match, _SYNONYM_MATCH * term_counts(sentences, starts).any(axis=1))


def best_sentence_coverage(
    texts: Sequence[str], question: Question, title: str
) -> tuple[np.ndarray, np.ndarray]:
    """How well each text's best sentence covers the question: all of it, and beyond the title."""
    by_text = [_sentences(text) for text in texts]
    sentences = [plain for own in by_text for _, plain in own]
    firsts = np.cumsum([0, *map(len, by_text[:-1])])
    content = [word for word in question.words if word not in STOP_WORDS]
    matches = np.array([_word_match(sentences, word) for word in content])
    matches = matches.reshape(len(content), len(sentences)).T
    plain_title = plain_spelling(padded_words(title))
    beyond_title = [
        np.mean([gram in plain_title for gram in grams(plain_spelling(word))]) < 0.5
        for word in content
    ]
    return (
        np.maximum.reduceat(coverage(matches), firsts),
        np.maximum.reduceat(coverage(matches[:, beyond_title]), firsts),
    )
