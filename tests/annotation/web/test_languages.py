"""Every string and every error reaches a person in the language that they chose."""

import re

import pytest
from playwright.sync_api import expect

from annotation.queues.definitions import QUEUES
from annotation.web.app import STATIC

pytestmark = pytest.mark.slow


def all_strings(tab):
    files = [
        f"/static/{path.relative_to(STATIC).as_posix()}" for path in STATIC.rglob("strings.js")
    ]
    script = """async files => {
        for (const file of files) await import(file);
        return (await import("/static/strings.js")).STRINGS;
    }"""
    return tab.page.evaluate(script, files)


def test_every_string_that_the_scripts_name_is_in_both_languages(visit):
    strings = all_strings(visit("person"))
    named = {
        name
        for path in STATIC.rglob("*.js")
        for name in re.findall(r'\bt\("([^"]+)"', path.read_text())
    }
    assert len(named) > 40
    assert named <= strings.keys()
    assert {f"awaits {name.removesuffix('-multi')}" for name in QUEUES} <= strings.keys()
    for english, bangla in strings.values():
        assert re.search("[A-Za-z]", english)
        assert re.search("[অ-হ]", bangla), english
        assert english.count("{}") == bangla.count("{}"), english


def test_a_time_in_bangla_has_no_english(visit):
    script = "async () => (await import('/static/language.js')).dateAndTime(1.8e9)"
    shown = visit("person", language="bn").page.evaluate(script)
    assert "২০২৭" in shown and not re.search("[A-Za-z]", shown)


@pytest.mark.parametrize(
    ("language", "reply", "shown"),
    [
        ("en", {"detail": "No.", "detail_bn": "না।"}, "No."),
        ("bn", {"detail": "No.", "detail_bn": "না।"}, "না।"),
        ("bn", {"detail": "No."}, "সার্ভার এটি গ্রহণ করেনি।"),
    ],
)
def test_a_refusal_is_shown_in_the_persons_language(visit, language, reply, shown):
    tab = visit("person", "admin", language=language)
    tab.page.route("**/api/dashboard", lambda route: route.fulfill(status=422, json=reply))
    tab.open("dashboard")
    expect(tab(".notice > p")).to_have_text(shown)
