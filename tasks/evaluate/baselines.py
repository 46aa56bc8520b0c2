"""The thesis's baselines (its tables 6.3 to 6.5), for any sets, and the gain from pseudo-labels."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from bnqa.errors import UserError
from bnqa.metrics import token_f1
from bnqa.records import Example, Label, SummarySpan
from bnqa.settings.label import LABSE
from tasks.evaluate.baseline_models import Runner, Scores, score_texts
from tasks.evaluate.baseline_sets import Set
from tasks.evaluate.pseudo_label_gain import compare, nothing_to_compare
from tasks.evaluate.scores import answer_text, answer_texts, score_summaries, summary_pair
from tasks.label.predictor import Predictor
from tasks.label.retrieval.passages import sentences_at, text_of

READERS = (
    "google/mt5-base",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
)
SUMMARISERS = (
    "sentence-transformers/xlm-r-100langs-bert-base-nli-stsb-mean-tokens",
    "sentence-transformers/xlm-r-100langs-bert-base-nli-mean-tokens",
    "sentence-transformers/paraphrase-xlm-r-multilingual-v1",
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    LABSE,
)

log = logging.getLogger("bnqa")


def _first_paragraph(example: Example) -> SummarySpan:
    """The first block that is longer than a caption or a notice."""
    blocks = example.document.blocks
    first = next((one for one in blocks if one.end - one.start >= 100), blocks[0])
    return SummarySpan(0, first.start, first.end)


def _row(model: str, scores: Scores, **columns: str) -> Scores:
    return {"model": model, **columns, "scores": scores}


def _not_run(model: str, error: UserError) -> Scores:
    log.warning("%s", error)
    return {"model": model, "not_run": str(error)}


def table_6_4(
    runner: Runner, models: Sequence[str], sets: Sequence[Set]
) -> tuple[list[Scores], list[Scores]]:
    """Each model on the first set, and the grid of table 6.3 for the first model that runs."""
    test = sets[0].test
    leads = [text_of(one, _first_paragraph(one)) for one in test]
    rows = [_row("always abstain", score_texts(test, [""] * len(test)))]
    rows.append(_row("first paragraph", score_texts(test, leads)))
    grid: list[Scores] = []
    for model in models:
        try:
            (untrained,) = runner.answering(model, [], sets[:1])
        except UserError as error:
            rows.append(_not_run(model, error))
            continue
        rows.append(_row(model, score_texts(test, untrained), setting="zero-shot"))
        wanted = sets[:1] if grid else sets
        results = [runner.answering(model, one.train, wanted) for one in wanted]
        rows.append(_row(model, score_texts(test, results[0][0]), setting="trained"))
        grid = grid or [
            _row(
                model,
                score_texts(tested.test, said),
                trained_on=trained.name,
                tested_on=tested.name,
            )
            for trained, row in zip(sets, results, strict=True)
            for tested, said in zip(sets, row, strict=True)
        ]
    return rows, grid


def table_6_5(runner: Runner, models: Sequence[str], data: Set) -> list[Scores]:
    test = data.test
    leads = [Label("summary_only", (), sentences_at(one, [_first_paragraph(one)])) for one in test]
    rows = [_row("always abstain", score_summaries(test, [Label("none")] * len(test)))]
    rows.append(_row("first paragraph", score_summaries(test, leads)))
    for model in models:
        try:
            for setting, train in (("zero-shot", []), ("trained", data.train)):
                scores = score_summaries(test, runner.summarising(model, train, data))
                rows.append(_row(model, scores, setting=setting))
        except UserError as error:
            rows.append(_not_run(model, error))
    return rows


def predictor_rows(
    model: str, predictor: Predictor, answer_sets: Sequence[Set], summary_sets: Sequence[Set]
) -> tuple[list[Scores], dict[str, Scores]]:
    """The rows of a model that is not trained here, for table 6.4 and for each table 6.5."""

    def labels(test: list[Example]) -> list[Label]:
        return [one.label for one in predictor.predict(test)]

    row = partial(_row, model, setting="zero-shot")
    answers = [
        row(score_texts(one.test, list(map(answer_text, one.test, labels(one.test)))))
        for one in answer_sets[:1]
    ]
    return answers, {
        one.name: row(score_summaries(one.test, labels(one.test))) for one in summary_sets
    }


def _answer_f1s(runner: Runner, model: str, data: Set, train: list[Example]) -> list[float]:
    pairs = zip(data.test, runner.answering(model, train, [data])[0], strict=True)
    return [token_f1(said, answer_texts(one, one.label or Label("none"))) for one, said in pairs]


def _summary_f1s(runner: Runner, model: str, data: Set, train: list[Example]) -> list[float]:
    pairs = zip(data.test, runner.summarising(model, train, data), strict=True)
    return [summary_pair(one, said.summary).f1 or 0.0 for one, said in pairs]


def _gains(
    runner: Runner, data: Set, rows: Sequence[Scores], f1s: Callable[..., list[float]]
) -> list[Scores]:
    """A comparison for each model that was trained for the table with these rows."""
    if data.arms is None:
        return []
    models = [row["model"] for row in rows if row.get("setting") == "trained"]
    reason = nothing_to_compare(data)
    if reason or not models:
        return [{"set": data.name, "sentence": reason or f"No model ran on {data.name}."}]
    return [compare(data, data.arms, one, partial(f1s, runner, one, data)) for one in models]


def run_baselines(
    runner: Runner,
    answer_sets: Sequence[Set],
    summary_sets: Sequence[Set],
    readers: Sequence[str],
    summarisers: Sequence[str],
) -> Scores:
    rows, grid = table_6_4(runner, readers, answer_sets) if answer_sets else ([], [])
    summaries = {one.name: table_6_5(runner, summarisers, one) for one in summary_sets}
    gains = [gain for one in answer_sets[:1] for gain in _gains(runner, one, rows, _answer_f1s)]
    for one in summary_sets:
        gains += _gains(runner, one, summaries[one.name], _summary_f1s)
    return {
        "budget": runner.settings.model_dump(include={"epochs", "max_steps", "passages", "seed"}),
        "sets": [
            {"name": one.name, "train": len(one.train), "test": len(one.test)}
            for one in (*answer_sets, *summary_sets)
        ],
        "grid": grid,
        "answers": rows,
        "summaries": summaries,
        "pseudo_labels": gains,
    }
