"""The labeller compared with the standard recipe, with the same base model.

`articles` and `training` compare F1, the latter on fewer sets without a GPU. `time-articles` and
`time-training` need an otherwise idle machine.
"""

import sys
import time
from functools import partial
from itertools import pairwise
from statistics import fmean
from unittest.mock import patch

import torch

from benchmarks.labelling import data, models, recipe
from benchmarks.labelling.models import FULL, MAIN, SETTINGS
from bnqa.batching import batched
from bnqa.keys import draw
from bnqa.metrics import token_f1
from tasks.evaluate.scores import Pair, interval, percent
from tasks.label import confidence
from tasks.label.reader import answers
from tasks.label.reader.training import train_reader
from tasks.models import encoder, training

ARTICLES, TIMED_LABELS = 20, 100
HAS_GPU = encoder.device().type != "cpu"


def _sample(size: int):
    """One question from each of `size` test articles."""
    by_page = {one.page: one for one in sorted(data.articles()[1], key=lambda one: draw(one.id))}
    return data.shuffled(list(by_page.values()))[:size]


def _compare(name, ours, theirs) -> None:
    mine = [token_f1(*pair[1:]) for pair in ours]
    other = [token_f1(answer, pair.golds) for answer, pair in zip(theirs, ours, strict=True)]
    gains = [a - b for a, b in zip(mine, other, strict=True)]
    print(
        f"{name}, {len(mine)} questions: labeller F1 {percent(mine)}, recipe {percent(other)}; "
        f"difference {percent(gains)} {interval(gains, [pair.page for pair in ours])}"
    )


def _labelled(test, model=MAIN) -> list[Pair]:
    return models.pairs(test, model.predict(confidence.default_model(), test))


def articles() -> None:
    """What the labeller loses on the test articles, against reading every passage."""
    test = data.articles()[1]
    theirs = [
        pair
        for some in batched(test, 10)
        for pair in models.cached(
            f"everything/{some[0].id}", partial(recipe.read_everything, FULL, some)
        )
    ]
    names = ("every passage, best span", "every passage, with the labeller's ranking and choice")
    for name, predicted in zip(names, zip(*theirs, strict=True), strict=True):
        _compare(name, _labelled(test, FULL), predicted)


def training_f1() -> None:
    """The same base, trained and read by the recipe. Fewer epochs would make it quicker."""
    train, _, passages = data.passages()
    tests = {"gold passages": passages} | (
        {"whole articles": data.articles()[1]} if HAS_GPU else {}
    )

    def run(epochs: int) -> list[list[str]]:
        standard = recipe.Recipe(SETTINGS.reader, as_written=False, seed=SETTINGS.seed)
        standard.train(standard.batches(train, epochs))
        return [list(map(standard.answer, test)) for test in tests.values()]

    for epochs in (1, recipe.EPOCHS) if HAS_GPU else (recipe.EPOCHS,):
        predicted = models.cached(f"recipe-{epochs}-epochs", partial(run, epochs))
        for (name, test), theirs in zip(tests.items(), predicted, strict=True):
            _compare(f"recipe for {epochs} epochs, {name}", _labelled(test), theirs)


def time_articles() -> None:
    """The recipe's cost is per window, so it is timed on a few and scaled to them all."""
    sample = _sample(ARTICLES)
    FULL.read(data.dev()[:2])
    started = time.perf_counter()
    for one, reading in zip(sample, FULL.read(sample), strict=True):
        answers.choose(one, reading, ("span",))
    ours = (time.perf_counter() - started) / len(sample)
    print(f"labeller: {ours:.2f} s a question")
    standard = recipe.Recipe(SETTINGS.reader, as_written=True)
    every = [window for one in sample for window in recipe.windows(standard.tokenizer, one)]
    for dtype in dict.fromkeys([torch.float32, encoder.precision()]):
        standard.model.to(dtype)
        with torch.no_grad():
            standard.run(every[:1])
            started = time.perf_counter()
            for first in (0, recipe.BATCH):
                standard.run(every[first : first + recipe.BATCH])
        theirs = (time.perf_counter() - started) / (2 * recipe.BATCH) * len(every) / len(sample)
        print(f"recipe in {dtype}: {theirs:.1f} s a question, {theirs / ours:.1f} times as long")


def time_training() -> None:
    """Each is timed on steps spread over its run, and scaled to the whole run."""
    gold, fit, timed = data.passages()[0][:TIMED_LABELS], training.fit, []

    def fit_a_share(name, model, optimizer, epochs, loss_of, **options) -> None:
        (batches,) = epochs
        timed.append(time.perf_counter() - started)
        share = batches[::5]
        fit(name, model, optimizer, [share[:1]], loss_of, **options)
        before = time.perf_counter()
        fit(name, model, optimizer, [share], loss_of, **options)
        timed.append((time.perf_counter() - before) / len(share) * len(batches))

    for name in models.READERS:
        reader, started = models.new_reader(name), time.perf_counter()
        with patch.object(training, "fit", fit_a_share):
            train_reader(reader, gold, models.settings_of(name))
    ours = sum(timed)
    del reader
    standard, marks = recipe.Recipe(SETTINGS.reader, as_written=True), []
    batches = standard.batches(gold)
    standard.train(batches[:3], lambda: marks.append(time.perf_counter()))
    theirs = fmean(after - before for before, after in pairwise(marks)) * len(batches)
    print(f"labeller {ours:.0f} s, recipe {theirs:.0f} s: {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    parts = {"articles": articles, "training": training_f1}
    parts |= {"time-articles": time_articles, "time-training": time_training}
    for part in sys.argv[1:] or parts:
        parts[part]()
