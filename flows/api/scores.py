"""`bnqa.evaluate`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from flows.api.arguments import Table, as_columns, as_source, is_pandas
from tasks.evaluate import evaluation
from tasks.evaluate.prediction_files import by_id

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    gold: Table,
    predictions: "Table | Mapping[Any, str | None] | pd.Series[str]",
    *,
    columns: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The scores that `bnqa evaluate` prints, from 0 to 100.

    Args:
        gold: A release's Parquet file, any SQuAD-style file, or their rows as a DataFrame or dicts.
        predictions: Rows with an `id`, and an `answer` or a `summary`; or `{id: text}`.
        columns: The gold's own names for bnqa's columns, as in `{"answer": "correct_answer"}`.

    Returns:
        `exact_match`, `f1` and more for the answers, and ROUGE under `summaries`.

    Raises:
        UserError: If either cannot be read, or they share no id.
    """
    said: Any = predictions
    if isinstance(said, Mapping) or is_pandas(said, "Series"):
        said = by_id(said.items())
    sources = as_source(gold, "gold"), as_source(said, "predictions")
    return evaluation.evaluate(*sources, as_columns(columns))
