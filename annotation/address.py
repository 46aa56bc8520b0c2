"""The address that sign-in links start with."""

from sqlalchemy import Connection

from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.database import get_note, set_note

_NOTE = "served_at"


def remember_address(db: Connection, address: str) -> None:
    set_note(db, _NOTE, address)


def public_address(db: Connection, settings: AnnotationSettings) -> str:
    """The setting, else where the app last listened, else where it listens by default."""
    return settings.url.rstrip("/") or get_note(db, _NOTE, "http://127.0.0.1:8000")
