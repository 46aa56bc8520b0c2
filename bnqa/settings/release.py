"""The [release] table of bnqa.toml."""

from typing import Annotated

from pydantic import Field

from bnqa.settings.section import Section


class ReleaseSettings(Section):
    """What goes into a release."""

    name: str = Field("Bangla NQ", min_length=1)
    """The dataset's name on its card."""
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
