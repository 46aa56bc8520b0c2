"""The base of every table in bnqa.toml."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A misspelt key is an error. Each field's docstring is its comment in a new bnqa.toml."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
