"""Bring a store to the current format, or refuse one from a newer bnqa."""

from pathlib import Path
from typing import TYPE_CHECKING, get_args

from sqlalchemy import Column, Connection, MetaData, String, Table, func, insert, inspect, select

from bnqa.batching import batched
from bnqa.errors import UserError
from bnqa.records import Task

# Imported for the tables that they add to the metadata.
from bnqa.store.schema import (  # noqa: F401
    app,
    audit,
    browse,
    chat,
    checks,
    core,
    imports,
    nq,
    related,
    wiki,
    writing,
)
from bnqa.store.schema.columns import metadata

if TYPE_CHECKING:
    from bnqa.store.database import Store

# A format's number is the revision of the migration that makes it.
FORMAT = 2
MIGRATIONS = Path(__file__).with_name("migrations")

_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


class MissingStore(Exception):
    """There is no store at this address, and none may be created."""


def format_of(db: Connection) -> int | None:
    """None for a store that has not been made yet."""
    if not inspect(db).has_table(_version.name):
        return None
    return int(db.execute(select(_version)).scalar_one())


def migrate(store: "Store", *, create: bool) -> None:
    with store.read() as db:
        found = format_of(db)
    if found == FORMAT:
        return
    if found is None and not create:
        raise MissingStore(store.name)
    with store.write() as db:
        found = format_of(db)  # again, since another process may have got here first
        if found is None:
            metadata.create_all(db)
            _version.create(db)
            db.execute(insert(_version), {"version_num": str(FORMAT)})
        elif found > FORMAT:
            raise UserError(
                f"{store.name} has format {found}, and this bnqa knows formats up to {FORMAT}. "
                "Upgrade bnqa; the store was not changed."
            )
        else:
            upgrade(db)
            _aggregate_again(db)


def _aggregate_again(db: Connection) -> None:
    """The rules for comparing labels may have changed. This code needs the newest schema."""
    from bnqa.store.work import aggregate_labels  # which imports this module

    labels = core.labels
    several = select(labels.c.item_id).group_by(labels.c.item_id).having(func.count() > 1)
    for task in get_args(Task):
        for ids in batched(db.scalars(several.where(labels.c.task == task)).all()):
            aggregate_labels(db, list(ids), task)


def upgrade(db: Connection) -> None:
    """Run the migrations that are due, all in the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, str(FORMAT))
