import json

import msgspec
import pytest
from msgspec.structs import replace
from sqlalchemy import update

from annotation.team.quality.ranking import Evidence, rank
from bnqa.records import Label
from bnqa.store.double_labelling import is_drawn
from bnqa.store.schema.audit import audit_cards
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tests.support import showcase
from tests.support.cli import bnqa
from tests.support.releases import rows_of
from tests.support.seed import add_item, add_label
from tests.support.team import Habit, Team, add_checks, add_rivers, example_of, fields_of


def by_name(admin):
    return {one["name"]: one for one in admin.client.get("/api/quality").json()["people"]}


def pairs(person, *names):
    return [(person[name]["count"], person[name]["of"]) for name in names]


@pytest.mark.parametrize("settings", [{"double_share": 1}])
def test_each_figure_comes_with_its_count(workspace, join):
    with workspace.store.write() as db:
        add_rivers(db, 0, 1, split="train")
        for item in ("0-0", "0-1"):
            example = example_of(item)
            showcase.add_hint(db, item, example.label, documents=example.documents)
    admin, karim, rina = join("Admin", "admin"), join("Karim"), join("Rina")
    while card := karim.take("answer"):
        fields = fields_of("0-0") if card["item"] == "0-0" else {"kind": "none"}
        karim.act("answer", card, "answer", seconds=30 if fields["kind"] == "span" else 2, **fields)
    while card := rina.take("answer"):
        rina.act("answer", card, "answer", **fields_of(card["item"]))
    card = admin.take("review")
    assert {one["name"] for one in card["opinions"]} == {"Karim", "Rina"}
    admin.act("review", card, "answer", **fields_of(card["item"]))

    people, names = by_name(admin), ("agreement", "rulings_lost", "suggestions", "quick")
    assert pairs(people["Karim"], *names) == [(2, 4), (1, 1), (1, 2), (3, 4)]
    assert pairs(people["Rina"], *names) == [(2, 4), (0, 1), (0, 0), (0, 0)]
    assert [(one["queue"], one["items"], one["seconds"]) for one in people["Karim"]["paces"]] == [
        ("answer", 4, 2)
    ]
    assert {one["standing"] for one in people.values()} == {"too_few"}

    *_, last = lines = bnqa("people", "--workspace", workspace.root).stdout.splitlines()
    assert len(lines) == 3
    assert last == (
        f"{karim.author}  annotator  Karim\ttoo few items to judge; checks right 0/0; "
        "practice right 0/0; planted caught 0/0; agreement 2/4; rulings lost 1/1; "
        "suggestions accepted 1/2; too quick 3/4; pace in answer: 4 items at 2.0 s"
    )
    latest = json.loads(bnqa("people", "--json", "--last", 1, "--workspace", workspace.root).stdout)
    assert [one["agreement"]["of"] for one in latest if one["name"] == "Karim"] == [1]


def test_only_a_persons_present_label_counts_and_any_alternative_upholds_it(workspace, join):
    admin, karim, right = join("Admin", "admin"), join("Karim"), example_of("0-0").label
    with workspace.store.write() as db:
        add_rivers(db, 0, 1, split="train")
        for label in (Label("none"), right):
            add_label(db, "0-0", label, author=karim.author)
        add_label(db, "0-0", Label("none"), author="model", made_by="model")
        ruling = replace(right, answers=example_of("0-1").label.answers + right.answers)
        add_label(db, "0-0", ruling, author=admin.author, adjudicates=True)
    assert pairs(by_name(admin)["Karim"], "agreement", "rulings_lost") == [(0, 0), (0, 1)]


def test_planted_answers_that_were_passed_count_against_an_auditor(workspace, join):
    showcase.fill(workspace, showcase.add_prediction)
    with workspace.store.write() as db:
        db.execute(update(audit_cards).values(planted=True))
    join("Karim").work("audit", "judge", marks={"qa": True, "sd-qbsum": True})
    people = by_name(join("Zed", "admin"))
    assert (list(people), pairs(people["Karim"], "planted")) == (["Zed", "Karim"], [(0, 1)])


def test_a_few_wrong_items_are_no_verdict_and_many_are():
    counts = {"new": (0, 0), "unlucky": (0, 3), "good": (45, 5), "fine": (26, 4), "poor": (22, 28)}
    ranks = rank({name: Evidence(sum(both), *both) for name, both in reversed(counts.items())})
    assert list(ranks) == list(counts)
    assert list(ranks.values()) == ["too_few", "too_few", "usual", "usual", "low"]


def test_disputes_count_against_the_person_whom_everybody_disputes():
    team = {name: Evidence(8, 2, 0, [("careless", 1)] * 6) for name in "ab"}
    team["careless"] = Evidence(12, 0, 0, [("a", 1), ("b", 1)] * 6)
    assert rank(team) == {"a": "usual", "b": "usual", "careless": "low"}


def released_accuracy(workspace):
    folder = release(Run(workspace))
    splits = [path.stem for path in (folder / "qa").glob("*.parquet")]
    rows = [row for split in splits for row in rows_of(folder, "qa", split)]
    examples = [example_of(row["id"]) for row in rows]
    truths = [one.answer_texts(one.label) for one in examples]
    right = [row["answers"]["text"] == truth for row, truth in zip(rows, truths, strict=True)]
    return sum(right) / len(right), len(right)


@pytest.mark.parametrize("settings", [{"double_share": 0.1}])  # the default
@pytest.mark.parametrize("checks", [0, 12])
def test_a_careless_member_is_last_within_50_items_and_retracting_restores_the_release(
    workspace, join, checks
):
    with workspace.store.write() as db:
        add_rivers(db, 0, 70)
        add_checks(db, checks)
    habits = {"Chad": Habit("none", 1)} | dict.fromkeys(("Karim", "Rina", "Tuli"), Habit(slips=0))
    Team(workspace, habits, seed=0).work(habits, 50)
    admin = join("Zed", "admin")
    assert list(by_name(admin))[-1] == "Chad"
    assert released_accuracy(workspace)[0] < 0.97
    bnqa("retract", "Chad", "--workspace", workspace.root)
    accuracy, rows = released_accuracy(workspace)
    assert accuracy == 1 and rows > 70
    assert list(by_name(admin))[-1] == "Chad"


def test_taking_every_suggestion_counts_against_a_person_whose_team_does_not(workspace, join):
    admin, anik, karim = join("Zed", "admin"), join("Anik"), join("Karim")
    with workspace.store.write() as db:
        add_rivers(db, 0, 8, split="train", suggested=True)
    for _ in range(12):
        card = anik.take("answer")
        suggestion = msgspec.convert(card["suggestion"], Label)
        anik.act("answer", card, "answer", **fields_of(card["item"], suggestion))
    assert list(by_name(admin))[-1] != "Anik"
    karim.work("answer", "answer", limit=12, kind="wrong_page")
    assert list(by_name(admin))[-1] == "Anik"


def test_hurrying_alone_shows_somebody_who_only_verifies(workspace, join):
    with workspace.store.write() as db:
        for number in range(24):
            add_item(db, f"{number}", "কবে?", showcase.BRIDGE, split="train", verified=False)
    join("Anik").work("verify", "accept", limit=12, seconds=0.4)
    join("Karim").work("verify", "accept", seconds=6)
    *_, anik = by_name(join("Zed", "admin")).values()
    assert (anik["name"], pairs(anik, "quick")) == ("Anik", [(12, 12)])


@pytest.mark.parametrize("settings", [{"double_share": 0.1, "probation_items": 20}])
def test_only_a_new_persons_labels_get_more_second_opinions(workspace, join):
    with workspace.store.write() as db:
        add_rivers(db, 0, 15, split="train")
    done = [card["item"] for card in join("Karim").work("answer", "answer", kind="none")]
    shares = [0.3] * 20 + [0.1] * 40
    due = {one for one, share in zip(done, shares, strict=True) if is_drawn("single", one, share)}
    assert {card["item"] for card in join("Rina").work("answer", "skip")} == due
