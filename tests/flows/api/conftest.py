import pytest
from typer.testing import CliRunner

from bnqa.workspace import Workspace
from flows.cli import app
from tests.support import rivers
from tests.support.seed import add_item, add_label, article


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A folder whose datasets/demo has a trained labeller and a release."""
    folder = tmp_path_factory.mktemp("project")
    settings = {"label": rivers.settings(epochs=4, hints=0)}
    workspace = Workspace.create(folder / "datasets/demo", settings)
    with workspace.store.write() as db:
        for at, one in enumerate(rivers.rivers(0, 80)):
            split = "test" if at < 16 else "validation" if at < 48 else "train"
            add_item(db, one.id, one.question, article(one.page, one.document.text), split=split)
            add_label(db, one.id, one.label)
    for command in ("self-train", "release"):
        CliRunner().invoke(app, [command, f"--workspace={workspace.root}"], catch_exceptions=False)
    return folder
