"""A program's paths and tables, as the commands' readers take them."""

import math
import sys
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec

from bnqa.errors import UserError
from bnqa.formats.chosen_columns import ChosenColumns
from bnqa.formats.sources import Records, Source
from bnqa.formats.squad import COLUMNS

if TYPE_CHECKING:
    import pandas as pd

StrPath: TypeAlias = str | PathLike[str]
Table: TypeAlias = "StrPath | pd.DataFrame | Iterable[Mapping[str, Any]]"


def as_path(value: object, name: str) -> Path:
    if not isinstance(value, str | PathLike):
        raise UserError(f"{name} should be a path, not a {type(value).__name__}.")
    return Path(value).expanduser()


def is_pandas(value: object, kind: str) -> bool:
    """Without importing pandas, which a caller that has such a value has done."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's, and pandas' missing values as None."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return str(value)
    value = msgspec.to_builtins(value, enc_hook=_plain)
    if isinstance(value, tuple):
        return list(value)
    return None if isinstance(value, float) and math.isnan(value) else value


def as_source(value: Any, name: str) -> Source:
    if isinstance(value, str | PathLike):
        return as_path(value, name)
    if is_pandas(value, "DataFrame"):
        has_index = value.index.name is not None and value.index.name not in value.columns
        value = (value.reset_index() if has_index else value).to_dict("records")
    is_rows = isinstance(value, Iterable) and not isinstance(value, Mapping)
    rows: list[Any] = list(value) if is_rows else [None]
    if not all(isinstance(row, Mapping) for row in rows):
        raise UserError(f"{name} should be a file's path, a DataFrame or a list of dicts.")
    return Records(name, [{str(key): _cell(one) for key, one in row.items()} for row in rows])


def as_columns(columns: Mapping[str, str] | None) -> ChosenColumns:
    return ChosenColumns.parse((f"{name}={one}" for name, one in (columns or {}).items()), COLUMNS)
