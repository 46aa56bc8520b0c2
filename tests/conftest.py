import pytest

import flows  # noqa: F401  (turns analytics off before anything imports Prefect)
from bnqa.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace.create(tmp_path / "workspace", {})
