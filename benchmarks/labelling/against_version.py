"""`bnqa predict` on the test articles, side by side with another version and its own labeller."""

import argparse
from pathlib import Path

from benchmarks.labelling import data
from benchmarks.labelling.from_files import bnqa, report, write_rows
from tasks.evaluate.scores import interval, percent


def measure(checkout: Path | None, labeller: Path) -> tuple[float, list[float]]:
    """Core-seconds for a question, without the time to start, and each question's F1."""
    every = write_rows("tydi-bn-articles", of_test_articles=True)
    first = every.with_name("first.jsonl")
    first.write_text(every.read_text().partition("\n")[0])
    _, start = bnqa("predict", labeller.resolve(), first, checkout=checkout)
    output, seconds = bnqa("predict", labeller.resolve(), every, checkout=checkout)
    f1s = report(output)
    return (seconds - start) / (len(f1s) - 1), f1s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("labeller", "other_checkout", "other_labeller"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    ours, our_f1s = measure(None, options.labeller)
    theirs, their_f1s = measure(options.other_checkout, options.other_labeller)
    gains = [one - other for one, other in zip(our_f1s, their_f1s, strict=True)]
    print(
        f"{ours:.3f} core-seconds a question against {theirs:.3f}: {theirs / ours:.2f} times as "
        f"quick; F1 {percent(gains)} {interval(gains, [one.page for one in data.articles()[1]])}"
    )


if __name__ == "__main__":
    main()
