import shutil
from datetime import date, datetime

import pytest
from filelock import FileLock
from sqlalchemy import delete, update

from annotation import background
from annotation.browse import indexing
from annotation.browse.index import FILE
from annotation.browse.indexing import update_index
from annotation.browse.search import Query
from annotation.browse.search import search as search_index
from bnqa.records import Label
from bnqa.store.identity import STORE_FILE
from bnqa.store.schema.core import labels, pages, predictions, wordings
from tests.support import showcase
from tests.support.browsing import found, predict, search
from tests.support.releases import add_pseudo
from tests.support.seed import add_item, add_label

ALL = {"designer", "opened", "change", "built", "toll", "made"}


@pytest.fixture
def admin(workspace, join):
    showcase.fill(workspace, *showcase.EVERYTHING, predict)
    return join("Lead", "admin")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ALL),
        ("কবে", {"opened", "built"}),
        ("চালু কবে?", {"opened"}),
        ("DESIGNED", {"designer"}),
        ("১৯৯৯", {"designer"}),  # the question has ASCII digits
        ("1998", {"built"}),  # an answer, in Bangla digits
        ("৪০০ টাকা", {"toll"}),  # a prediction
        ("নির্মানকাজ সুরু", {"made"}),  # ন for ণ, and স for শ
        ("তৈ\u200dরী হ\u09df", {"built"}),  # a joiner, a long vowel and a composed letter
        ("স্বর্ণরেখা নির্মাণকাজ", {"made"}),  # the title and the question
        ("toll", {"toll"}),
        ("id:made", {"made"}),
        *((text, set()) for text in ("হিমালয়", "%", "_", "' OR 1=1 --", "*")),
    ],
)
def test_words_are_found_in_any_spelling(admin, text, expected):
    assert found(admin, text) == expected


def test_each_filter(workspace, admin, join):
    rina = join("Rina")
    with workspace.store.write() as db:
        add_item(db, "held", "নদীটি কোথায়?", showcase.RIVER, split="test")
        add_label(db, "held", Label("none"), author=rina.author)
        for table, day in ((wordings, 1), (labels, 10)):
            db.execute(update(table).values(created_at=datetime(2026, 3, day, 23, 59).timestamp()))
    assert found(admin, person="rina") == found(admin, person=rina.author) == {"held"}
    assert found(admin, person="annotator-5b1e07c2") == {"built"}
    assert found(admin, "1998", person="annotator-5b1e07c2") == set()  # the other's answer
    assert found(admin, split="test") == {"held"}
    assert found(admin, state="disputed") == {"built"}
    assert found(admin, state="unverified") == {"designer", "made"}
    assert found(admin, "কবে", state="unlabelled", split="train") == {"opened"}
    (predictor,) = search(admin)["predictors"]
    assert found(admin, predictor=predictor) == {"toll"}
    labelled = {"held", "change", "built", "made"}
    assert found(admin, since="2026-03-10", until="2026-03-10") == labelled
    assert found(admin, since="2026-03-02") == labelled
    assert found(admin, until="2026-03-01") == ALL | {"held"}
    assert found(admin, until="2026-03-09", person="Rina") == set()
    for since, until in (("2026-03-02", "2026-03-09"), ("2026-03-10", "2026-03-01")):
        assert found(admin, since=since, until=until) == set()


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("state", "good", "state must be one of"),
        ("since", "yesterday", "a date such as"),
        ("page", "0", "a number from 1"),
        ("text", "ক" * 501, "at most 500"),
        ("person", "Nobody", "Nobody is called"),
    ],
)
def test_a_wrong_filter_is_named(admin, name, value, cause):
    response = admin.client.get("/api/search", params={name: value})
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert response.json()["detail_bn"]


def test_pages_hold_each_item_once_with_the_newest_work_first(workspace, join):
    with workspace.store.write() as db:
        for number in range(105):
            add_item(db, f"{number:03}", "প্রশ্ন?", showcase.RIVER)
        db.execute(update(wordings).values(created_at=5))
        add_label(db, "050", Label("none"))
    admin = join("Lead", "admin")
    replies = [search(admin, "প্রশ্ন", page=page) for page in (1, 2, 3, 4)]
    assert [reply["total"] for reply in replies] == [105] * 4
    ids = [hit["id"] for reply in replies for hit in reply["hits"]]
    assert ids == ["050", *(f"{number:03}" for number in range(105) if number != 50)]


def test_the_index_follows_the_app_and_other_writers(workspace, admin, join):
    assert found(admin, "নকশা") == set()
    rina = join("Rina")
    card = next(one for one in rina.turn("verify", want=2)["cards"] if one["item"] == "designer")
    rina.act("verify", card, "accept", text="সেতুর নকশা কে করেন?")
    assert found(admin, "নকশা") == {"designer"}
    assert found(admin, "ডিজাইন") == set()
    with workspace.store.write() as db:
        db.execute(update(pages).where(pages.c.title == showcase.BRIDGE.title).values(title="পুল"))
        db.execute(update(predictions).values(label=showcase.answer_of("৯০০ টাকা")))
    assert found(admin, "পুল") == ALL
    assert (found(admin, "400"), found(admin, "900")) == (set(), {"toll"})
    with workspace.store.write() as db:
        db.execute(delete(predictions))
    assert found(admin, "900") == set()
    with workspace.store.write() as db:
        add_pseudo(db, "opened", "qa", showcase.answer_of("৯০০ টাকা"))
    assert found(admin, "900", state="certified") == {"opened"}
    (workspace.cache / FILE).unlink()
    assert found(admin, "নকশা") == {"designer"}


def test_the_index_follows_a_store_that_was_replaced_by_an_older_copy(workspace, tmp_path):
    def answered():
        update_index(workspace)
        return [hit.id for hit in search_index(workspace, Query(text="জাদুঘর")).hits]

    showcase.fill(workspace, showcase.add_dispute).store.close()
    shutil.copy(workspace.root / STORE_FILE, tmp_path)
    with workspace.store.write(keep_tally=True) as db:
        add_label(db, "built", showcase.answer_of("জাদুঘর"))
    assert answered() == ["built"]
    workspace.store.close()
    shutil.copy(tmp_path / STORE_FILE, workspace.root)
    assert answered() == []
    assert search_index(workspace, Query(since=date.min, until=date.max)).total == 1


def test_a_search_says_that_it_waits_for_another_indexer(workspace, monkeypatch):
    showcase.fill(workspace, showcase.add_dispute)
    update_index(workspace)
    assert not indexing.is_far_behind(workspace)
    showcase.fill(workspace, showcase.add_suggested)
    assert indexing.is_far_behind(workspace)
    said, other = [], FileLock(workspace.cache / f"{FILE}.lock")
    other.acquire()
    monkeypatch.setattr(indexing.log, "info", lambda text, *_: (said.append(text), other.release()))
    update_index(workspace)
    assert said[0].startswith("Waiting for the app")
    assert not indexing.is_far_behind(workspace)


def test_a_large_store_is_indexed_in_the_background(admin, monkeypatch):
    monkeypatch.setattr(background, "LARGE_ITEMS", 0)
    while not (reply := search(admin, "কবে"))["is_complete"]:
        assert reply["total"] <= 2
    assert reply["total"] == 2
