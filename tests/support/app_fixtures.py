"""Fixtures for tests of the web app."""

from contextlib import ExitStack
from functools import cache

import pytest
from fastapi.testclient import TestClient

from annotation.web.app import create_app
from bnqa.workspace import Workspace
from tests.support.annotators import Annotator, app_in_thread
from tests.support.browser import Tab, chromium


@pytest.fixture
def settings():
    """The [annotation] table. Parametrize or override it."""
    return {}


@pytest.fixture
def workspace(tmp_path, settings):
    """With no second opinions and no writing, unless `settings` asks for them."""
    own = {"double_share": 0, "write_size": 0} | settings
    return Workspace.create(tmp_path / "workspace", {"annotation": own})


@pytest.fixture
def join(workspace):
    """Signs a person in. The app starts with the first of them."""
    app = cache(lambda: create_app(workspace))
    with ExitStack() as stack:

        def join(name, role=None):
            client = stack.enter_context(TestClient(app(), base_url="http://127.0.0.1"))
            return Annotator(client, workspace, name, role)

        yield join


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, workspace):
    """Signs a person in with a browser of their own, in which no script may fail."""
    tabs = []
    with ExitStack() as stack:
        address = cache(lambda: stack.enter_context(app_in_thread(workspace)))

        def visit(name, role=None, **options):
            tabs.append(Tab(browser, address(), workspace, name, role, **options))
            stack.callback(tabs[-1].context.close)
            return tabs[-1]

        yield visit
    assert not [error for tab in tabs for error in tab.errors]
