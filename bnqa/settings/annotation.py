"""The [annotation] table of bnqa.toml."""

from bnqa.settings.section import Section


class AnnotationSettings(Section):
    """To be filled."""
