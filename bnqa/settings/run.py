"""The [run] table of bnqa.toml."""

from pydantic import Field

from bnqa.settings.section import Section


class RunSettings(Section):
    """Where the work runs and where its results are kept."""

    workers: int = Field(0, ge=0)
    """Processes for scanning and cleaning; 0 means one a core."""
    dask: str = ""
    """The address of a Dask scheduler, to scan, clean, embed and predict on its cluster."""
    store: str = ""
    """A URL such as postgresql+psycopg://host/bnqa; empty means SQLite in the workspace."""
