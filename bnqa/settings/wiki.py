"""The [wiki] table of bnqa.toml."""

from pydantic import Field

from bnqa.settings.section import Section


class WikiSettings(Section):
    """Where links and Bangla articles come from."""

    contact: str = Field("", pattern=r"^[ -~]*$")
    """Your e-mail address or user page, in ASCII. Wikimedia requires it with every request."""
    english_api: str = Field("https://en.wikipedia.org/w/api.php", pattern="^https?://")
    """The English wiki's Action API, which gives the links to Bangla."""
    bangla_api: str = Field("https://bn.wikipedia.org/w/api.php", pattern="^https?://")
    """The Bangla wiki's Action API."""
    titles: str = ""
    """A table with the columns en_title and bn_title, to use instead of the English wiki."""
    pages: str = ""
    """A folder of saved HTML pages, to use instead of the Bangla wiki."""
    drop_headings: tuple[str, ...] = ()
    """More sections to leave out of articles. Text that people have labelled does not change."""
    drop_classes: tuple[str, ...] = ()
    """More HTML classes to leave out, such as that of a template that a build reports."""
    requests_per_minute: float = Field(180, gt=0)
    """For both wikis together. Unless this is set, page views go at 295 a minute. Wikimedia's own
    wikis never get more than that, or more than 200 API requests a minute."""
    timeout_seconds: float = Field(60, gt=0)
    """How long a reply may stall before it is asked for again."""
    retries: int = Field(6, ge=0)
    """How often a failed request is repeated before its work is left for the next run."""
    retry_seconds: float = Field(5, ge=0)
    """The first wait after a failure, unless the server asks for more. It doubles each time."""
    recheck_after_hours: float = Field(0, ge=0)
    """Links and revisions checked more recently are trusted; 0 checks them on every build."""
