"""The [nq] table of bnqa.toml."""

from bnqa.settings.section import Section


class NqSettings(Section):
    """Where Natural Questions is read from."""

    sources: tuple[str, ...] = ()
    """Files, folders, globs or HTTPS addresses. Empty means those last given with --nq or, if none
    ever were, Google's 55 public shards (45 GB, streamed)."""
