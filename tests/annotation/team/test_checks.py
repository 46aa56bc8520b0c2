import pytest
from sqlalchemy import select, update

from annotation.team import retracting
from bnqa.records import Label
from bnqa.store.agreement import agreement
from bnqa.store.backups.files import Backup, back_up
from bnqa.store.retractions.scope import Scope
from bnqa.store.schema.checks import check_answers, checks
from bnqa.store.schema.core import gold, items, labels, pages
from bnqa.store.work import Wording, record_wording
from bnqa.workspace import Workspace
from tests.support.annotators import action
from tests.support.seed import add_label
from tests.support.showcase import add_hint
from tests.support.team import add_checks, add_rivers, example_of, fields_of

ONLY_CHECKS = pytest.mark.parametrize("settings", [{"practice_items": 0, "check_share": 1}])
CHECK = "1000-0"


def fill(workspace, checks=1, rivers=2, **options):
    with workspace.store.write() as db:
        add_rivers(db, 0, rivers, split="train", **options)
        return add_checks(db, checks, **options)


def rows(workspace, table):
    with workspace.store.read() as db:
        return db.execute(select(table)).all()


def figures(admin, name):
    people = admin.client.get("/api/quality").json()["people"]
    return next(one for one in people if one["name"] == name)


def marking(admin, item=CHECK, **fields):
    return admin.client.post("/api/checks", json={"item": item} | fields)


def state(admin):
    return admin.client.get("/api/checks/item", params={"item": CHECK}).json()["state"]


def waiting(person):
    return person.client.get("/api/queues").json()["answer"]


def test_a_new_person_practises_and_sees_the_label_only_afterwards(workspace, join):
    marked, karim, said = fill(workspace, checks=5), join("Karim"), []
    for item in marked[:3]:
        card = karim.take("answer")
        assert (card["item"], card["is_practice"]) == (item, True)
        assert "Note on" not in str(card)
        fields = fields_of(item) if item == CHECK else {"kind": "none"}
        said.append(karim.act("answer", card, "answer", **fields)["feedback"])
    assert [one["is_right"] for one in said] == [True, False, False]
    example = example_of(marked[1])
    assert said[1]["right"]["answers"] == example.answer_texts(example.label)
    assert said[1]["note"] == f"Note on {marked[1]}"
    karim.act("answer", card, "undo")
    karim.act("answer", card, "answer", **fields_of(card["item"]))
    assert figures(join("Admin", "admin"), "Karim")["practice"] == {"count": 1, "of": 3}
    assert not any("is_practice" in card for card in karim.work("answer", "answer", kind="none"))


def test_somebody_who_has_begun_gets_no_practice_and_no_backlog_of_checks(workspace, join):
    with workspace.store.write() as db:
        add_rivers(db, 0, 18, split="train")
    karim = join("Karim")
    karim.work("answer", "answer", limit=60, kind="none")
    with workspace.store.write() as db:
        marked = add_checks(db, 10)
    cards = karim.work("answer", "answer", kind="none")
    assert not any("is_practice" in card for card in cards)
    assert sum(card["item"] in marked for card in cards) in (1, 2)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"practice_items": 0, "check_share": 0.2, "probation_items": 0}, range(7, 12)),
        ({"practice_items": 0}, range(5, 9)),
        ({"practice_items": 0, "check_share": 0}, [0]),
    ],
)
def test_checks_come_at_their_share_and_never_become_labels(workspace, join, expected):
    marked, karim = fill(workspace, checks=15, rivers=10), join("Karim")
    before = rows(workspace, gold)
    cards = karim.work("answer", "answer", kind="wrong_page", seconds=36)
    checked = [card["item"] for card in cards if card["item"] in marked]
    assert len(checked) == len(set(checked)) == len(cards) - 40
    assert len(checked) in expected
    assert set(before) <= set(rows(workspace, gold))
    assert not [row for row in rows(workspace, labels) if row.kind == "wrong_page"][40:]
    with workspace.store.read() as db:
        assert agreement(db).items == 0
    admin = join("Admin", "admin")
    assert figures(admin, "Karim")["checks"] == {"count": 0, "of": len(checked)}
    forecast = admin.client.get("/api/dashboard").json()["forecast"]
    assert forecast["hours_a_day"] == pytest.approx(len(cards) / 100)


@ONLY_CHECKS
def test_nothing_in_the_replies_tells_a_check_from_real_work(workspace, join):
    fill(workspace, suggested=True)
    karim = join("Karim")

    def trace():
        start, card = waiting(karim), karim.take("answer")
        item, seen = card["item"], [sorted(card), len(card["lease"])]

        def note(reply):
            seen.append((reply | {"held": len(reply["held"])}, waiting(karim) - start))

        note(karim.act("answer", card, "skip"))
        note(karim.act("answer", card, "undo"))
        saving = action(card, "answer", kind="none")
        note(karim.turn("answer", action=saving))
        note(karim.turn("answer", action=saving))
        note(karim.act("answer", card, "undo"))
        note(karim.act("answer", card, "answer", kind="wrong_page"))
        seen.append(karim.attempt("answer", card, "answer", kind="none"))
        again = karim.reopen("answer", item)
        seen.append((sorted(again), again["own_label"]))
        note(karim.act("answer", again, "answer", kind="bad_question"))
        seen.append(karim.attempt("answer", card, "undo"))
        seen.append(sorted(karim.client.get("/api/plan").json()))
        return item, seen

    (first, check), (second, real) = trace(), trace()
    assert first == CHECK != second
    assert check == real
    assert {"suggestion", "ranking"} <= set(check[0])


@ONLY_CHECKS
def test_a_skipped_check_is_counted_and_comes_back_as_others_do(workspace, join):
    fill(workspace, rivers=1)
    karim = join("Karim")
    skipped = {card["item"] for card in karim.work("answer", "skip")}
    assert karim.turn("answer", want=1)["skipped"] == len(skipped) == waiting(karim) == 5
    karim.turn("answer", unskip=True)
    assert {card["item"] for card in karim.work("answer", "answer", kind="none")} == skipped
    assert waiting(karim) == 0


@ONLY_CHECKS
def test_people_share_a_check_but_its_makers_and_admins_never_get_it(workspace, join):
    fill(workspace)
    maker, first, second = join("maker"), join("first"), join("second")
    with workspace.store.write() as db:
        add_label(db, CHECK, example_of(CHECK).label, author=maker.author)
    card = first.take("answer")
    assert card["item"] == second.take("answer")["item"] == CHECK
    assert first.turn("answer", holding=[card["lease"]])["held"] == [card["lease"]]
    assert first.new_tab().take("answer")["item"] != CHECK
    assert CHECK not in (maker.take("answer")["item"], join("A", "admin").take("answer")["item"])


@ONLY_CHECKS
def test_a_corrected_label_pauses_its_check_until_an_admin_approves_it(workspace, join):
    fill(workspace)
    admin, karim = join("Admin", "admin"), join("Karim")
    shown = admin.client.get("/api/checks").json()["entries"][0]
    karim.work("answer", "answer", limit=1, kind="none")
    assert figures(admin, "Karim")["checks"] == {"count": 0, "of": 1}
    with workspace.store.write() as db:
        add_label(db, CHECK, Label("none"), author="lead", adjudicates=True)
    assert (state(admin), figures(admin, "Karim")["checks"]["of"]) == ("changed", 0)
    assert join("Rina").take("answer")["item"] != CHECK
    assert marking(admin, seen=shown["seen"]).status_code == 409
    assert marking(admin).json()["state"] == "in_use"
    assert figures(admin, "Karim")["checks"] == {"count": 1, "of": 1}
    assert marking(admin, marked=False).json()["state"] == "unmarked"
    assert marking(admin, marked=False).status_code == 200
    assert figures(admin, "Karim")["checks"]["of"] == 0


def retract(db):
    add_label(db, CHECK, None, author="lead")


def edit(db):
    fields = {"action": "verified", "text": "নদীটি কত লম্বা?", "made_by": "human", "author": "lead"}
    record_wording(db, Wording(key="edit", item_id=CHECK, **fields))


def hold_out(db):
    page = select(items.c.page_id).where(items.c.id == CHECK).scalar_subquery()
    db.execute(update(pages).where(pages.c.id == page).values(split="test"))


@ONLY_CHECKS
@pytest.mark.parametrize("change", [retract, edit, hold_out])
def test_a_check_that_loses_its_training_label_is_withdrawn(workspace, join, change):
    fill(workspace, rivers=1)
    admin, karim, rina = join("Admin", "admin"), join("Karim"), join("Rina")
    karim.work("answer", "answer", limit=1, kind="none")
    card = rina.take("answer")
    with workspace.store.write() as db:
        change(db)
    assert rina.turn("answer", holding=[card["lease"]])["held"] == []
    assert rina.attempt("answer", card, "answer", kind="none") == (change is not edit)
    assert (state(admin), figures(admin, "Karim")["checks"]["of"]) == ("unsettled", 0)
    assert marking(admin).status_code == 422
    karim.work("answer", "answer", kind="wrong_page")
    made = [row.kind for row in rows(workspace, labels) if row.item_id == CHECK]
    assert "none" not in made
    assert ("wrong_page" in made) == (change is not hold_out)


@ONLY_CHECKS
def test_a_check_puts_no_imported_item_into_other_queues(workspace, join):
    fill(workspace)
    with workspace.store.write() as db:
        db.execute(update(items).where(items.c.id == CHECK).values(origin="set", verified_by=None))
    karim = join("Karim")
    assert karim.take("answer")["item"] == CHECK
    assert karim.take("verify") is None


@pytest.mark.parametrize("settings", [{"double_share": 1}])
def test_marking_gives_the_second_opinion_and_agreed_labels_are_proposed_first(workspace, join):
    fill(workspace, checks=0, rivers=1)
    admin, karim = join("Admin", "admin"), join("Karim")
    cards = karim.work("answer", "answer", kind="none")
    (agreed,) = join("Rina").work("answer", "answer", limit=1, kind="none")
    first, second, *_ = admin.client.get("/api/checks/proposed").json()["entries"]
    assert (first["item"], first["basis"], second["basis"]) == (agreed["item"], "agreed", "single")
    assert waiting(admin) == len(cards) - 1
    marking(admin, second["item"], seen=second["seen"])
    assert waiting(admin) == len(cards) - 2
    assert admin.client.get("/api/checks/proposed").json()["total"] == len(cards) - 1
    assert admin.take("answer") is None  # they have seen the labels that wait for a second one


def test_only_admins_see_or_mark_checks_and_bad_requests_change_nothing(workspace, join):
    fill(workspace)
    admin, karim = join("Admin", "admin"), join("Karim")
    for path in ("checks", "checks/proposed", f"checks/item?item={CHECK}", "quality"):
        assert karim.client.get(f"/api/{path}").status_code == 403
    assert marking(karim, marked=False).status_code == 403
    bad = [{"item": "0-0"}, {"item": "?"}, {"task": "multi"}, {"note": "ক" * 2001}, {"note": "\0"}]
    assert [marking(admin, **one).status_code for one in bad] == [422] * len(bad)
    assert len(rows(workspace, checks)) == 1


@ONLY_CHECKS
def test_checks_and_their_answers_travel_in_a_backup(workspace, join, tmp_path):
    fill(workspace)
    join("Karim").work("answer", "answer", limit=1, kind="none")
    back_up(workspace.store, {}, tmp_path / "backup")
    restored, backup = Workspace.create(tmp_path / "restored", {}), Backup(tmp_path / "backup")
    for _ in range(2):
        backup.merge_into(restored.store)
    backup.close()
    for table in (checks, check_answers):
        assert rows(restored, table) == rows(workspace, table) != []


@ONLY_CHECKS
def test_a_check_has_the_suggestion_from_before_the_model_learnt_it(workspace, join):
    example, admin = example_of("0-0"), join("Admin", "admin")
    with workspace.store.write() as db:
        add_rivers(db, 0, 1, split="train")
        add_hint(db, "0-0", Label("none"), documents=example.documents)
    admin.work("answer", "answer", limit=1, **fields_of("0-0"))
    marking(admin, "0-0")
    with workspace.store.write() as db:
        add_hint(db, "0-0", example.label, documents=example.documents)
    card = join("Karim").take("answer")
    assert (card["item"], card["suggestion"]) == ("0-0", {"kind": "none"})


@ONLY_CHECKS
def test_retracting_a_person_gives_no_check_away_and_keeps_their_record(workspace, join):
    fill(workspace)
    admin, karim = join("Admin", "admin"), join("Karim")
    done = [card["item"] for card in karim.work("answer", "answer", limit=2, kind="none")]
    assert done[0] == CHECK
    for undo in (False, True):
        retracting.retract(workspace, Scope(karim.author), undo=undo)
        assert ["own_label" in karim.reopen("answer", item) for item in done] == [undo, undo]
        assert figures(admin, "Karim")["checks"] == {"count": 0, "of": 1}
