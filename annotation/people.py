"""Who may sign in. A link's token is kept only as a hash, and a name only here."""

import hashlib
import secrets
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, bindparam, select, update

from annotation.errors import BilingualError
from bnqa.bangla.text import one_line
from bnqa.store.database import upsert
from bnqa.store.schema.app import leases, people

Role = Literal["annotator", "admin"]

MAX_NAME = 100

_BY_TOKEN = select(*people.c["author", "name", "role"]).where(
    people.c.token_hash == bindparam("hash")
)


class Person(NamedTuple):
    author: str  # the pseudonym that their work carries
    name: str
    role: Role


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def find(db: Connection, name: str) -> Person | None:
    """The person with this name, whatever its case."""
    everyone = (Person(*row) for row in db.execute(select(*people.c["author", "name", "role"])))
    wanted = one_line(name).casefold()
    return next((person for person in everyone if person.name.casefold() == wanted), None)


def require(db: Connection, name: str) -> Person:
    """The person with this name or pseudonym."""
    by_pseudonym = select(*people.c["author", "name", "role"]).filter_by(author=name.strip())
    if found := find(db, name) or db.execute(by_pseudonym).first():
        return Person(*found)
    raise BilingualError(
        f"Nobody is called {name}. `bnqa people` lists the names.", f"{name} নামে কেউ নেই।"
    )


def names_of(db: Connection) -> dict[str, str]:
    """By pseudonym. For admins only."""
    return {row.author: row.name for row in db.execute(select(*people.c["author", "name"]))}


def invite(db: Connection, name: str, role: Role | None = None) -> tuple[Person, str]:
    """A person and their new token. Somebody known keeps their pseudonym; their old link ends."""
    name = one_line(name)
    if not 0 < len(name) <= MAX_NAME:
        raise BilingualError(
            f"A name needs 1 to {MAX_NAME} characters.", "নাম ১ থেকে ১০০ অক্ষরের হতে হবে।"
        )
    # Random, so that it tells nothing of the name and two workspaces never share one.
    person = find(db, name) or Person(f"annotator-{secrets.token_hex(4)}", name, "annotator")
    person = person._replace(role=role or person.role)
    token = secrets.token_urlsafe(24)
    upsert(db, people, [person._asdict() | {"token_hash": _hash(token)}])
    return person, token


def revoke(db: Connection, name: str) -> Person:
    """End a person's link and free the items that they hold. Their work stays."""
    person = require(db, name)
    db.execute(update(people).where(people.c.author == person.author).values(token_hash=None))
    held = update(leases).where(leases.c.author == person.author, leases.c.state == "held")
    db.execute(held.values(state="lapsed"))
    return person


def refuse_lockout(db: Connection) -> None:
    """After a change in the app, which must then be rolled back. A command can invite again."""
    if not any(one.role == "admin" and one.has_link for one in everybody(db)):
        raise BilingualError(
            "This is the last admin who can sign in. Invite another admin first.",
            "ইনিই শেষ অ্যাডমিন, যিনি ঢুকতে পারেন। আগে আরেকজন অ্যাডমিনকে আমন্ত্রণ দিন।",
            status=409,
        )


def everybody(db: Connection) -> list[Row[Any]]:
    has_link = people.c.token_hash.is_not(None).label("has_link")
    rows = db.execute(select(*people.c["author", "name", "role"], has_link))
    return sorted(rows, key=lambda row: (not row.has_link, row.name.casefold()))


def sign_in(db: Connection, token: str) -> Person | None:
    row = db.execute(_BY_TOKEN, {"hash": _hash(token)}).first()
    return None if row is None else Person(*row)
