"""The Write queue, through the app's API."""

import pytest
from sqlalchemy import select, update

from annotation.exchange.batches import export_batch
from annotation.queues import tally
from annotation.team.retracting import retract
from annotation.writing.articles import lead_of
from bnqa.bangla.text import normalize
from bnqa.errors import UserError
from bnqa.records import Label
from bnqa.store.backups.files import Backup, back_up
from bnqa.store.retractions.scope import Scope
from bnqa.store.schema.core import items, wordings
from bnqa.store.schema.writing import article_leases
from bnqa.workspace import Workspace
from flows.cli.plan import next_hours
from flows.cli.status import status_of
from flows.runtime.run import Run
from flows.stages.label.inputs import find_gold
from flows.stages.release.stage import release
from tasks.release.read import read_rows
from tests.support.annotators import action
from tests.support.postgres import postgres
from tests.support.releases import add_set
from tests.support.seed import add_item, add_label, add_page, article
from tests.support.showcase import BRIDGE, MARKET, RIVER, add_card

COST = normalize("স্বর্ণরেখা সেতু বানাতে কত খরচ হয়?")
DESIGNER = "স্বর্ণরেখা সেতুর নকশা কে করেন?"


@pytest.fixture
def settings():
    return {"write_size": 100}


def add_articles(workspace, *documents, split="train"):
    with workspace.store.write() as db:
        for document in documents:
            add_page(db, document, split)


def written(workspace):
    with workspace.store.read() as db:
        query = select(items.c.question, items.c.id).where(items.c.question_source == "native")
        return dict(db.execute(query.where(items.c.question.is_not(None))).all())


def waiting(workspace):
    with workspace.store.read() as db:
        return {name: n for name, n in tally.counts(db, workspace).queues.items() if n}


def write(person, text=COST, **fields):
    card = person.take("write")
    person.act("write", card, "write", text=text, **fields)
    return card


@pytest.mark.parametrize(
    ("text", "lead"),
    [
        ("এক দুই। তিন চার।\nপাঁচ ছয়।", "এক দুই। তিন চার।"),
        ("এক দুই। তিন চার।", "এক দুই।"),
        ("এক দুই। " + "তিন " * 60 + "চার। শেষ।", "এক দুই।"),
        ("তিন " * 60 + "চার। শেষ।", "তিন " * 49 + "তিন…"),
        ("ক্ষ" * 100 + "। শেষ।", "ক্ষ" * 67 + "…"),
    ],
)
def test_the_first_lines_are_short_and_whole(text, lead):
    assert lead_of(article("পাতা", text)) == lead


def test_a_writer_is_sent_only_the_title_and_first_lines(workspace, join):
    add_articles(workspace, BRIDGE)
    reply = join("writer").post("write", want=3, reopen=RIVER.id)
    (card,) = reply.json()["cards"]
    assert card["title"] == BRIDGE.title
    assert card["lead"].startswith("স্বর্ণরেখা সেতু 🌉")
    assert (reply.json()["documents"], reply.json()["reopened"]) == ({}, None)
    assert not [hidden for hidden in ("১,৮৪০", "১৯৯৪", "ইতিহাস") if hidden in reply.text]


def test_articles_without_a_question_come_first_and_to_one_person_each(workspace, join):
    with workspace.store.write() as db:
        for number in range(10):
            add_item(db, f"{number}", "কে?", article(f"পাতা {number}", "এক। দুই।"))
    add_articles(workspace, BRIDGE, RIVER)
    first, second = join("first"), join("second")
    cards = [first.take("write"), second.take("write")]
    assert {card["item"] for card in cards} == {BRIDGE.id, RIVER.id}
    assert first.take("write")["item"] == cards[0]["item"]  # as after a reload
    assert join("third").take("write")["title"].startswith("পাতা")


def test_an_empty_queue_says_why(workspace, join):
    first, second = join("first"), join("second")
    assert first.turn("write", want=1)["state"] == "done"
    add_articles(workspace, BRIDGE)
    card = first.take("write")
    assert second.turn("write", want=1)["state"] == "taken"
    first.act("write", card, "skip")
    reply = first.turn("write", want=1)
    assert (reply["state"], reply["skipped"]) == ("others", 1)
    (card,) = first.turn("write", want=1, unskip=True)["cards"]
    with workspace.store.write() as db:
        db.execute(update(article_leases).values(expires_at=0))
    write(second, DESIGNER)
    first.act("write", card, "write", text=COST)
    assert written(workspace).keys() == {COST, DESIGNER}
    assert first.turn("write", want=1)["state"] == "done"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "in Bangla"),
        ("১২৩ ???", "in Bangla"),
        ("who built the সেতু", "in Bangla"),
        ("কেন?", "whole question"),
        ("কত " * 101, "at most 300"),
        ("একটি সড়ক ও রেল সেতু?", "copied"),
        ("সেতুটি  কত লম্বা", "asked already"),
        ("সেতুটি মোট কত লম্বা?", "asked already"),
    ],
)
def test_a_bad_question_is_refused_in_both_languages(workspace, join, text, reason):
    with workspace.store.write() as db:
        add_item(db, "long", "সেতুটি কত লম্বা?", BRIDGE)
    person = join("writer")
    card = person.take("write")
    refusal = person.post("write", action=action(card, "write", text=text))
    assert refusal.status_code == 422
    assert reason in refusal.json()["detail"]
    assert refusal.json()["detail_bn"]
    assert written(workspace) == {}
    person.act("write", card, "write", text=" RAB কেন\tসেতুতে\x00 আসে? ")
    assert written(workspace).keys() == {"RAB কেন সেতুতে আসে?"}


def test_one_question_cannot_be_pasted_on_every_article(workspace, join):
    add_articles(workspace, BRIDGE, RIVER)
    person = join("writer")
    write(person)
    again = person.post("write", action=action(person.take("write"), "write", text=COST))
    assert "asked already" in again.json()["detail"]


def test_an_action_counts_once_and_only_for_its_holder(workspace, join):
    add_articles(workspace, BRIDGE)
    person = join("writer")
    card = person.take("write")
    saving = action(card, "write", text=COST)
    assert join("other").post("write", action=saving).status_code == 422
    assert person.post("write", action=action(card, "accept", text=COST)).status_code == 422
    for _ in range(2):
        person.turn("write", action=saving)
    assert not person.attempt("write", card, "write", text=DESIGNER)
    assert written(workspace).keys() == {COST}


def test_undo_takes_a_question_back_until_somebody_has_answered_it(workspace, join):
    add_articles(workspace, BRIDGE)
    writer, other = join("writer"), join("other")
    assert waiting(workspace) == {"write": 1}
    card = write(writer)
    assert waiting(workspace) == {"answer": 1}
    writer.act("write", card, "undo")
    assert (written(workspace), waiting(workspace)) == ({}, {"write": 1})
    writer.act("write", card, "write", text=COST)
    assert len(other.work("answer", "answer", kind="none")) == 1
    refusal = writer.post("write", action=action(card, "undo"))
    assert "has answered" in refusal.json()["detail"]
    assert (written(workspace).keys(), waiting(workspace)) == ({COST}, {})


@pytest.mark.parametrize("settings", [{"double_share": 1, "write_size": 1}])
def test_no_queue_gives_a_question_to_its_writer(workspace, join, tmp_path):
    add_articles(workspace, BRIDGE)
    writer, first, second = join("writer", "admin"), join("first", "admin"), join("second")
    write(writer)
    item = written(workspace)[COST]
    with workspace.store.write() as db:
        add_set(db, item, [BRIDGE, RIVER, MARKET])
        add_card(db, item, Label("none"))
    with pytest.raises(UserError, match="No item is free"):
        export_batch(workspace, tmp_path / "batch.csv", "answer", size=5, days=1)
    assert writer.turn("answer", want=1)["state"] == "others"
    assert writer.take("audit") is None
    assert first.take("audit")
    for person, kind in ((first, "none"), (second, "unsure")):
        for queue in ("answer", "multi"):
            assert writer.take(queue) is None
            assert len(person.work(queue, "answer", kind=kind)) == 1
    for queue in ("review", "review-multi"):
        assert writer.take(queue) is None
        assert len(first.work(queue, "answer", kind="none")) == 1
        assert writer.reopen(queue, item) is None


def test_written_questions_are_native_rows_in_their_pages_splits(workspace, join):
    writer, other = join("writer"), join("other")
    add_articles(workspace, BRIDGE)
    write(writer, DESIGNER)
    add_articles(workspace, MARKET, split="test")
    write(writer, "চন্দ্রপুর হাট সপ্তাহে কত দিন বসে?")
    while card := other.take("answer"):
        text = "দুই দিন" if card["title"] == MARKET.title else "লক্ষ্মী"
        other.act("answer", card, "answer", **other.span(card, text))
    folder = release(Run(workspace))
    fields = ("question_source", "origin", "question_en", "question_verified", "label_source")
    for split, answer in (("train", "লক্ষ্মী"), ("test", "দুই দিন")):
        (row,) = read_rows(folder, "qa-human", split)
        assert row["answers"]["text"] == [answer]
        assert [row[name] for name in fields] == ["native", "bnqa-write", None, True, "human"]
    with workspace.store.read() as db:
        assert [one.item_id for one in find_gold(db, workspace.settings)["train"]] == [
            written(workspace)[DESIGNER]
        ]


def test_a_retracted_writers_questions_leave_the_release(workspace, join):
    add_articles(workspace, BRIDGE, MARKET)
    careless, careful = join("careless"), join("careful")
    write(careless)
    write(careful, DESIGNER)
    assert len(join("other").work("answer", "answer", kind="none")) == 2

    def released():
        return {row["question"] for row in read_rows(release(Run(workspace)), "qa")}

    retract(workspace, Scope(careless.author))
    assert (released(), waiting(workspace)) == ({DESIGNER}, {"write": 1})
    retract(workspace, Scope(careless.author), undo=True)
    assert (released(), waiting(workspace)) == ({COST, DESIGNER}, {})


@pytest.mark.parametrize("settings", [{"write_size": 2}])
def test_status_and_plan_count_the_writing_and_its_answers(workspace, join):
    add_articles(workspace, BRIDGE, RIVER, MARKET)
    with workspace.store.write() as db:
        add_item(db, "done", "কে?", BRIDGE)
        add_label(db, "done", Label("none"))

    def steps():
        found = next_hours(workspace, 8).steps
        return [(one.queue, one.items, one.rows, round(one.hours * 3600)) for one in found]

    assert status_of(workspace).next_step.startswith("People can write 2 new questions")
    assert steps() == [("write", 2, 0, 90), ("answer", 2, 2, 240)]
    person = join("writer")
    assert person.client.get("/api/plan").json()["queue"] == "write"
    write(person, seconds=20)
    assert status_of(workspace).queues["write"] == 1
    assert steps() == [("answer", 1, 1, 120), ("write", 1, 0, 20), ("answer", 1, 1, 120)]
    write(person, DESIGNER)
    assert person.turn("write", want=1)["state"] == "done"


def test_a_restored_question_keeps_its_writer(workspace, join, tmp_path):
    add_articles(workspace, BRIDGE)
    person = join("writer")
    write(person)
    back_up(workspace.store, {}, tmp_path / "backup")
    restored, backup = Workspace.create(tmp_path / "restored", {}), Backup(tmp_path / "backup")
    backup.merge_into(restored.store)
    backup.close()
    assert written(restored) == written(workspace)
    with restored.store.read() as db:
        assert db.execute(select(*wordings.c["key", "author"])).all() == [
            (written(workspace)[COST], person.author)
        ]


@pytest.mark.slow
class TestOnPostgresql:
    @pytest.fixture
    def workspace(self, tmp_path):
        with postgres() as url:
            settings = {"run": {"store": url}, "annotation": {"double_share": 0}}
            made = Workspace.create(tmp_path, settings)
            yield made
            made.store.close()

    def test_write_undo_and_answer(self, workspace, join):
        test_undo_takes_a_question_back_until_somebody_has_answered_it(workspace, join)
