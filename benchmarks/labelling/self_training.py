"""Gold only against random and calibrated self-training: one teacher, one test set."""

from functools import partial

from msgspec.structs import replace

from benchmarks.labelling import data, models
from benchmarks.labelling.models import SETTINGS, SMALL, Readings
from bnqa.metrics import token_f1
from tasks.label import judgement, loop, rounds
from tasks.label.card import Card
from tasks.label.certify import plan
from tasks.label.outcomes import outcomes
from tasks.label.reader import Reader
from tasks.label.reader_training import train_reader
from tasks.label.scores import answer_text, interval, percent, score_answers

GOLD, POOL, TEST = 300, 300, 200


def student(name, examples) -> Reader:
    settings = loop.round_settings(SETTINGS, 1)
    return models.trained(
        name,
        models.reader(GOLD),
        lambda model, checkpoint: train_reader(model, examples, settings, checkpoint),
    )


def main() -> None:
    train, validation, test = data.passages()
    gold, test = train[:GOLD], test[:TEST]
    truth = {one.id: one for one in train[GOLD : GOLD + POOL]}
    pool = [replace(one, label=None) for one in truth.values()]
    judge = SMALL.judge(validation)
    spans = outcomes(validation, SMALL.predict(judge, validation))["span"]
    steps = {"span": plan(spans, len(validation))}
    card = Card(reader="", summariser="", passages=0, ranker={}, judge=judge, steps=steps)
    teacher = models.pairs(test, SMALL.predict(judge, test))
    scores = score_answers(teacher)
    print(f"gold only: F1 {scores['f1']} {scores['f1_interval']}, exact {scores['exact_match']}")
    for strategy in ("random", "calibrated"):
        bars = rounds.provisional(card, SETTINGS.model_copy(update={"strategy": strategy}))
        pseudo, _ = rounds.pseudo_label(pool, SMALL.predict(judge, pool), bars, GOLD)
        right = [
            token_f1(answer_text(one, one.label), one.answer_texts(truth[one.id].label)) >= 0.5
            for one in pseudo
        ]
        readings = Readings(strategy, partial(student, strategy, gold + pseudo))
        said = models.pairs(test, readings.predict(judgement.untuned(), test))
        gains = [token_f1(*a[1:]) - token_f1(*b[1:]) for a, b in zip(said, teacher, strict=True)]
        scores = score_answers(said)
        print(
            f"{strategy}: {len(pseudo)} pseudo-labels, {percent(right)}% right; F1 {scores['f1']}, "
            f"exact {scores['exact_match']}; F1 over gold only {percent(gains)} "
            f"{interval(gains, [one.page for one in test])}",
            flush=True,
        )


if __name__ == "__main__":
    main()
