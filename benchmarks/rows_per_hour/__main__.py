"""Play the scenarios whose names contain any of the given words, or all of them."""

import argparse
import logging
import tempfile
import time
from pathlib import Path

from benchmarks.rows_per_hour.corpus import CATCH_RATES
from benchmarks.rows_per_hour.outcomes import (
    chat_outcomes,
    describe,
    file_outcomes,
    reader_outcomes,
)
from benchmarks.rows_per_hour.play import Result, Scenario, play

TRANSLATIONS = {
    "all verified": {},
    "sample, 5% wrong": {"verify": "sample"},
    "sample, 20% wrong": {"verify": "sample", "wrong": 0.2},
}
VARIATIONS = {
    "sample, 5% hard to flag": {"verify": "sample", "caught": min(CATCH_RATES)},
    "sample, 3% held out": {"verify": "sample", "splits": {"validation": 0.01, "test": 0.02}},
}
READER_TERMS = {
    f"{name}, judged": terms | {"judges_uncertified": True}
    for name, terms in (TRANSLATIONS | VARIATIONS).items()
} | {"sample, 5% wrong, audit only": TRANSLATIONS["sample, 5% wrong"]}


def report(name: str, result: Result) -> None:
    hours = ", ".join(f"{why} {spent / 3600:.1f}" for why, spent in (+result.seconds).items())
    precision = f", {result.pseudo_right / result.pseudo:.1%} right" if result.pseudo else ""
    print(
        f"{name}: {result.right / result.hours:.1f} right rows an hour\n"
        f"  {result.right:,} right of {result.rows:,}; {result.pseudo:,} pseudo-labels{precision}\n"
        f"  {result.hours:.1f} hours ({hours}); {result.hours + result.hours_left:,.0f} for all",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--questions", type=int, default=38_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    def is_wanted(name: str) -> bool:
        return any(word in name for word in options.words)

    chat, scenarios = chat_outcomes(), {"by hand": Scenario()}
    print(f"Chat answers: {describe(chat)}")
    for name, terms in (TRANSLATIONS | VARIATIONS).items():
        scenarios[f"chat, {name}"] = Scenario(chat, **terms)
    scenarios["file, sample, 5% wrong"] = Scenario(file_outcomes(), verify="sample")
    for predictor, is_first in (("first reader", True), ("full reader", False)):
        wanted = {f"{predictor}, {name}": terms for name, terms in READER_TERMS.items()}
        if any(map(is_wanted, wanted)):
            gold, reader = reader_outcomes(is_first=is_first)
            print(f"The reader, from {gold:,} labels: {describe(reader)}")
            scenarios |= {name: Scenario(reader, gold, **terms) for name, terms in wanted.items()}
    logging.getLogger("bnqa").setLevel(logging.WARNING)
    for name in filter(is_wanted, scenarios):
        with tempfile.TemporaryDirectory() as folder:
            report(name, play(scenarios[name], Path(folder), options.questions, options.seed))
    print(f"{time.process_time():.0f} core-seconds")


if __name__ == "__main__":
    main()
