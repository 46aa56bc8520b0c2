"""The generator on Bangla articles that it was not trained on.

python -m benchmarks.qg.bangla parser       # the light parser's scores
python -m benchmarks.qg.bangla questions    # BLEU and chrF beside a template
python -m benchmarks.qg.bangla round-trip   # the share that the labeller answers back
python -m benchmarks.qg.bangla labeller     # whether those help the labeller
"""

import argparse
import subprocess
from collections import Counter
from functools import partial

import numpy as np
from scipy.stats import bootstrap

from benchmarks.labelling import data, models
from benchmarks.qg.squad import CACHE
from bnqa.bangla.text import one_line
from bnqa.files import read_jsonl
from bnqa.formats.squad import freeze
from bnqa.keys import digest, draw
from bnqa.metrics import exact_match, token_f1
from bnqa.records import Example, Label
from tasks.label.reader.training import train_reader
from tasks.models.training import BATCH
from tasks.questions import asking
from tasks.questions.generator import train_generator
from tasks.questions.proposals import propose
from tasks.questions.question_types import TYPE_WORDS
from tasks.questions.recipes import BANGLA
from tasks.questions.records import target_of
from tasks.questions.scoring import score_texts
from tasks.questions.syntax.analysers import PLAIN
from tasks.questions.vectors import open_vectors
from tests.support.cli import COMMAND
from tests.support.needs import DATA

PARSER = CACHE / "parser"
SYNTAX = {"parser": str(PARSER), "plain": PLAIN}
ARTICLES, PER_PARAGRAPH = 200, 4
STEPS, TESTED = 40, 150


def parser():
    files = DATA / "syntax"
    if not PARSER.exists():
        learn = ["--treebank", files / "hi_pud-ud-test.conllu.gz"]
        learn += ["--treebank", files / "en_ewt-ud-train.conllu.gz"]
        learn += ["--entities", files / "bn-ner-train.tsv.gz"]
        subprocess.run([*COMMAND, "qg", "train-parser", "--out", PARSER, *learn], check=True)
    test = [
        "--treebank",
        files / "bn_bru-ud-test.conllu",
        "--entities",
        files / "bn-ner-test.tsv.gz",
    ]
    subprocess.run([*COMMAND, "qg", "evaluate-parser", PARSER, *test], check=True)


def prepared(syntax):
    """Targets and prompts to train, tune and test on: the labeller's splits, by article."""
    sources = asking.choose_sources("bn", SYNTAX[syntax])
    parts = [[one for one in map(target_of, part) if one] for part in data.passages()]

    def make():
        return [asking.prompts_for(targets, sources, BANGLA) for targets in parts]

    return sources, parts, models.cached(f"question-prompts-{syntax}", make)


def trained(syntax):
    sources, _, (train, _, _) = prepared(syntax)
    vectors, folder = open_vectors(sources.vectors), CACHE / f"bangla-{syntax}"
    return train_generator(train, [], folder, recipe=BANGLA, sources=sources, vectors=vectors)


def template(target, prompt):
    """The sentence with its answer swapped for a question word."""
    start, end = target.answer
    word = TYPE_WORDS["bn"]["what" if prompt.type == "other" else prompt.type]
    return f"{target.sentence[:start]}{word}{target.sentence[end:].rstrip('।.')}?"


def title_template(target, prompt):
    return f"{target.title} {TYPE_WORDS['bn']['what' if prompt.type == 'other' else prompt.type]}?"


def written_for_test(syntax):
    sources, (*_, targets), (*_, prompts) = prepared(syntax)
    return asking.write_questions(trained(syntax), prompts, targets, sources.vectors)


def questions():
    _, (*_, targets), (*_, prompts) = prepared("parser")
    rows = {f"EGSS, {syntax}": written_for_test(syntax) for syntax in SYNTAX}
    for baseline in (template, title_template):
        rows[baseline.__name__] = list(map(baseline, targets, prompts))
    print(len(targets), "questions on", len({one.title for one in targets}), "articles")
    for name, written in rows.items():
        print(name, score_texts(written, [one.question for one in targets], "bn"))


def labels_from(readings, examples):
    found = (observation.answer for _, observation in readings.observations(examples))
    return [Label("span", (tuple(one.best.place[1:]),)) if one else Label("none") for one in found]


def openings():
    """The first long paragraph of articles that TyDi does not ask about."""
    known = {one.page for part in (*data.passages(), *data.articles()) for one in part}
    rows = (row for _, row in read_jsonl(DATA / "wiki/bn-articles.jsonl.gz"))
    found = []
    for row in sorted(rows, key=lambda row: draw(row["title"])):
        paragraph = next((line for line in row["text"].splitlines() if 250 <= len(line) <= 700), "")
        if paragraph and one_line(row["title"]) not in known:
            found.append(freeze(one_line(row["title"]), paragraph))
    return found[:ARTICLES]


def proposals(documents):
    readings = models.ALONE
    answer, generator = partial(labels_from, readings), trained("parser")
    return models.cached(
        f"proposals-{digest(generator.card.key, documents)}",
        lambda: propose(generator, answer, documents, PER_PARAGRAPH),
    )


def round_trip():
    outcomes = Counter(one.dropped or "kept" for one in proposals(openings()))
    print(f"{ARTICLES} articles, {outcomes.total()} answers:", dict(outcomes))
    print(f"kept: {100 * outcomes['kept'] / outcomes.total():.1f}%")


def labeller():
    """One more pass over as many examples: gold alone, and half gold and half generated."""
    documents, (gold, _, test) = openings(), data.passages()
    kept = {one.question: one for one in proposals(documents) if not one.dropped}
    generated = [
        Example(
            id=one.id,
            question=one.question,
            documents=(documents[one.document],),
            page=documents[one.document].title,
            label=Label("span", (one.answer,)),
        )
        for one in kept.values()
    ][: STEPS * BATCH // 2]
    gold, test = sorted(gold, key=lambda one: draw(one.id)), test[:TESTED]
    settings = models.SETTINGS.model_copy(
        update={"epochs": 1, "max_steps": STEPS, "learning_rate": 2e-5}
    )

    def continued(examples):
        reader = models.reader(1000)
        train_reader(reader, examples, settings)
        return reader

    arms = {
        "gold alone": gold[: 2 * len(generated)],
        f"gold and {len(generated)} generated": gold[: len(generated)] + generated,
    }
    f1s = []
    for name, examples in {"before": None, **arms}.items():
        readings = models.ALONE
        if examples:
            readings = models.Readings(
                digest(examples), partial(continued, examples), is_alone=True
            )
        predicted = zip(test, labels_from(readings, test), strict=True)
        pairs = [
            ("".join(one.answer_texts(label)), one.answer_texts(one.label))
            for one, label in predicted
        ]
        f1s.append(100 * np.array([token_f1(*pair) for pair in pairs]))
        exact = 100 * np.mean([exact_match(*pair) for pair in pairs])
        print(f"{name}: EM {exact:.1f}, F1 {f1s[-1].mean():.1f} on {len(test)}", flush=True)
    gains = f1s[2] - f1s[1]
    interval = bootstrap([gains], np.mean, rng=0).confidence_interval
    print(f"gain in F1: {gains.mean():+.1f}, 95% from {interval.low:+.1f} to {interval.high:+.1f}")


if __name__ == "__main__":
    steps = {
        "parser": parser,
        "questions": questions,
        "round-trip": round_trip,
        "labeller": labeller,
    }
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("steps", nargs="+", choices=steps)
    for step in options.parse_args().steps:
        steps[step]()
