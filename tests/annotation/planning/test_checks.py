"""The plan's items include checks, and a new person's further second opinions."""

import pytest

from annotation import people
from annotation.planning.advice import read_plan
from tests.support.annotators import invite
from tests.support.team import add_checks, add_rivers


def answers_planned(workspace):
    with workspace.store.read() as db:
        return sum(one.items for one in read_plan(db, workspace).steps if one.queue == "answer")


@pytest.mark.parametrize("settings", [{"probation_items": 20}])
def test_the_planned_checks_are_those_that_are_served(workspace, join):
    with workspace.store.write() as db:
        add_rivers(db, 0, 10, split="train")
        add_checks(db, 10)
    real = answers_planned(workspace)
    join("Lead", "admin")
    assert answers_planned(workspace) == real  # an admin gets no checks
    person = join("Rina")
    planned = answers_planned(workspace)
    served = len(person.work("answer", "answer", kind="none"))
    assert planned > real + 3
    assert abs(planned - served) <= 3  # the admin's probation is planned, and not used
    assert answers_planned(workspace) == 0


@pytest.mark.parametrize("settings", [{"double_share": 0.1}])
def test_each_new_person_adds_second_opinions(workspace):
    with workspace.store.write() as db:
        add_rivers(db, 0, 40, split="train")
    usual = answers_planned(workspace)
    for name in ("Rina", "Mitu"):
        invite(workspace, name)
    assert answers_planned(workspace) == usual + 20  # a further fifth of 50 items each
    with workspace.store.write() as db:
        people.revoke(db, "Mitu")
    assert answers_planned(workspace) == usual + 10
