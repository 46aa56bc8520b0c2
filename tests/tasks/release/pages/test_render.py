import pytest
import yaml

from bnqa.records import Label
from bnqa.store.database import set_metadata
from bnqa.workspace import Workspace
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tests.support.auditing import add_predictions
from tests.support.browser import chromium
from tests.support.releases import RIVER, answer, fill
from tests.support.seed import add_item, add_label, article

LABELLER = {"model": "key", "reader": "sentence-transformers/LaBSE", "summariser": "/home/encoder"}
MARKUP = "<img src=x> | *a*"


def card_of(workspace):
    return (release(Run(workspace)) / "README.md").read_text()


def test_the_card_gives_the_models_and_the_sources_of_rows(workspace):
    with fill(workspace).store.write() as db:
        set_metadata(db, "labeller", LABELLER)
    card = card_of(workspace)
    assert "- Reader: sentence-transformers/LaBSE\n- Summariser: a local model or file" in card
    assert "| `qa` | human (4), pseudo (1) | translated (5) | 5 of 5 | nq (5) |" in card


@pytest.mark.slow
def test_the_report_in_a_browser_stands_alone_and_shows_users_text_as_text(tmp_path):
    values = {"release": {"name": MARKUP}, "label": {"precision": 0}}
    workspace = fill(Workspace.create(tmp_path, values))
    with workspace.store.write() as db:
        page = article(MARKUP, f"{MARKUP}। এটি লেখা।")
        add_item(db, "markup", f"{MARKUP}?", page, split="train")
        add_label(db, "markup", answer(page, MARKUP))
        add_label(db, "river", answer(RIVER, "২১০"), author="second")
        add_item(db, "guess", "দুর্গটি কোথায়?", RIVER)
    add_predictions(workspace, {"guess": Label("none")}, predictor=MARKUP)
    _, header, body = card_of(workspace).split("---\n", 2)
    assert yaml.safe_load(header)["pretty_name"] == MARKUP
    assert r"# \<img src=x\> \| \*a\*, v0001" in body
    report = (workspace.releases / "v0001" / "report.html").as_uri()
    with chromium() as browser:
        tab = browser.new_page()
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.set_viewport_size({"width": 380, "height": 800})
        tab.goto(report)

        def row(table, name):
            return tab.locator(f"#{table} tr", has_text=name).locator("td").all_inner_texts()

        assert requests == [report]
        assert tab.locator("img").count() == 0
        assert MARKUP in tab.locator("mark").all_inner_texts()
        assert row("table-6-1", "Distinct contexts") == ["6", "30,000", "5", "30,000", "3", "5,000"]
        assert row("table-6-2", "Distinct contexts") == ["14,000", "1,800", "30,000", "6"]
        assert row("funnel", "release sd-qbsum")[1:5] == ["6", "5", "0", "1"]
        assert row("agreement", "Token F1") == ["66.7%", "–"]
        assert row("untested", "Answers")[:3] == [MARKUP, "–", "1"]
        assert tab.locator("figure").count() == 3
        assert tab.evaluate("document.documentElement.scrollWidth") <= 380
