import pytest

from bnqa.records import Label
from bnqa.workspace import Workspace
from tests.support.postgres import postgres
from tests.support.releases import add_set
from tests.support.seed import add_label
from tests.support.showcase import RIVER
from tests.support.team import Habit, Team, add_checks, add_rivers, example_of


@pytest.fixture
def workspace(tmp_path):
    with postgres() as url:
        shares = {"double_share": 1, "check_share": 0.3, "practice_items": 1}
        made = Workspace.create(tmp_path, {"run": {"store": url}, "annotation": shares})
        yield made
        made.store.close()


@pytest.mark.slow
def test_checks_of_both_tasks_and_quality_work_on_postgresql(workspace, join):
    with workspace.store.write() as db:
        add_rivers(db, 0, 8, split="train", suggested=True)
        first, *_ = add_checks(db, 6, suggested=True)
        add_set(db, first, [example_of(first).document, RIVER])
        add_label(db, first, Label("none"), task="multi")
    habits = {"Chad": Habit(slips=1), "Karim": Habit(slips=0)}
    Team(workspace, habits, seed=0).work(habits, 15)
    admin, rina = join("Admin", "admin"), join("Rina")
    get = lambda path: admin.client.get(f"/api/{path}").json()  # noqa: E731
    *_, chad = get("quality")["people"]
    assert (chad["name"], chad["practice"]) == ("Chad", {"count": 0, "of": 1})
    assert chad["checks"]["of"] >= 2 and chad["suggestions"]["of"] >= 1
    assert get("checks")["total"] == 6 and get("checks/proposed")["entries"]
    assert admin.client.post("/api/checks", json={"item": first, "task": "multi"}).is_success
    assert rina.client.get("/api/queues").json()["multi"] == 1
    assert rina.act("multi", rina.take("multi"), "answer", kind="none")["feedback"]["is_right"]
    assert get(f"checks/item?item={first}&task=multi")["right"] == 1
