import pytest


@pytest.fixture
def db(workspace):
    with workspace.store.write() as connection:
        yield connection
