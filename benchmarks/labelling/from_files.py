"""`bnqa train` on TyDi's gold passages, less the test articles; then `bnqa predict` on those."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.labelling import data
from benchmarks.labelling.models import CACHE
from bnqa.files import read_jsonl
from bnqa.metrics import is_right, token_f1
from tasks.evaluate.scores import interval, percent

FOLDER = CACHE / "from-files"


def write_rows(name: str, *, of_test_articles: bool) -> Path:
    titles = {one.page for one in data.articles()[1]}
    rows = (row for _, row in read_jsonl(data.QA / f"{name}.jsonl.gz"))
    kept = (row for row in rows if (row["title"] in titles) == of_test_articles)
    FOLDER.mkdir(parents=True, exist_ok=True)
    path = FOLDER / f"{name}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in kept))
    return path


def bnqa(*arguments: object, checkout: Path | None = None) -> tuple[str, float]:
    """Run a command of this checkout or of another. Return its output and its core-seconds."""
    command = [sys.executable, "-m", "flows.cli", *map(str, arguments)]
    before, started = sum(os.times()[2:4]), time.perf_counter()
    done = subprocess.run(command, cwd=checkout, stdout=subprocess.PIPE, text=True, check=True)
    seconds = sum(os.times()[2:4]) - before
    print(f"{arguments[0]}: {time.perf_counter() - started:.0f} s, {seconds:.0f} core-seconds")
    return done.stdout, seconds


def report(output: str) -> list[float]:
    """Print the scores of `predict`'s output, and return the F1 of each test question."""
    rows = {row["id"]: row for row in map(json.loads, output.splitlines())}

    def scored(examples, measure) -> tuple[list[float], str]:
        own = [
            float(measure(rows[one.id]["answer"], one.answer_texts(one.label))) for one in examples
        ]
        return own, f"{percent(own)} {interval(own, [one.page for one in examples])}"

    test = data.articles()[1]
    half = sorted(test, key=lambda one: -rows[one.id]["confidence"])[: len(test) // 2]
    f1s, f1 = scored(test, token_f1)
    _, by_f1 = scored(half, lambda answer, golds: token_f1(answer, golds) >= 0.5)
    print(f"F1 {f1}. The most confident half: {by_f1}% with an F1 of 0.5 or more,", end=" ")
    print(f"{scored(half, is_right)[1]}% the same answer", flush=True)
    return f1s


def trained() -> Path:
    if not (FOLDER / "model/labeller.json").exists():
        bnqa(
            "train", write_rows("tydi-bn-train", of_test_articles=False), "--out", FOLDER / "model"
        )
    return FOLDER / "model"


if __name__ == "__main__":
    report(bnqa("predict", trained(), write_rows("tydi-bn-articles", of_test_articles=True))[0])
