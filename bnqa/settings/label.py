"""The [label] table of bnqa.toml."""

from bnqa.settings.section import Section


class LabelSettings(Section):
    """To be filled."""
