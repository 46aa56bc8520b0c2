"""Real Chromium, driven with the mouse and keys as a person drives it."""

import copy
from contextlib import contextmanager

from playwright.sync_api import Route, expect, sync_playwright

from bnqa.bangla.text import normalize
from tests.support.annotators import invite
from tests.support.needs import program

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
DEVICES = {"desktop": DESKTOP, "phone": PHONE}

# The first place where the whole article shows a text, as a range scrolled into view.
RANGE = """text => {
    const reader = document.querySelector(".reader");
    const walker = document.createTreeWalker(reader, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode, at = node.data.indexOf(text);
        if (at < 0 || node.parentElement.closest(".likeliest, h2")) continue;
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + text.length);
        scrollBy(0, range.getBoundingClientRect().top - innerHeight / 2);
        return range;
    }
    throw new Error(`The article does not show ${text}`);
}"""

# What is wrong with the page's layout, as a list of sentences.
FAULTS = """() => {
    const faults = [], width = document.documentElement.clientWidth;
    if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
    // The part of an element that its scrolling ancestors let through.
    const visible = (element) => {
        let { left, right, top, bottom } = element.getBoundingClientRect();
        for (let one = element.parentElement; one !== document.body; one = one.parentElement) {
            if (getComputedStyle(one).overflow === "visible") continue;
            const box = one.getBoundingClientRect();
            [left, top] = [Math.max(left, box.left), Math.max(top, box.top)];
            [right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)];
        }
        return { left, right, top, bottom };
    };
    // A bar that is fixed to the window lies over the page by design.
    const layer = (element) => element.closest(".asking, .panel, .verdicts, dialog");
    const named = "button, #top a, .status, h1, .panel h2, .chip, .summary li > span";
    const all = [...document.querySelectorAll(named)].filter((one) => one.checkVisibility());
    for (const [at, one] of all.entries()) {
        const a = visible(one);
        if (a.right > width + 1 && a.right > a.left) faults.push(`${one.textContent} is cut off`);
        if (one.matches("button") && one.scrollWidth > one.clientWidth + 1)
            faults.push(`${one.textContent} overflows its button`);
        for (const other of all.slice(at + 1)) {
            if (one.contains(other) || layer(one) !== layer(other)) continue;
            const b = visible(other);
            const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
            if (across > 1 && down > 1)
                faults.push(`${one.textContent} overlaps ${other.textContent}`);
        }
    }
    return faults;
}"""


@contextmanager
def chromium():
    path = program("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Tab:
    def __init__(self, browser, url, workspace, name, role=None, language="en", device=DESKTOP):
        person, token = invite(workspace, name, role)
        self.author, self.url, self.errors = person.author, url, []
        chosen = {"name": "bnqa:language", "value": language}
        stored = {"origins": [{"origin": url, "localStorage": [chosen]}]}
        self.context = browser.new_context(storage_state=stored, **device)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", self._stays_here)
        self.page.goto(f"{url}/join/{token}")
        self.wait(".home")

    def _stays_here(self, request):
        if not request.url.startswith(self.url):
            self.errors.append(f"asked for {request.url}")

    def __call__(self, selector):
        return self.page.locator(selector)

    def duplicate(self):
        """Another tab at the same address, with a copy of this one's session storage."""
        other = copy.copy(self)
        with self.context.expect_page() as opened:
            self.page.evaluate("void open(location.href)")
        other.page = opened.value
        other.page.on("pageerror", lambda error: self.errors.append(str(error)))
        other.wait("#screen > :not(.loading)")
        return other

    def wait_until_sent(self):
        self.wait('.status[data-state="saved"]', state="attached")

    def intercept_turns(self):
        """From now on, `on_turn` gets the route of each request to a queue. At first all pass."""
        self.on_turn = Route.continue_
        self.context.route("**/api/queues/*", lambda route: self.on_turn(route))
        # A page that is already open can still get a request past a new route.
        self.page.reload()

    def wait(self, selector, state="visible"):
        self(selector).first.wait_for(state=state)

    def open(self, name):
        """Go to a screen; returns the id of the item on it, if any."""
        for page, ready in (("", ".home"), (name, "#screen > :not(.loading, .home)")):
            self.page.evaluate("page => location.hash = page", page)
            self.wait(ready)
        return self.item()

    def item(self):
        self.wait("#screen > :not(.loading)")
        return self("#screen > *").get_attribute("data-item")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def saved(self):
        self.wait('.status[data-state="saved"]:not(:empty)')

    def _box(self, text):
        script = f"text => ({RANGE})(text).getClientRects()[0].toJSON()"
        box = self.page.evaluate(script, normalize(text))
        return box["left"], box["right"], box["top"] + box["height"] / 2

    def middle(self, text):
        left, right, height = self._box(text)
        return (left + right) / 2, height

    def click(self, text):
        self.page.mouse.click(*self.middle(text))

    def drag(self, first, last=None):
        """Drag the mouse from the start of one text to the end of another."""
        left, _, height = self._box(first)
        self.page.mouse.move(left + 1, height)
        self.page.mouse.down()
        _, right, height = self._box(last or first)
        self.page.mouse.move(right - 1, height, steps=2)
        self.page.mouse.up()

    def select(self, text):
        """Set the selection exactly, as a phone's handles do, even where a mouse would not stop."""
        self(".reader").dispatch_event("pointerdown", {"pointerType": "touch"})
        script = f"""text => new Promise(done => {{
            getSelection().removeAllRanges();
            getSelection().addRange(({RANGE})(text));
            document.addEventListener("selectionchange", () => setTimeout(done), {{once: true}});
        }})"""
        self.page.evaluate(script, normalize(text))

    def layout_faults(self):
        return self.page.evaluate(FAULTS)

    def highlighted(self, name):
        script = """name => [...CSS.highlights.get(name)].map(
            range => range.startContainer.data?.slice(range.startOffset, range.endOffset))"""
        return self.page.evaluate(script, name)

    def answers(self):
        return self(".panel .chip mark").all_text_contents()

    def summary(self):
        return self(".panel .summary li > span").all_text_contents()
