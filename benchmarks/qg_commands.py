"""The `bnqa qg` commands on 5 and 1,000 questions of SQuAD's dev file, or as many words.

Each size's generator and parser are the ones just trained on it.
"""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import timed
from bnqa.formats.squad import read_rows
from tests.support.cli import COMMAND
from tests.support.files import jsonl
from tests.support.needs import DATA

LEARNT = (
    *("--treebank", DATA / "syntax/hi_pud-ud-test.conllu.gz"),
    *("--entities", DATA / "syntax/bn-ner-train.tsv.gz", "--words"),
)
TESTED = DATA / "syntax/bn_bru-ud-test.conllu"


def main():
    for size in (5, 1000):
        rows = islice(read_rows(DATA / "squad/dev-v1.1.json.gz"), 0, 10 * size, 10)
        with TemporaryDirectory() as folder:
            file, qg = Path(folder, "questions.jsonl"), (*COMMAND, "qg")
            jsonl(file, *(row for _, row in rows))
            timed(f"train, {size}", *qg, "train", file, "--out", folder, "--epochs", 1)
            for command in ("generate", "evaluate"):
                timed(f"{command}, {size}", *qg, command, folder, file)
            timed(f"sentences, {size}", *qg, "sentences", file)
            parser = Path(folder, "parser")
            timed(f"train-parser, {size}", *qg, "train-parser", "--out", parser, *LEARNT, size)
            timed(f"evaluate-parser, {size}", *qg, "evaluate-parser", parser, "--treebank", TESTED)


if __name__ == "__main__":
    main()
