"""The [related] table of bnqa.toml."""

from pydantic import Field

from bnqa.settings.section import Section


class Pool(Section):
    path: str = Field(min_length=1)
    license: str = Field(min_length=1)


class RelatedSettings(Section):
    """How the other documents of a multi-document item are found."""

    documents: int = Field(default=3, ge=1, le=20)
    """The most documents an item gets, its own article included; 1 turns gathering off."""
    see_also: int = Field(default=8, ge=0)
    """How many of an article's "see also" links to fetch."""
    similar: int = Field(default=3, ge=0, le=50)
    """How many articles to fetch from Wikipedia's morelike: search, at one request an article."""
    pools: tuple[Pool, ...] = ()
    """More text to search: a file, folder or glob of JSON lines, Parquet or saved HTML, each with
    its licence: [{path = "mc4/*.json.gz", license = "unknown"}]."""
    relevance: float = Field(default=0.5, ge=0, le=1)
    """The share of a question, by the rarity of its words, that one passage must cover."""
    model: str = "sentence-transformers/LaBSE"
    """The sentence encoder that re-ranks an item's last few candidates; empty means none."""
