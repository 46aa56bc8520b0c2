import pytest

from bnqa.records import Label
from bnqa.workspace import Workspace
from tests.support.cli import bnqa
from tests.support.exchange import LONG, WET, fill, invited, item
from tests.support.seed import add_label


@pytest.fixture
def workspace(tmp_path):
    workspace = fill(Workspace.create(tmp_path / "workspace", {}), verified=True)
    (author,) = invited(workspace, "Chad")
    with workspace.store.write() as db:
        for one in (LONG, WET):
            add_label(db, one, Label("none"), author=author)
    return workspace


def retract(workspace, *options, **named):
    return bnqa("retract", *options, "--workspace", workspace.root, **named)


def test_it_says_how_many_then_retracts_and_undoes(workspace):
    assert "nothing to undo" in retract(workspace, "chad", "--undo").stdout
    assert (
        retract(workspace, "chad", "--dry-run").stdout == "Would retract Chad's work: 2 labels.\n"
    )
    assert "nothing to retract" in retract(workspace, "chad", "--since", "2999-01-01").stdout
    assert item(workspace, LONG).state == "settled"
    said = retract(workspace, "chad", "--since", "2020-01-01").stdout
    assert said.startswith("Retracting Chad's work since 2020-01-01: 2 labels.\n")
    assert item(workspace, LONG).state is None
    assert "Retracted already: 2 labels." in retract(workspace, "chad").stdout
    assert "Bringing back Chad's work: 2 labels." in retract(workspace, "chad", "--undo").stdout
    assert item(workspace, LONG).state == "settled"


@pytest.mark.parametrize(
    ("options", "message"),
    [(["nobody"], "Nobody is called nobody"), (["chad", "--since", "3/4"], "needs a date")],
)
def test_an_unknown_name_or_date_changes_nothing(workspace, options, message):
    done = retract(workspace, *options, check=False)
    assert done.returncode == 1 and message in done.stderr
    assert item(workspace, LONG).state == "settled"
