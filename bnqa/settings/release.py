"""The [release] table of bnqa.toml."""

from bnqa.settings.section import Section


class ReleaseSettings(Section):
    """To be filled."""
