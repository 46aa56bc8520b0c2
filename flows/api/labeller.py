"""`bnqa.load_labeller`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bnqa.errors import UserError
from bnqa.formats.sources import Records
from bnqa.records import LabelKind, SummarySpan
from flows.api.arguments import StrPath, Table, as_columns, as_path, as_source
from tasks.evaluate.prediction_rows import Question, predict_rows, read_questions
from tasks.label.card import CARD_FILE, read_card

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A row of `bnqa predict`, with its summary as text. Offsets point into the text as given."""

    answer: str  # empty unless the type is "span"
    answer_type: LabelKind
    answer_start: int  # -1 without a span
    confidence: float
    accepted: bool  # whether the labeller's certificate covers the answer
    summary: str
    summary_spans: tuple[SummarySpan, ...]  # (document, start, end), the best sentence first
    summary_confidence: float
    summary_accepted: bool


def _spans(row: Mapping[str, Any]) -> tuple[SummarySpan, ...]:
    return tuple(SummarySpan(**{"document": 0} | one) for one in row["summary_spans"])


class Labeller:
    """A trained labeller, from `load_labeller`. Its networks load on the first question."""

    def __init__(self, folder: Path) -> None:
        read_card(folder)  # the wrong folder is refused before torch is imported
        from tasks.label import labeller

        self.folder = folder.resolve()
        self._labeller = labeller.load_labeller(self.folder)

    def __repr__(self) -> str:
        return f"bnqa.load_labeller({str(self.folder)!r})"

    def answer(self, question: str, text: str | Sequence[str], *, title: str = "") -> Answer:
        """Answer a Bangla question on a text. Several texts give only a summary, across them."""
        texts = list(text) if isinstance(text, list | tuple) else [text]
        for name, value in (("question", question), *(("text", one) for one in texts or [""])):
            if not isinstance(value, str) or not value.strip():
                raise UserError(f"The {name} should be a string with words, not {value!r:.40}.")
        documents = [{"title": title, "text": texts[0]}, *texts[1:]]
        asked = Records("The question", [{"question": question, "documents": documents}])
        (row,) = self._rows(read_questions(asked))
        row["summary_spans"] = _spans(row)
        return Answer(**{field.name: row[field.name] for field in fields(Answer)})

    def predict(
        self, questions: Table, *, columns: Mapping[str, str] | None = None
    ) -> "pd.DataFrame":
        """The rows that `bnqa predict` prints, each with its `summary` as text too.

        `questions` is a file, a DataFrame or dicts, with `question` and `context` or `documents`.
        """
        import pandas as pd

        asked = read_questions(as_source(questions, "questions"), as_columns(columns))
        return pd.DataFrame(self._rows(asked))

    def _rows(self, questions: Sequence[Question]) -> list[dict[str, Any]]:
        return [
            row | {"summary": " ".join(raws[at][a:b] for at, a, b in sorted(_spans(row)))}
            for (_, raws), row in zip(
                questions, predict_rows(self._labeller, questions), strict=True
            )
        ]


def load_labeller(folder: StrPath) -> Labeller:
    """The labeller that `bnqa train` wrote to a folder, or a workspace's newest.

    Raises:
        UserError: If the folder holds neither.
    """
    from bnqa.workspace import SETTINGS_FILE

    path = as_path(folder, "The labeller's folder")
    is_workspace = (path / SETTINGS_FILE).is_file() and not (path / CARD_FILE).is_file()
    return Labeller(_newest_in(path) if is_workspace else path)


def _newest_in(root: Path) -> Path:
    from bnqa.workspace import Workspace
    from flows.stages.label.state import read_state

    workspace = Workspace.open(root)
    with workspace.store.read() as db:
        model = read_state(db).model
    if model is None:
        raise UserError(f"{root} has no trained labeller. Run: bnqa self-train --workspace {root}")
    return workspace.models / model.key
