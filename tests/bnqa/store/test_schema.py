import subprocess
import sys

import pytest
from sqlalchemy import inspect

from bnqa.store.database import Store
from tests.support.postgres import postgres


def assert_has_partial_indexes(store):
    wanted = {"leases": "purpose", "labels": "retracts", "audit_verdicts": "retracts"}
    with store.read() as db:
        for table, column in wanted.items():
            options = [one.get("dialect_options", {}) for one in inspect(db).get_indexes(table)]
            conditions = [str(one.get(f"{db.dialect.name}_where")).strip("()") for one in options]
            assert f"{column} IS NOT NULL" in conditions


def test_a_new_store_has_its_partial_indexes(tmp_path):
    assert_has_partial_indexes(Store(tmp_path / "store.sqlite"))


@pytest.mark.slow
def test_it_has_them_on_postgresql_too():
    with postgres() as url:
        assert_has_partial_indexes(Store(url))


def test_the_schema_does_not_import_the_dialect_of_postgresql():
    program = "import sys, bnqa.store.database; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "bnqa.store.schema.app" in loaded
    assert "sqlalchemy.dialects.postgresql" not in loaded
