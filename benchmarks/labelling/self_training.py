"""Self-training against a control that takes as many steps on the gold alone.

The pool is other answerable questions of TyDi and IndicQA, without their labels. The scores are
on whole articles.
"""

import argparse
from functools import partial
from itertools import cycle, islice

from msgspec.structs import replace

from benchmarks.labelling import data, models
from benchmarks.labelling.models import SETTINGS, Readings
from bnqa.metrics import is_right, token_f1
from bnqa.records import Example
from tasks.certify.calibration import plan
from tasks.certify.outcomes import outcomes
from tasks.evaluate.scores import answer_text, interval, percent
from tasks.label import confidence
from tasks.label.card import Card
from tasks.label.reader.network import Reader
from tasks.label.reader.training import train_reader, warm_start_reader
from tasks.label.selftrain import loop, rounds

VARIANTS = ("noisy", "calibrated", "random")
POOL = 1200
NOISY_SHARE = 0.6


def student(
    name: str, labels: int, added: list[Example], reader: str = "reader", *, is_noisy: bool
) -> Reader:
    """A round adds labels to the gold. A noisy student sees them first, as cropped passages."""
    gold, settings = data.passages()[0][:labels], models.settings_of(reader)

    def train(model: Reader, _checkpoint: object) -> None:
        if is_noisy:
            warm_start_reader(model, added * 2, settings)
        train_reader(model, gold if is_noisy else gold + added, loop.round_settings(settings, 1))

    return models.trained(f"{reader}-{name}", models.reader(labels, reader), train)


def pseudo_labels(teacher: Readings, labels: int, pool: list[Example]) -> dict[str, list[Example]]:
    validation = data.passages()[1]
    fitted = teacher.confidence_model(validation)
    spans = outcomes(validation, teacher.predict(fitted, validation))["span"]
    steps = {"span": plan(spans, len(validation))}
    card = Card(
        reader="", summariser="", passages=0, ranker={}, confidence_model=fitted, steps=steps
    )
    predicted, chosen = teacher.predict(fitted, pool), {}
    for strategy in ("calibrated", "random"):
        bars = rounds.round_thresholds(card, SETTINGS.model_copy(update={"strategy": strategy}))
        chosen[strategy], _ = rounds.pseudo_label(pool, predicted, bars, labels)
    ranked = sorted(zip(pool, predicted, strict=True), key=lambda pair: -pair[1].confidence)
    best = ranked[: round(NOISY_SHARE * len(pool))]
    return chosen | {"noisy": [replace(one, label=own.label) for one, own in best]}


def f1s(model: Readings) -> list[list[float]]:
    """Each question's F1, on the validation articles and on the test articles."""
    default = confidence.default_model()
    pairs = (models.pairs(part, model.predict(default, part)) for part in data.articles())
    return [[token_f1(*pair[1:]) for pair in part] for part in pairs]


def compare(labels: int, variants: list[str]) -> None:
    gold = data.passages()[0][:labels]
    pages = {one.page for one in gold}
    others = [one for one in data.every_label() if one.page not in pages and one.label.answers]
    truth = {one.id: one.answer_texts(one.label) for one in others}
    pool = [replace(one, label=None) for one in others[:POOL]]
    teacher = Readings(str(labels), partial(models.reader, labels))
    print(f"{labels} gold: validation and test F1 {[*map(percent, f1s(teacher))]}", flush=True)
    chosen = pseudo_labels(teacher, labels, pool)
    for variant in variants:
        pseudo, scores = chosen[variant], []
        for role, added in (("student", pseudo), ("control", [*islice(cycle(gold), len(pseudo))])):
            name = f"{labels}-{variant}-{role}"
            make = partial(student, name, labels, added, is_noisy=variant == "noisy")
            scores.append(f1s(Readings(name, make)))
        (validated, tested), (control_validated, control_tested) = scores
        gains = [one - other for one, other in zip(tested, control_tested, strict=True)]
        right = [is_right(answer_text(one, one.label), truth[one.id]) for one in pseudo]
        print(
            f"{labels} {variant}: {len(pseudo)} pseudo-labels, {percent(right)}% right; "
            f"validation F1 {percent(validated)}, control {percent(control_validated)}; "
            f"test F1 {percent(tested)}, control {percent(control_tested)}, gain {percent(gains)} "
            f"{interval(gains, [one.page for one in data.articles()[1]])}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gold", type=int, nargs="+", default=[300, 1000])
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    options = parser.parse_args()
    for size in options.gold:
        compare(size, options.variants)
