"""The [nq] table of bnqa.toml."""

from bnqa.settings.section import Section


class NqSettings(Section):
    """To be filled."""
