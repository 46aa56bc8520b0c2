"""The app in real Chromium."""

import re

import pytest
from playwright.sync_api import Route, expect
from sqlalchemy import select, update

from annotation import people
from annotation.web.app import STATIC
from bnqa.bangla.text import grapheme_boundaries, normalize
from bnqa.files import read_jsonl
from bnqa.records import Evidence, Label
from bnqa.store.agreement import Ratings, rating_results
from bnqa.store.schema.core import items, labels, wordings
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tasks.release.read import read_rows
from tests.support import showcase
from tests.support.annotators import invite
from tests.support.browser import PHONE
from tests.support.needs import data
from tests.support.seed import add_item, article
from tests.support.showcase import BRIDGE, MARKET, RIVER, add_hint, answer_of, sentence_of, span_of

pytestmark = pytest.mark.slow

N = normalize


def ask(workspace, *names, document=BRIDGE):
    """Questions that will come in this order."""
    with workspace.store.write() as db:
        for place, name in enumerate(names):
            add_item(db, name, f"প্রশ্ন {place}?", document, split="train")
            add_hint(db, name, priority=0.8 - place / 100)


def stored(workspace, table=labels):
    with workspace.store.read() as db:
        return db.execute(select(table).where(table.c.author != "seed").order_by(table.c.id)).all()


def sentence(text, document=BRIDGE):
    return document.text[slice(*sentence_of(text, document)[1:])]


def test_questions_go_through_every_screen_into_a_release(workspace, visit):
    showcase.fill(workspace, showcase.add_translation, showcase.add_suggested, showcase.add_several)
    ask(workspace, "emoji", "joiner", "cell", "stem", "keys", "yes", "list", "absent", "doubt")
    tab = visit("Rahima Khatun")

    def item(name):
        tab.wait(f'[data-item="{name}"]')

    tab.press("1", "Enter")
    item("designer")
    expect(tab(".flags li")).to_have_text(["The numbers differ", "English is left in"])
    tab.press("e", "Enter", "Control+a")
    tab.page.keyboard.insert_text("সেতুটি কে গ\u09dcেন?")
    tab.press("Enter")
    tab.wait('.notice[data-state="done"]')

    assert tab.open("answer") == "opened"
    expect(tab(".likeliest")).to_contain_text("১৯৯৮ সালের")
    tab.press("a", "Enter")
    item("emoji")
    tab.drag("👨‍👩‍👧", "পরিবার")
    tab.press("Enter")
    item("joiner")
    tab.select("\u09cdযাব সদস")  # begins and ends inside a conjunct
    assert tab.answers() == ["র‍্যাব সদস্য"]
    tab.select("র‍্যাব")
    tab.press("Enter")
    item("cell")
    tab.drag("শুক্রবার", "৯০০ টাকা")
    assert tab.answers() == ["শুক্রবার"]
    tab.drag("৯০০ টাকা")
    tab.press("+")
    tab.drag("১,৮৪০")
    tab.press("Enter")
    item("stem")
    tab.page.mouse.dblclick(*tab.middle("ঢাকার"))
    tab.press(",", "Enter")
    item("keys")
    tab.press("/")
    tab.page.keyboard.type("1998")
    tab.press("Escape", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowLeft")
    tab.press("ArrowUp", "Space", "Enter")
    item("yes")
    tab.press("1", "Enter")
    expect(tab("#toast")).to_contain_text("click the sentences")
    tab.click("রেল সেতু")
    tab.press("Enter")
    item("list")
    for text in ("জাদুঘর", "হাঁটার", "গাড়ি", "গাড়ি"):
        tab.click(text)
    tab.press("3", "Enter")
    item("absent")
    tab.press("4", "Enter")
    item("doubt")
    tab.press("7", "Enter")
    item("designer")
    tab.drag("লক্ষ্মী বড়ুয়া")
    tab.press("Enter")
    tab.wait('.notice[data-state="done"]')

    assert tab.open("multi") == "change"
    tab.click("সবজি")
    tab.click("খেয়াঘাট")
    assert tab.summary() == [
        RIVER.title + sentence("খেয়াঘাট", RIVER),
        MARKET.title + sentence("সবজি", MARKET),
    ]
    tab.press("Enter")
    tab.saved()

    showcase.fill(workspace, showcase.add_dispute, showcase.add_prediction, showcase.add_generated)
    assert tab.open("audit") == "toll"
    tab.press("ArrowLeft", "ArrowLeft")
    tab.saved()
    assert tab.open("answer") == "toll"
    tab.drag("৯০০ টাকা")
    tab.press("Enter")
    assert tab.open("rate") == "made"
    tab.press("5", "4", "3", "Enter")
    tab.saved()

    admin = visit("Admin", "admin")
    admin.open("review")
    for _ in range(2):
        admin.wait("[data-item]")
        admin.press("b" if admin.item() == "built" else "6", "Enter")
    admin.wait('.notice[data-state="done"]')
    admin.open("dashboard")
    expect(admin(".dashboard")).to_contain_text("Rahima Khatun")
    admin.open("guidelines")
    expect(admin(".guidelines")).to_contain_text("Case endings")

    folder = release(Run(workspace))
    qa = {row["id"]: row for row in read_rows(folder, "qa")}
    spans = {
        "opened": ["১৯৯৮ সালের ২৩ জুন"],
        "emoji": ["👨‍👩‍👧 হাজারো পরিবার"],
        "joiner": ["র‍্যাব"],
        "cell": ["৯০০ টাকা", "১,৮৪০"],
        "stem": ["ঢাকা"],
        "keys": ["১৯৯৮ সালের"],
        "designer": [N("লক্ষ্মী বড়ুয়া")],
        "toll": ["৯০০ টাকা"],
        "built": ["১৯৯৮ সালের ২৩ জুন"],
        "yes": [],
        "absent": [],
    }
    assert {name: row["answers"] for name, row in qa.items()} == {
        name: {"text": texts, "answer_start": [span_of(text)[0] for text in texts]}
        for name, texts in spans.items()
    }
    assert {(row["context"], row["label_source"]) for row in qa.values()} == {
        (BRIDGE.text, "human")
    }
    assert (qa["yes"]["answer_type"], qa["absent"]["answer_type"]) == ("yes", "none")
    assert qa["designer"]["question"] == N("সেতুটি কে গড়েন?")
    summaries = {row["id"]: row["summary"] for row in read_rows(folder, "sd-qbsum")}
    assert summaries["toll"] == summaries["cell"]
    assert summaries["cell"] == "যানবাহন: বাস | ছাড়: শুক্রবার | টোল: ৯০০ টাকা"
    assert summaries["stem"] == sentence("ঢাকার")
    assert summaries["keys"] == f"{sentence('১৯৯৪')} {sentence('১৯৯৮')}"
    assert summaries["list"] == f"{sentence('হাঁটার')} {sentence('জাদুঘর')}"
    (several,) = read_rows(folder, "md-qbsum")
    assert [(one["document"], one["start"], one["end"]) for one in several["summary_spans"]] == [
        sentence_of("খেয়াঘাট", RIVER, 1),
        sentence_of("সবজি", MARKET, 2),
    ]
    assert not [path for path in folder.rglob("*.*") if b"Rahima" in path.read_bytes()]
    with workspace.store.read() as db:
        assert rating_results(db) == Ratings(1, 5, 4, 3)


def test_work_survives_a_reload_a_lost_connection_and_a_lost_reply(workspace, visit):
    ask(workspace, "first", "second", "third", "fourth")
    tab = visit("person")
    tab.intercept_turns()
    tab.open("answer")
    tab.drag("১৯৯৪")
    tab.page.reload()
    assert (tab.item(), tab.answers(), tab.summary()) == ("first", ["১৯৯৪"], [sentence("১৯৯৪")])

    tab.on_turn = Route.abort
    tab.press("Enter", "5", "Enter", "z", "Enter", "4", "Enter")
    assert tab.item() == "third"  # prefetched
    expect(tab(".status")).to_contain_text("4 kept here")
    tab.drag("১৯৯৮")
    assert stored(workspace) == []

    tab.page.close()
    tab.page = tab.context.new_page()
    tab.on_turn = Route.continue_
    tab.page.route("**/api/queues/*", lambda route: (route.fetch(), route.abort()), times=1)
    tab.page.goto(f"{tab.url}/#answer")
    assert (tab.item(), tab.answers()) == ("third", ["১৯৯৮"])
    tab.press("Enter")
    tab.saved()
    assert [(row.item_id, row.kind) for row in stored(workspace)] == [
        ("first", "span"),
        ("second", "wrong_page"),
        ("second", None),
        ("second", "none"),
        ("third", "span"),
    ]
    assert stored(workspace)[0].label == answer_of("১৯৯৪")
    assert stored(workspace)[0].seconds > 0

    tab.press("z", "Enter")
    assert (tab.item(), tab.answers()) == ("third", ["১৯৯৮"])
    with workspace.store.write() as db:
        people.revoke(db, "person")
    tab.press("4", "Enter")
    expect(tab("h1")).to_have_text("You are not signed in")


def test_shortcuts_wait_for_composition_and_follow_a_bangla_layout(workspace, visit):
    showcase.fill(workspace, showcase.add_translation, showcase.add_generated)
    tab = visit("person")
    first = tab.open("verify")
    keyboard = tab.context.new_cdp_session(tab.page)

    def key(key, code, **more):
        keyboard.send(
            "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "code": code} | more
        )

    key("ে", "KeyE")
    tab.press("Enter", "Control+a")
    keyboard.send("Input.imeSetComposition", {"text": "ke", "selectionStart": 2, "selectionEnd": 2})
    key("Enter", "Enter")
    key("Process", "Digit1", windowsVirtualKeyCode=229)
    keyboard.send("Input.insertText", {"text": "কে"})
    # As some input methods do: the composition ends, and then its Enter arrives.
    tab("textarea").evaluate("""field => {
        const enter = new KeyboardEvent("keydown", {key: "Enter", bubbles: true});
        field.dispatchEvent(new CompositionEvent("compositionend", {bubbles: true}));
        field.dispatchEvent(enter);
    }""")
    tab.page.keyboard.type(" 1 z0?")
    assert (tab.item(), tab("textarea").input_value()) == (first, "কে 1 z0?")
    tab.page.wait_for_timeout(100)
    tab.press("Enter")
    key("Enter", "Enter", autoRepeat=True)
    key("২", "")
    tab.press("Enter")
    tab.wait('.notice[data-state="done"]')
    edited, rejected = stored(workspace, wordings)
    assert (edited.text, rejected.reason) == ("কে 1 z0?", "not_a_question")


def test_find_ignores_digit_script_and_invisible_characters(workspace, visit):
    ask(workspace, "only")
    tab = visit("person")
    tab.open("answer")
    for query, matches in {
        "199": ["১৯৯", "১৯৯"],
        "র্যাব": ["র‍্যাব"],
        "ব\u09dcু\u09dfা": [N("বড়ুয়া")],
        "যানবাহন": ["যানবাহন"],
        "(.*": [],
    }.items():
        tab(".find input").fill(query)
        assert tab.highlighted("match") == matches
    rows = tab(".article table:not(.infobox) tr")
    cells = rows.evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    assert cells[:2] == [["যানবাহন", N("ছাড়"), "টোল"], [N("গাড়ি"), "", "৪০০ টাকা"]]


def test_a_multi_document_suggestion_names_its_sources(workspace, visit):
    showcase.fill(workspace, showcase.add_several)
    label = Label("summary_only", summary=(sentence_of("সবজি", MARKET, 2),))
    with workspace.store.write() as db:
        add_hint(db, "change", label, documents=(BRIDGE, RIVER, MARKET), task="multi")
    tab = visit("person")
    tab.open("multi")
    expect(tab(".proposal .source, .likeliest .source")).to_have_text([MARKET.title] * 2)
    tab.press("a", "Enter")
    tab.saved()
    saved = stored(workspace)[-1]
    assert (saved.task, saved.label, saved.suggestion_shown) == ("multi", label, True)


def test_a_match_far_down_a_long_article_comes_into_view(workspace, visit):
    lines = [f"এটি অনুচ্ছেদ {number}। " + "নদী বয়ে যায়। " * (number % 40) for number in range(400)]
    text = article("লম্বা", "\n".join(lines))
    ask(workspace, "only", document=text)
    tab = visit("person")
    tab.open("answer")
    tab(".find input").fill("৩৩৩")
    tab.press("Escape", "ArrowRight", "ArrowDown")
    expect(tab(".here")).to_be_in_viewport(ratio=1)
    assert tab(".here").bounding_box()["y"] > tab(".asking").bounding_box()["height"]
    tab.press("Enter")
    tab.saved()
    assert stored(workspace)[0].label.answers == (span_of("333", text),)


def test_markup_in_any_text_stays_text(workspace, visit):
    markup = "<img src=x onerror=alert(1)><b>ক</b> $& {}"
    with workspace.store.write() as db:
        text = article(markup, markup)
        add_item(db, "odd", markup, text, split="train", verified=False, question_en=markup)
        db.execute(update(items).values(evidence=Evidence((markup,), markup)))
    tab = visit(markup, "admin")
    for page, key, times in (
        ("", "?", 1),
        ("verify", "Enter", 2),
        ("answer", "7 Enter", 6),
        ("review", "4 Enter", 7),
        ("dashboard", "h", 4),
    ):
        if page:
            tab.open(page)
        assert tab("#screen").text_content().count(markup) == times, page
        assert tab("img").count() == 0
        tab.press(*key.split(), "Escape")


def test_a_phone_can_label_in_bangla_and_nothing_overflows(workspace, visit):
    showcase.fill(workspace, *showcase.EVERYTHING)
    ask(workspace, "second")
    tab = visit("person", "admin", language="bn", device=PHONE)
    pages = ("verify", "multi", "review", "audit", "rate", "rulings", "dashboard", "guidelines")
    for page in (*pages, "answer"):
        tab.open(page)
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 375, page
    assert tab.item() == "opened"
    tab.page.touchscreen.tap(*tab.middle("রেল সেতু"))
    tab.select("ঢাকার")
    tab.button("ছোট").tap()
    tab.button("জমা দিন").tap()
    tab.button("আরও").tap()
    tab.button("ভুল নিবন্ধ").tap()
    tab.wait('.notice[data-state="done"]')
    made, wrong = stored(workspace)[-2:]
    assert made.label.answers == (span_of("ঢাকা"),)
    assert made.label.summary == (sentence_of("রেল সেতু"), sentence_of("ঢাকার"))
    assert wrong.kind == "wrong_page"
    tab.button("English").tap()
    expect(tab("h1")).to_have_text("Nothing is waiting here")


def test_the_page_never_offers_a_cut_that_the_server_refuses(visit):
    rows = [row for _, row in read_jsonl(data("wiki/bn-articles.jsonl.gz"))]
    texts = [BRIDGE.text, *(N(row["text"])[:3000] for row in rows[::20])]
    edges = visit("person").page.evaluate(
        """async texts => {
            const { Article, length } = await import("/static/label/article.js");
            return texts.map(text => new Article({ text }).boundaries(0, length(text)).join());
        }""",
        texts,
    )
    for text, found in zip(texts, edges, strict=True):
        offered, allowed = set(map(int, found.split(","))), set(grapheme_boundaries(text))
        assert offered <= allowed
        assert len(offered) > 0.99 * len(allowed)


def test_the_guidelines_open_over_the_item_in_hand(workspace, visit):
    ask(workspace, "first")
    tab = visit("person")
    tab.open("answer")
    tab.press("g", "4")
    expect(tab("dialog")).to_contain_text("Case endings")
    tab.press("Escape")
    assert (tab.item(), stored(workspace)) == ("first", [])


def test_every_reason_for_a_drop_has_a_bangla_name():
    patterns = {
        "tasks/wiki/titles.py": r'"((?:no )?(?:Bangla|English) [a-z ]*page[a-z ]*)"',
        "tasks/wiki/clean.py": r'"(no text)"',
        "bnqa/store/funnel.py": r'"(?:translate|verify|label):([^"]+)"',
    }
    for path, pattern in patterns.items():
        reasons = re.findall(pattern, (STATIC.parents[2] / path).read_text())
        assert reasons
        for reason in reasons:
            assert f'"{reason}": [' in (STATIC / "strings.js").read_text()


def test_work_is_kept_through_a_refused_host_and_another_persons_sign_in(workspace, visit):
    ask(workspace, "first", "second", "third")
    tab = visit("person")
    tab.intercept_turns()
    tab.open("answer")
    tab.on_turn = lambda route: route.fulfill(status=400, json={"detail": "Unknown host."})
    tab.press("4", "Enter")
    expect(tab(".status")).to_contain_text("1 kept here")
    expect(tab("#toast")).to_have_text("Unknown host.")

    tab.context.request.get(f"{tab.url}/join/{invite(workspace, 'other')[1]}")
    tab.on_turn = Route.continue_
    expect(tab("h1")).to_have_text("You are not signed in")
    tab.page.goto(f"{tab.url}/join/{invite(workspace, 'person')[1]}")
    tab.wait(".labelling")  # signing in returns to the page that was open
    tab.wait_until_sent()
    assert [(row.item_id, row.author) for row in stored(workspace)] == [("first", tab.author)]
