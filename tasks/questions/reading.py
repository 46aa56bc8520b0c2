"""The answers of a SQuAD-style file, as targets."""

import logging
from pathlib import Path

from msgspec.structs import replace

from bnqa.errors import UserError
from bnqa.formats.squad import read_set, to_example
from bnqa.formats.training_sets import is_held_out, refuse_held_out
from tasks.questions.records import Target, target_of

# A longer text lacks sentence ends, and a parser would take minutes on it.
LONGEST_SENTENCE = 20_000

log = logging.getLogger("bnqa")


def read_targets(path: Path, *, questions: bool, training: bool = False) -> list[Target]:
    """Rows with no answer span are counted and left out. `questions` says whether to read those."""
    targets, rows, held_out = [], 0, 0
    for place, row in read_set(path):
        if training and is_held_out(row):
            held_out += 1
            continue
        rows += 1
        if not questions:
            row = {"id": str(rows)} | row | {"question": row.get("question") or "?"}
        if (target := target_of(to_example(place, row))) is None:
            continue
        if len(target.sentence) > LONGEST_SENTENCE:
            raise UserError(
                f"{place}: the answer's sentence is longer than the limit of "
                f"{LONGEST_SENTENCE:,} characters."
            )
        targets.append(target if questions else replace(target, question=""))
    if held_out and not rows:
        raise refuse_held_out(path)
    if held_out:
        log.warning("%s: left out %d rows on validation and test pages", path, held_out)
    if not targets:
        raise UserError(f"{path}: no row has an answer that is a span of its context.")
    if len(targets) < rows:
        log.warning(
            "%s: left out %d of %d rows with no answer span", path, rows - len(targets), rows
        )
    return targets
