"""The system's own Firefox, driven through Marionette. Playwright drives only its patched build."""

import os
import shutil
from contextlib import contextmanager
from unittest.mock import patch

from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from tests.support.annotators import invite
from tests.support.browser import RANGE
from tests.support.needs import program

# Marionette's own preferences turn off telemetry and updates. No name can be resolved either.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "app.update.disabledForTesting": True,
    "toolkit.telemetry.enabled": False,
}
ENVIRONMENT = {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1", "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"}

# Gecko's interface for input methods, so that the page gets a real composition's events.
COMPOSE = """const [step, text, code] = arguments;
if (!window.inputMethod) {
    const made = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
    window.inputMethod = made;
}
const method = window.inputMethod;
method.beginInputTransactionForTests(window);
const key = new window.KeyboardEvent("", {key: code.replace(/^Key|^Digit/, ""), code});
if (step === "commit") return method.commitCompositionWith(text, key);
method.setPendingCompositionString(text);
method.appendClauseToPendingComposition(text.length, method.ATTR_RAW_CLAUSE);
method.setCaretInPendingComposition(text.length);
method.flushPendingComposition(key);"""


@contextmanager
def firefox(folder):
    path = os.path.realpath(shutil.which("firefox-esr") or program("firefox"))
    options = {"workspace": str(folder), "gecko_log": str(folder / "firefox.log")}
    with patch.dict(os.environ, ENVIRONMENT):
        driver = Marionette(
            bin=path, app="fxdesktop", port=0, headless=True, prefs=PREFERENCES, **options
        )
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=900)
        yield Firefox(driver)
    finally:
        profile = driver.instance.profile
        driver.cleanup()
        profile.cleanup()


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def sign_in(self, url, workspace, name, role=None):
        self.driver.navigate(f"{url}/join/{invite(workspace, name, role)[1]}")
        self.wait(".home")

    def run(self, script, *arguments):
        return self.driver.execute_script(f"return ({script})(...arguments)", list(arguments))

    def until(self, script, *arguments):
        waiting = Wait(self.driver, timeout=60, interval=0.05)
        return waiting.until(
            lambda _: self.run(script, *arguments), message=f"{script} {arguments}"
        )

    def wait(self, selector):
        self.until("one => document.querySelector(one) !== null", selector)

    def click(self, selector):
        self.wait(selector)
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def open(self, queue):
        self.click("a.brand")
        self.wait(".tile.empty")  # the tiles are drawn again once their counts have come
        self.click(f'a.tile[href="#{queue}"]')
        self.wait("[data-item]")

    def press(self, *keys):
        """Each is a character, or a tuple of keys to hold together."""
        chain = self.driver.actions.sequence("key", "keyboard")
        for chord in keys:
            for key in chord:
                chain.key_down(key)
            for key in reversed(chord):
                chain.key_up(key)
        chain.perform()

    def compose(self, text, code):
        """The input method takes the key `code`, and shows `text` as not yet final."""
        self._input_method("update", text, code)

    def commit(self, text, code):
        self._input_method("commit", text, code)
        # The page ignores keys just after a composition, where no person's finger is so quick.
        self.driver.execute_async_script("setTimeout(arguments[0], 100)")

    def _input_method(self, *arguments):
        with self.driver.using_context("chrome"):
            self.driver.execute_script(COMPOSE, list(arguments))

    def drag(self, text):
        box = self.run(f"text => ({RANGE})(text).getClientRects()[0].toJSON()", text)
        height = round(box["top"] + box["height"] / 2)
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(round(box["left"]) + 1, height).pointer_down()
        mouse.pointer_move(round(box["right"]) - 1, height, 50).pointer_up().perform()

    def saved(self):
        self.wait('.status[data-state="saved"]:not(:empty)')
