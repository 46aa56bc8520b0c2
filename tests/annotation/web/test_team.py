"""The routes of the People page."""

import time

import pytest
from fastapi.testclient import TestClient

from annotation.web.address import link_address, remember_address
from tests.support import auditing
from tests.support.annotators import invite


def post(person, path, **body):
    return person.client.post(f"/api/team/{path}", json=body)


def until(condition):
    while not (found := condition()):
        time.sleep(0.02)
    return found


def test_an_annotator_may_use_none_of_them(join):
    anu, chad = join("anu", "admin"), join("chad")
    replies = [chad.client.get(f"/api/team{path}") for path in ("", f"/{anu.author}/work")]
    replies += [post(chad, f"{anu.author}/{path}") for path in ("revoke", "retract")]
    replies.append(post(chad, "invite", name="chad", role="admin", renew=True))
    assert {reply.status_code for reply in replies} == {403}


def test_a_link_signs_in_until_it_is_revoked(join):
    anu = join("anu", "admin")
    invited = post(anu, "invite", name=" বেলা  / রায় ").json()
    with TestClient(anu.client.app, base_url="http://127.0.0.1") as bela:
        assert bela.get(invited["link"]).status_code == 200
        again = post(anu, "invite", name="বেলা / রায়")
        assert again.status_code == 409 and "invited before" in again.json()["detail"]
        assert bela.get("/api/me").json()["name"] == "বেলা / রায়"
        for _ in range(2):
            assert post(anu, f"{invited['author']}/revoke").status_code == 200
        assert bela.get("/api/me").status_code == 401
    assert [one["has_link"] for one in anu.client.get("/api/team").json()] == [True, False]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("invite", {"name": " "}),
        ("invite", {"name": "x" * 101}),
        ("invite", {"name": "bela", "role": "owner"}),
        ("nobody/revoke", {}),
        ("nobody/retract", {}),
        ("anu/retract", {"since": "yesterday"}),
    ],
)
def test_bad_input_is_refused(join, path, body):
    assert post(join("anu", "admin"), path, **body).status_code == 422


def test_the_last_admin_cannot_lock_everybody_out(join):
    anu, bela = join("anu", "admin"), join("bela", "admin")
    assert post(anu, f"{bela.author}/revoke").status_code == 200
    assert post(bela, f"{anu.author}/revoke").status_code == 401
    assert post(anu, f"{anu.author}/revoke").status_code == 409
    assert post(anu, "invite", name="anu", role="annotator", renew=True).status_code == 409
    assert post(anu, "invite", name="anu", renew=True).status_code == 200
    assert anu.client.get("/api/me").json()["role"] == "admin"
    assert anu.client.get(f"/join/{anu.token}").status_code == 403


@pytest.mark.parametrize(
    ("settings", "listens", "opened", "expected"),
    [
        ({"url": "https://a.example/"}, "http://pc:8000", "http://localhost/", "https://a.example"),
        ({}, "http://pc:8000", "http://localhost:8000/", "http://pc:8000"),
        ({}, "http://pc:8000", "http://192.0.2.1:8000/", "http://192.0.2.1:8000"),
        ({}, "http://127.0.0.1:8000", "http://localhost:9000/", "http://localhost:9000"),
    ],
)
def test_a_link_has_the_address_that_others_can_open(workspace, listens, opened, expected):
    with workspace.store.write() as db:
        remember_address(db, listens)
        assert link_address(db, workspace.settings.annotation, opened) == expected


def test_the_button_tests_the_certificates_again(workspace, join):
    chad, _ = invite(workspace, "chad")
    ids = auditing.add_questions(workspace, 400)
    auditing.add_predictions(workspace, dict.fromkeys(ids, auditing.RIGHT))
    cards = auditing.audit_to_the_end(workspace, author=chad.author)
    anu, certified = join("anu", "admin"), auditing.pseudo_labels(workspace)

    def work():
        return anu.client.get(f"/api/team/{chad.author}/work").json()

    counts = work()["in_force"]
    assert certified and counts["audit_verdicts"] == len(cards)
    post(anu, f"{chad.author}/retract")
    until(lambda: work()["state"] != "working" and not auditing.pseudo_labels(workspace))
    assert work() == {"state": "done", "in_force": {}, "retracted": counts}
    post(anu, f"{chad.author}/retract", undo=True)
    until(lambda: auditing.pseudo_labels(workspace) == certified)
