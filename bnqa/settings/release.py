"""The [release] table of bnqa.toml."""

import re
from typing import Annotated

from pydantic import Field, field_validator

from bnqa.settings.section import Section

_BIBTEX_ENTRY = re.compile(r"^\s*@\w+\s*[{(]", re.MULTILINE)
# What TOML's double quotes make of \bf, \frac, \textit and {\"o}.
_LOST_BACKSLASH = re.compile(r'[\x08\f]|\text|\{"\w\}')


class ReleaseSettings(Section):
    """What goes into a release."""

    name: str = Field("Bangla NQ", min_length=1)
    """The dataset's name on its card."""
    authors: tuple[Annotated[str, Field(pattern=r"\S")], ...] = ()
    """The names on the card, in order, each with an affiliation if you like."""
    contact: str = ""
    """The address that readers of the card write to. It is published."""
    citation: str = ""
    """A BibTeX entry, between '''three single quotes'''. Your own sections go in card.md."""
    unverified_translations: bool = False
    """Also release translated and generated questions that nobody has checked."""
    imports: dict[str, Annotated[str, Field(min_length=1)]] = Field({})
    """Imported sets to release, each with its licence: {"tydi-bn-train" = "Apache-2.0"}."""
    share_licenses: tuple[str, ...] = ()
    """Licences whose text you may share, beyond CC0, CC BY, CC BY-SA and the public domain."""
    benchmarks: tuple[str, ...] = ()
    """SQuAD-style test sets. Training rows that share a question or article with one stay out."""
    keep: int = Field(0, ge=0)
    """How many of the newest releases to keep; 0 keeps all."""

    @field_validator("authors", mode="before")
    @classmethod
    def _one_or_several(cls, authors: object) -> object:
        return [authors] if isinstance(authors, str) else authors

    @field_validator("citation")
    @classmethod
    def _check_citation(cls, text: str) -> str:
        if _LOST_BACKSLASH.search(text):
            raise ValueError("it has lost a backslash. Put it between '''three single quotes'''")
        if text.strip() and not (_BIBTEX_ENTRY.search(text) and text.count("{") == text.count("}")):
            raise ValueError("expected a whole BibTeX entry, such as @misc{key, title = {...}}")
        return text.strip()
