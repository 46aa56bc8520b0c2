import pytest

from annotation import people
from annotation.audit.settling import settle
from annotation.team.retracting import retract
from bnqa.store.retractions.scope import Scope, count_work
from tests.support.app_fixtures import join, settings, workspace  # noqa: F401


@pytest.fixture
def retracting(workspace):  # noqa: F811
    """Does what the command does, and returns the counts that it gives first."""

    def run(name, *, undo=False, since=0.0):
        with workspace.store.read() as db:
            person = people.find(db, name)
            scope = Scope(person.author if person else name, since)
            counts = count_work(db, scope, retracted=undo)
        retract(workspace, scope, undo=undo)
        settle(workspace)
        return counts

    return run
