"""The address that sign-in links start with."""

from urllib.parse import urlsplit

from sqlalchemy import Connection

from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.database import get_metadata, set_metadata

LOOPBACK = ("localhost", "127.0.0.1", "::1")

_NOTE = "served_at"


def is_loopback(address: str) -> bool:
    return urlsplit(address).hostname in LOOPBACK


def remember_address(db: Connection, address: str) -> None:
    set_metadata(db, _NOTE, address)


def public_address(db: Connection, settings: AnnotationSettings) -> str:
    """The setting, else where the app last listened, else where it listens by default."""
    return settings.url.rstrip("/") or get_metadata(db, _NOTE, "http://127.0.0.1:8000")


def link_address(db: Connection, settings: AnnotationSettings, opened_at: str) -> str:
    """For an invitation in the app: the address at which the admin has it, if others can too."""
    public = public_address(db, settings)
    is_better = settings.url or (is_loopback(opened_at) and not is_loopback(public))
    return public if is_better else opened_at.rstrip("/")
