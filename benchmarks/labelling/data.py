"""TyDi and IndicQA, split so that no evaluation article is trained or tuned on."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from bnqa.bangla.text import words
from bnqa.formats.squad import read_examples
from bnqa.keys import draw
from bnqa.records import Example
from tests.support.needs import DATA

QA = DATA / "qa"
_PHRASE_WORDS = 12


def shuffled(examples: Sequence[Example]) -> list[Example]:
    """A fixed order that keeps a page's questions together, so that any prefix is a fair sample."""
    return sorted(examples, key=lambda example: (draw("order", example.page), example.id))


def is_tuning(page: str) -> bool:
    return draw("tuning", page) < 1 / 3


@cache
def dev() -> list[Example]:
    return read_examples(QA / "tydi-bn-dev.json")


@cache
def articles() -> tuple[list[Example], list[Example]]:
    """Whole articles: a third of the titles for validation and tuning, and the rest to test on."""
    every = shuffled(read_examples(QA / "tydi-bn-articles.jsonl.gz"))
    tuning = {one.page for one in every if is_tuning(one.page)} - {one.page for one in dev()}
    return [one for one in every if one.page in tuning], [
        one for one in every if one.page not in tuning
    ]


@cache
def passages() -> tuple[list[Example], list[Example], list[Example]]:
    """Gold passages: 1,000 to train on, validation (the articles' tuning titles), and test."""
    every = shuffled(read_examples(QA / "tydi-bn-train.jsonl.gz"))
    tuning, testing = ({one.page for one in part} for part in articles())
    unseen = tuning | testing | {one.page for one in dev()}
    dev_texts = {one.document.text for one in dev()}
    unseen |= {one.page for one in every if one.document.text in dev_texts}
    train = [one for one in every if one.page not in unseen][:1000]
    used = tuning | {one.page for one in train}
    test = shuffled([one for one in every if one.page not in used] + dev())
    return train, [one for one in every if one.page in tuning], test


@cache
def indicqa() -> tuple[list[Example], list[Example]]:
    """Validation and test, by context: two questions of each."""
    by_page: dict[str, list[Example]] = {}
    for one in sorted(read_examples(QA / "indicqa-bn.jsonl.gz"), key=lambda one: draw(one.id)):
        by_page.setdefault(one.page, []).append(one)
    every = shuffled([one for own in by_page.values() for one in own[:2]])
    return [one for one in every if is_tuning(one.page)], [
        one for one in every if not is_tuning(one.page)
    ]


def _phrases(example: Example) -> set[tuple[str, ...]]:
    own = words(example.document.text)
    return set(zip(*(own[skip:] for skip in range(_PHRASE_WORDS)), strict=False))


@cache
def every_label() -> list[Example]:
    """All of TyDi and IndicQA that is from no article of the dev set or of the whole articles.

    IndicQA has no titles, so a context is left out if it shares a long phrase with one of those.
    """
    held_out = [*dev(), *articles()[0], *articles()[1]]
    phrases = set().union(*map(_phrases, {one.document: one for one in held_out}.values()))
    every = read_examples(QA / "tydi-bn-train.jsonl.gz") + read_examples(QA / "indicqa-bn.jsonl.gz")
    pages = {one.page for one in held_out} | {one.page for one in every if _phrases(one) & phrases}
    return shuffled([one for one in every if one.page not in pages])


@cache
def english(share: float, first_paragraphs: int) -> list[Example]:
    """SQuAD's questions on the first paragraphs of a share of its training articles."""
    paragraphs: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for one in read_examples(DATA / "squad/train-v1.1.json.gz"):
        if draw("english", one.page) < share:
            paragraphs[one.page][one.document.text].append(one)
    firsts = (list(own.values())[:first_paragraphs] for own in paragraphs.values())
    return [one for own in firsts for some in own for one in some]
