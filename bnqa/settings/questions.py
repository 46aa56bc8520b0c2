"""The [questions] table of bnqa.toml."""

from bnqa.settings.section import Section


class QuestionsSettings(Section):
    """To be filled."""
