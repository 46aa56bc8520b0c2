"""The [wiki] table of bnqa.toml."""

from bnqa.settings.section import Section


class WikiSettings(Section):
    """To be filled."""
