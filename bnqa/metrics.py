"""Scores between 0 and 1 for Bangla answers. They ignore punctuation, case and look-alikes."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from bnqa.bangla.answer_terms import Term, answer_parts
from bnqa.bangla.answer_tokens import answer_tokens
from bnqa.records import SummarySpan

# A summary is right at this sentence F1.
RIGHT_AT = 0.5
_MOST_ADDED_WORDS = 4


@lru_cache(maxsize=64)
def _tokens(text: str) -> tuple[str, ...]:
    """Several scores of one pair of texts are taken together."""
    return tuple(answer_tokens(text))


def _f1(shared: float, predicted: int, gold: int) -> float:
    return 2 * shared / (predicted + gold) if predicted + gold else 1.0


def overlap_f1(predicted: Sequence[Hashable], gold: Sequence[Hashable]) -> float:
    return _f1((Counter(predicted) & Counter(gold)).total(), len(predicted), len(gold))


def exact_match(prediction: str, golds: Iterable[str]) -> float:
    """As in SQuAD 2: with no gold answer, only the empty prediction matches."""
    return float(_tokens(prediction) in map(_tokens, list(golds) or [""]))


def token_f1(prediction: str, golds: Iterable[str]) -> float:
    predicted = _tokens(prediction)
    return max(overlap_f1(predicted, _tokens(gold)) for gold in list(golds) or [""])


def same_answer(first: str, second: str) -> bool:
    """Whether two answers say the same. The order of the two does not matter.

    Case endings, classifiers and a few more words make no difference; another number or name does.
    """
    if first == second:
        return True
    one, other = answer_parts(first), answer_parts(second)
    if not one or not other:
        return _tokens(first) == _tokens(second)
    return _only_adds_detail(one, other) or _only_adds_detail(other, one)


def is_right(prediction: str, golds: Iterable[str]) -> bool:
    """With no gold answer, only the empty prediction is right."""
    return any(same_answer(prediction, gold) for gold in list(golds) or [""])


def _only_adds_detail(short_parts: list[list[Term]], long_parts: list[list[Term]]) -> bool:
    short, long = ([term for part in parts for term in part] for parts in (short_parts, long_parts))
    added, places = dict(enumerate(long)), []
    for term in short:
        place = next((at for at, other in added.items() if term.forms & other.forms), None)
        if place is None:
            return False
        places.append(place)
        del added[place]
    roles = Counter(term.role for term in long)
    # Lists and dates may come in any order; ডান থেকে বাম and a score of ৩-১ may not.
    any_order = len(short_parts) > 1 or len(long_parts) > 1 or roles["month"] or roles["era"]
    if not any_order and places != sorted(places):
        return False
    if not added:
        return True
    new = Counter(term.role for term in added.values())
    if new["distinguishing"] or new["era"] or len(added) > _MOST_ADDED_WORDS:
        return False
    if _is_date(long) and _is_date(short):
        return True
    is_answer = any(term.role in ("word", "number", "month") or 1 in term.forms for term in short)
    return is_answer and not new["number"] and len(long_parts) <= len(short_parts)


def _is_date(terms: Sequence[Term]) -> bool:
    """Whether the terms name one year, or one day of a month, or both."""
    values = [value for term in terms for value in term.forms if isinstance(value, Decimal)]
    days = sum(value <= 31 for value in values)
    months = sum(term.role == "month" for term in terms)
    return bool(values) and days <= months <= 1 and len(values) - days <= 1


def sentence_f1(predicted: Sequence[SummarySpan], gold: Sequence[SummarySpan]) -> float:
    """F1 over sentences. One counts as found when the other side covers half of it or more."""
    if not predicted or not gold:
        return float(not predicted and not gold)
    precision = sum(_covered(span, gold) for span in predicted) / len(predicted)
    recall = sum(_covered(span, predicted) for span in gold) / len(gold)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _covered(span: SummarySpan, others: Sequence[SummarySpan]) -> bool:
    shared = sum(
        max(min(span.end, other.end) - max(span.start, other.start), 0)
        for other in others
        if other.document == span.document
    )
    return 2 * shared >= span.end - span.start


def rouge_n(prediction: str, gold: str, n: int) -> float:
    predicted, wanted = (
        [tokens[at : at + n] for at in range(len(tokens) - n + 1)]
        for tokens in (_tokens(prediction), _tokens(gold))
    )
    if not predicted and not wanted:
        return exact_match(prediction, [gold])
    return overlap_f1(predicted, wanted)


def rouge_l(prediction: str, gold: str) -> float:
    predicted, wanted = _tokens(prediction), _tokens(gold)
    # The longest common subsequence, a row of its table at a time, as bits.
    places: dict[str, int] = {}
    for at, word in enumerate(wanted):
        places[word] = places.get(word, 0) | 1 << at
    unmatched = every = (1 << len(wanted)) - 1
    for word in predicted:
        matches = unmatched & places.get(word, 0)
        unmatched = ((unmatched + matches) | (unmatched - matches)) & every
    return _f1(len(wanted) - unmatched.bit_count(), len(predicted), len(wanted))
