"""The [translate] table of bnqa.toml."""

from bnqa.settings.section import Section


class TranslateSettings(Section):
    """To be filled."""
