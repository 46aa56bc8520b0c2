"""Score predictions against gold labels, as `bnqa evaluate` does."""

import logging
from collections.abc import Iterator, Sequence, Set
from typing import Any, NamedTuple

from bnqa.bangla.answer_tokens import answer_tokens
from bnqa.errors import UserError
from bnqa.formats.chosen_columns import ChosenColumns
from bnqa.formats.layouts.label_studio import IS_TASK
from bnqa.formats.raw_labels import KINDS, SCORED_ANSWERS, RawLabel, read_raw_label
from bnqa.formats.several_documents import has_several_documents, in_documents, raw_texts
from bnqa.formats.sources import Source
from bnqa.formats.squad import read_labelled, to_example
from bnqa.formats.tables import Row, plain_name
from bnqa.records import Example, Label
from tasks.evaluate.prediction_files import Predicted, read_predictions
from tasks.evaluate.scores import (
    Pair,
    SummaryPair,
    percent,
    score_answers,
    score_summary_pairs,
    summary_pair,
)

log = logging.getLogger("bnqa")


class _Summarised(NamedTuple):
    example: Example
    raws: Sequence[str]  # the texts that a prediction's offsets point into
    text: str  # the summary as the file has it; empty if it has only offsets


class _Gold(NamedTuple):
    id: str
    page: str
    answers: list[str] | None  # empty if it is unanswerable; None if it has only a summary
    summary: _Summarised | None


def _answers(row: Row, label: RawLabel) -> list[str] | None:
    if label.kind == "none":
        return []
    own = [label.kind] if label.kind in ("yes", "no") else [text for text, _ in label.answers]
    return [*own, *row.get(SCORED_ANSWERS, ())] or None


def _example(place: str, row: Row, chosen: ChosenColumns) -> Example:
    """A misspelt --column is the likelier cause of a row without a field, so it is named first."""
    try:
        example = to_example(place, row)
        if example.label is None and IS_TASK not in row:
            raise UserError(f"{place}: the question has no gold label.")
    except UserError:
        chosen.refuse_missing()
        raise
    return example


def _read_gold(source: Source, chosen: ChosenColumns) -> Iterator[tuple[str, _Gold]]:
    for place, row in read_labelled(source, chosen):
        is_multi = has_several_documents(row)
        if not is_multi and "context" not in row and "question" in row and "id" in row:
            row["context"] = row["question"]  # open-domain sets, such as XOR-TyDi QA, have none
        example = _example(place, row, chosen)
        if example.label is None:  # a Label Studio task that nobody labelled, or all skipped
            continue
        label = None if is_multi else read_raw_label(row)
        text = " ".join(label.sentences) if label else row.get("summary")
        text, summary = text if isinstance(text, str) else "", None
        if text or example.label.summary:
            summary = _Summarised(example, raw_texts(row, example.documents), text)
        answers = _answers(row, label) if label else None
        yield place, _Gold(example.id, example.page, answers, summary)
    chosen.refuse_missing()


def _answer_pair(page: str, golds: list[str], said: Predicted | None) -> Pair:
    if said is None:  # it counts as wrong, even for an unanswerable question
        return Pair(page, "" if golds else "0", golds)
    answer = said.answer or ""
    if golds[:1] in (["yes"], ["no"]) and (kind := KINDS.get(plain_name(answer.strip("।")))):
        answer = kind
    return Pair(page, answer, golds)


def _is_one_of(text: str, *others: str) -> bool:
    return text in others or answer_tokens(text) in map(answer_tokens, others)


def _summary_pair(gold: _Summarised, said: Predicted) -> SummaryPair:
    example = gold.example
    try:
        spans = in_documents(said.spans, gold.raws, example.documents)
    except ValueError as error:
        raise UserError(f"{said.place}: {error}.") from error
    pair = summary_pair(example, spans)
    spanned = example.summary_text(Label("summary_only", summary=spans))
    # Offsets beside another text are not that text's: they came with a copy of the gold table.
    is_plain = bool(said.summary) and not (spans and _is_one_of(said.summary, spanned, pair.text))
    if is_plain or not pair.gold:
        return SummaryPair(example.page, said.summary or spanned, gold.text or pair.gold, None)
    return pair


def _matched(
    said: dict[str, Predicted], ids: Set[str], gold: Source, predictions: Source
) -> dict[str, Predicted]:
    """By the gold's ids. pandas writes a column of whole numbers with a gap as 12.0."""
    lacking = ids - said.keys()
    whole = {key: key.removesuffix(".0") for key in said.keys() - ids}
    said = {whole[key] if whole.get(key) in lacking else key: one for key, one in said.items()}
    if ids.isdisjoint(said):
        raise UserError(
            f"{predictions}: none of its ids is in {gold}. Their first ids are "
            f"{next(iter(said)):.40} and {next(iter(ids)):.40}."
        )
    if missing := len(ids - said.keys()):
        log.warning("%d of %d questions have no prediction, and score 0.", missing, len(ids))
    if unknown := [one.place for key, one in said.items() if key not in ids]:
        log.warning("%d ids are not in %s. The first is at %s.", len(unknown), gold, unknown[0])
    return said


def evaluate(
    gold: Source, predictions: Source, chosen: ChosenColumns | None = None
) -> dict[str, Any]:
    """Answers are compared as text, so a gold answer with a wrong offset still counts."""
    golds: dict[str, _Gold] = {}
    for place, one in _read_gold(gold, chosen or ChosenColumns()):
        if golds.setdefault(one.id, one) is not one:
            raise UserError(f"{place}: a second question with the id {one.id}.")
    answered = {
        key: (one.page, one.answers) for key, one in golds.items() if one.answers is not None
    }
    summarised = {key: one.summary for key, one in golds.items() if one.summary}
    if not answered and not summarised:
        raise UserError(f"{gold}: holds no answers or summaries.")
    said = read_predictions(predictions, answers=bool(answered), summaries=bool(summarised))
    said = _matched(said, golds.keys(), gold, predictions)
    has_answers = any(one.answer is not None for one in said.values())
    if not has_answers and summarised and any(one.summary or one.spans for one in said.values()):
        answered = {}  # a summariser's output
    pairs = {key: _answer_pair(*one, said.get(key)) for key, one in answered.items()}
    accepted = [pair for key, pair in pairs.items() if key in said and said[key].accepted]
    coverage = round(100 * len(accepted) / max(len(pairs), 1), 2)
    summaries = [
        _summary_pair(one, said.get(key, Predicted(""))) for key, one in summarised.items()
    ]
    return score_answers(list(pairs.values())) | {
        "missing": len(golds.keys() - said.keys()),
        "unknown_ids": len(said.keys() - golds.keys()),
        "always_abstain": percent([not pair.golds for pair in pairs.values()]),
        "accepted": {"coverage": coverage} | score_answers(accepted),
        "summaries": score_summary_pairs(summaries) if summaries else None,
    }
