"""A simulated team, which works through the app's API with the links that `bnqa invite` printed."""

import secrets
from itertools import cycle

import httpx

from tests.support.annotators import Annotator, action
from tests.support.corpus import Corpus

WRITTEN, SECONDS = 5, 30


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
        if queue == "write":
            return "write", {"text": f"{card['title']} কোথায় অবস্থিত?"}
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

    def mark_checks(self) -> None:
        for one in self.client.get("/api/checks/proposed").json()["entries"]:
            marking = {name: one[name] for name in ("item", "task", "seen")}
            self.client.post("/api/checks", json=marking).raise_for_status()


def work(queue: str, *members: Member, limit: int = 10**6) -> int:
    """They take turns until the queue has nothing for any of them. Returns the items done."""
    done = idle = 0
    for member in cycle(members):
        if done == limit or idle == len(members):
            break
        found = member.do_one(queue)
        done, idle = done + found, 0 if found else idle + 1
    print(f"{queue}: {done} items", flush=True)
    return done
