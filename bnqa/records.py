"""The records that pass between stages, the store and the web app."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct

from bnqa.bangla.text import Span, sentence_pieces, sentence_spans, sentences_around, trim
from bnqa.keys import digest

WIKIPEDIA_LICENSE = "CC BY-SA 4.0"

BlockKind = Literal["paragraph", "heading", "list_item", "table_row", "infobox_row"]
LabelKind = Literal[
    "span", "yes", "no", "none", "summary_only", "wrong_page", "bad_question", "unsure"
]
# "single" gives the answer and the summary of one article; "multi" a summary across documents.
Task = Literal["single", "multi"]
Dataset = Literal["qa", "sd-qbsum", "md-qbsum"]
# "simulated" is a model's work that replaces a person's, in a workspace marked as simulated.
MadeBy = Literal["human", "simulated", "model"]

DATASETS: tuple[Dataset, ...] = ("qa", "sd-qbsum", "md-qbsum")
WRITTEN = "bnqa-write"  # the origin of questions written in the app. An import may be "written"
OWN_ORIGINS = ("nq", "generated", WRITTEN)  # any other is an import's name
READER = "reader"  # the name of the self-trained labeller as a predictor
CHAT = "chat"  # and that of the chat model
TRUSTED: tuple[MadeBy, ...] = ("human", "simulated")
ANSWER_TYPES: tuple[LabelKind, ...] = ("span", "yes", "no", "none")


class Cell(Struct, frozen=True, array_like=True, gc=False):
    """A value in a table or infobox row, and its header."""

    header: str
    start: int
    end: int


class Block(Struct, frozen=True, omit_defaults=True, gc=False):
    kind: BlockKind
    start: int
    end: int
    section: tuple[str, ...] = ()
    cells: tuple[Cell, ...] = ()
    table: int | None = None  # rows of one table share a number


class Document(Struct, frozen=True, kw_only=True):
    """Text that never changes. A new revision or a changed cleaner makes another document."""

    title: str
    text: str
    blocks: tuple[Block, ...]
    see_also: tuple[str, ...] = ()
    url: str | None = None
    revision_id: int | None = None
    license: str | None = None

    @property
    def id(self) -> str:
        return digest(self)

    def sentences(self) -> list[Span]:
        """The units of a summary: sentences, and whole list items and rows. No headings."""
        return self._units(sentence_spans)

    def sentence_pieces(self) -> list[Span]:
        """The units of release 0.3.0, some of which are parts of a sentence."""
        return self._units(sentence_pieces)

    def sentences_around(self, start: int, end: int) -> Span:
        """The span widened to the sentences or the row that contain it."""
        rows = (one for one in self.blocks if one.cells and one.start <= start < end <= one.end)
        row = next(rows, None)
        return (row.start, row.end) if row else sentences_around(self.text, start, end)

    def _units(self, split: Callable[[str, int, int], list[Span]]) -> list[Span]:
        spans: list[Span] = []
        for block in self.blocks:
            if block.kind == "paragraph":
                spans += split(self.text, block.start, block.end)
            elif block.kind != "heading":
                spans.append((block.start, block.end))
        return spans


def line_blocks(text: str) -> tuple[Block, ...]:
    """Blocks for plain text: one paragraph for each line."""
    spans = (trim(text, *line.span()) for line in re.finditer(r"[^\n]+", text))
    return tuple(Block("paragraph", start, end) for start, end in spans if start < end)


class SummarySpan(NamedTuple):
    document: int  # an index into the item's documents; 0 is its own article
    start: int
    end: int


class Label(Struct, frozen=True, omit_defaults=True):
    """A person's or a model's answer and summary for a question.

    `answers` point into the item's own article, the best first. A multi-document label is
    `summary_only` or `none`. An empty `summary` means that none was given.
    """

    kind: LabelKind
    answers: tuple[Span, ...] = ()
    summary: tuple[SummarySpan, ...] = ()


class Evidence(Struct, frozen=True, omit_defaults=True):
    """NQ's answers on the English page. They help to find an answer, but are never a label."""

    short_answers: tuple[str, ...] = ()
    long_answer: str | None = None
    yes_no: Literal["yes", "no"] | None = None


class Example(Struct, frozen=True, kw_only=True):
    """A Bangla question on its documents, with its label if it has one."""

    id: str
    question: str
    documents: tuple[Document, ...]
    page: str  # examples with the same page have the same article and split
    label: Label | None = None
    question_en: str | None = None
    evidence: Evidence | None = None

    @property
    def document(self) -> Document:
        return self.documents[0]

    def answer_texts(self, label: Label) -> list[str]:
        return [self.document.text[start:end] for start, end in label.answers]

    def summary_text(self, label: Label) -> str:
        return " ".join(self.documents[at].text[start:end] for at, start, end in label.summary)
