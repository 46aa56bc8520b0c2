"""A simulated team, which works through the app's API with the links that `bnqa invite` printed."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle

import httpx
from playwright.sync_api import Page

from tests.support.annotators import Annotator, action
from tests.support.browser import chromium
from tests.support.corpus import Corpus

SECONDS = 30


class Member(Annotator):
    def __init__(self, link: str, corpus: Corpus, *, is_careless: bool = False) -> None:
        self.link, self.is_careless = link, is_careless
        self.key = {one["question_bn"]: one for one in corpus.questions}
        address = link.partition("/join/")[0]
        self.client = httpx.Client(base_url=address, headers={"X-Bnqa": "1"}, timeout=120)
        self.documents, self.tab = {}, secrets.token_hex(4)
        assert self.client.get(link).status_code == 303

    def do_one(self, queue: str) -> bool:
        """False if the queue has nothing for this person."""
        if card := self.take(queue):
            kind, fields = self._decide(queue, card)
            seconds = 2 if self.is_careless else SECONDS
            self.turn(queue, action=action(card, kind, seconds=seconds, **fields))
        return bool(card)

    def _decide(self, queue: str, card: dict) -> tuple[str, dict]:
        if queue == "verify":
            return "accept", {"text": card["question"]}
        known = self.key.get(card["question"])
        if queue.startswith("audit"):
            return "judge", {"marks": {one: self._is_right(card, one) for one in card["parts"]}}
        first = self.documents[card["documents"][0]]
        sentences = [first["text"][start:end] for start, end in first["sentences"]]
        sentence = known["summary"][0] if known and not self.is_careless else sentences[-1]
        start = first["text"].index(sentence)
        summary = [[0, start, start + len(sentence)]]
        if card["task"] == "multi":
            return "answer", {"kind": "summary_only", "summary": summary}
        word = sentence.removesuffix("।").split()[-1]
        start += sentence.rindex(word)
        quote = {"start": start, "end": start + len(word), "text": word}
        return "answer", {"kind": "span", "answers": [quote], "summary": summary}

    def _is_right(self, card: dict, part: str) -> bool:
        known = self.key.get(card["question"])
        if part == "translation" or not known:
            return bool(known) and known["question"] == card["question_en"]
        texts = [self.documents[one]["text"] for one in card["documents"]]
        label = card["prediction"]
        if part == "qa":
            return [texts[0][start:end] for start, end in label["answers"]] == [known["answer"]]
        return any(texts[at][start:end] in known["summary"] for at, start, end in label["summary"])

    @contextmanager
    def _screen(self, queue: str) -> Iterator[Page]:
        with chromium() as browser:
            page = browser.new_page()
            page.goto(self.link)
            page.click(f'.tile[href="#{queue}"]')
            yield page
            page.wait_for_selector('.status[data-state="saved"]:not(:empty)')
            with page.expect_response(f"**/api/queues/{queue}"):  # frees the items that it holds
                page.click("a.brand")

    def write_in_chromium(self) -> None:
        with self._screen("write") as page:
            page.fill("textarea", f"{page.inner_text('.write h1')} কোথায় অবস্থিত?")
            page.keyboard.press("Enter")

    def label_in_chromium(self) -> None:
        with self._screen("answer") as page:
            known = self.key[page.inner_text("h1.question")]
            page.keyboard.press("/")
            page.keyboard.insert_text(f"{known['answer']}।")
            for key in ("Escape", "ArrowRight", "Enter"):
                page.keyboard.press(key)

    def mark_checks(self) -> None:
        for one in self.client.get("/api/checks/proposed").json()["entries"]:
            marking = {name: one[name] for name in ("item", "task", "seen")}
            self.client.post("/api/checks", json=marking).raise_for_status()


def work(queue: str, *members: Member) -> None:
    """They take turns until the queue has nothing for any of them."""
    done = idle = 0
    for member in cycle(members):
        if idle == len(members):
            break
        found = member.do_one(queue)
        done, idle = done + found, 0 if found else idle + 1
    print(f"{queue}: {done} items", flush=True)
