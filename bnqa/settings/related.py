"""The [related] table of bnqa.toml."""

from bnqa.settings.section import Section


class RelatedSettings(Section):
    """To be filled."""
