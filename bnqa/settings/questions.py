"""The [questions] table of bnqa.toml."""

from pydantic import Field

from bnqa.settings.label import LABSE
from bnqa.settings.section import Section


class QuestionsSettings(Section):
    """Generated questions. None are made until you name articles or a category."""

    articles: tuple[str, ...] = ()
    """Titles of the Bangla articles to write questions for."""
    category: str = ""
    """A Bangla Wikipedia category, whose own articles are added to those."""
    per_article: int = Field(10, ge=1)
    """The most answers tried in an article. Fewer questions come through the labeller's check."""
    syntax: str = ""
    """A folder from `bnqa qg train-parser`. Without one, only dates and numbers are asked about."""
    vectors: str = LABSE
    """The encoder or GloVe-format file that gives the generator its word vectors."""
    min_gold: int = Field(500, ge=1)
    """Training labels with an answer span needed first. An import of TyDi QA counts."""
    epochs: int = Field(0, ge=0)
    """The generator's passes over those labels; 0 keeps the recipe's."""
