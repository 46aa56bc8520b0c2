import pytest

from annotation.audit.uncertified import cards as uncertified_cards
from bnqa.workspace import Workspace
from tests.annotation.queues.test_uncertified import QUEUE, fail_an_audit, judge
from tests.support import showcase
from tests.support.postgres import postgres


@pytest.fixture
def workspace(tmp_path):
    with postgres() as url:
        made = Workspace.create(
            tmp_path, {"run": {"store": url}, "annotation": {"double_share": 1, "write_size": 0}}
        )
        yield made
        made.store.close()


@pytest.mark.slow
def test_every_queue_works_on_postgresql(workspace, join):
    showcase.fill(workspace, *showcase.EVERYTHING)
    first, second = join("first", "admin"), join("second")
    assert len(first.work("audit", "skip")) == 1
    assert first.turn("audit", want=1)["skipped"] == 1
    assert len(second.work("audit", "judge", marks={"qa": True, "sd-qbsum": True})) == 1
    assert len(first.work("rate", "rate", grammar=1, relevance=2, answerability=3)) == 1
    assert len(first.work("verify", "skip")) == 2
    assert len(second.work("verify", "accept", seconds=5)) == 2
    for person, kind, count in ((first, "none", 2), (second, "wrong_page", 2)):
        assert len(person.work("answer", "answer", kind=kind)) == count
        assert len(person.work("multi", "answer", kind="none")) == 1
    assert len(first.work("review", "answer", kind="none")) == 3
    assert set(first.client.get("/api/queues").json().values()) == {0}
    figures = first.client.get("/api/dashboard").json()
    assert (figures["agreement"]["answer"]["items"], figures["ratings"]["relevance"]) == (3, 2)


@pytest.mark.slow
def test_uncertified_answers_are_judged_on_postgresql(workspace, join, monkeypatch):
    monkeypatch.setattr(uncertified_cards, "PLANTED_SHARE", 1)
    left, person = fail_an_audit(workspace), join("first")
    real = [card.item_id for card in judge(workspace, person, 40) if not card.planted]
    assert real == list(left)[: len(real)] and len(real) < 40
    assert person.client.get("/api/queues").json()[QUEUE] == len(left) - len(real)
