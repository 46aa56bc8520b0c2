"""Taking a person's work out of force, and bringing it back."""

from bnqa.batching import batched
from bnqa.store.journal import Changes, write_atomically
from bnqa.store.retractions.by_person import Retraction
from bnqa.store.retractions.reader import review_reader
from bnqa.store.retractions.scope import Scope, items_to_change
from bnqa.workspace import Workspace

_ITEMS_A_WRITE = 100  # people's saves wait for each transaction


def retract(workspace: Workspace, scope: Scope, *, undo: bool = False) -> None:
    """All or nothing. The audits must be settled afterwards."""
    share = workspace.settings.annotation.double_share
    with workspace.importing():
        with workspace.store.read() as db:
            ids = items_to_change(db, scope, undo=undo)
            also = frozenset(row.key for row in scope.reopened_rulings(db))
        parts = (
            Retraction(scope=scope, undo=undo, items=list(some), also=also, double_share=share)
            for some in batched(ids, _ITEMS_A_WRITE)
        )
        if batches := [Changes(retraction=one) for one in parts]:
            write_atomically(workspace.store, batches)
    review_reader(workspace.store)
