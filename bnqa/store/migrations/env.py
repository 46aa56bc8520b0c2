"""Alembic's entry point. `bnqa.store.migrate.upgrade` supplies the connection."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
