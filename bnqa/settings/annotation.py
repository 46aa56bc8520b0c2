"""The [annotation] table of bnqa.toml."""

from pydantic import Field

from bnqa.settings.section import Section


class AnnotationSettings(Section):
    """The web app in which people verify and label."""

    url: str = Field("", pattern=r"^$|^https?://[^/\s?#@]+/?$")
    """The address that annotators open, such as https://label.example.org, if it is not the one
    that `bnqa serve` listens on. Sign-in links start with it."""
    lease_minutes: float = Field(20, gt=0)
    """How long an item stays with a person who has stopped working, before others may take it."""
    double_share: float = Field(0.1, ge=0, le=1)
    """The share of items that a second person labels blind, to measure agreement."""
    check_share: float = Field(0.05, ge=0, le=1)
    """The share of a person's items that are unannounced checks, once an admin has marked some."""
    practice_items: int = Field(3, ge=0)
    """How many checks a new person starts with as practice, seeing the right label after each."""
    probation_items: int = Field(50, ge=0)
    """In a person's first so many items, check_share and double_share are tripled, up to 0.3."""
    held_out_first: int = Field(2000, ge=0)
    """Half of all items served are held-out ones, until each held-out split has this many.
    Once a chat model or a file has given predictions, these are labelled before any others."""
    audit_size: int = Field(2000, ge=0)
    """The most verdicts asked for on one batch. An audit ends sooner when more would gain little.
    Where pseudo-labels need no test, it is the size of the sample, by default 200."""
    rating_size: int = Field(200, ge=0)
    """How many generated questions are drawn for people to rate."""
    write_size: int = Field(2000, ge=0)
    """How many new questions people are asked to write, one an article. 0 asks for none."""
