"""A simulated team that answers invented questions through the app's own queue."""

import random
import secrets
from functools import cache
from typing import NamedTuple

from sqlalchemy import select

from annotation.queues.definitions import QUEUES
from annotation.queues.messages import Answer, Quote, Turn
from annotation.queues.service import AnnotationService
from annotation.team.checks.marks import mark
from bnqa.keys import Shares, draw, split_of
from bnqa.records import Label
from bnqa.store.schema.core import gold, labels
from tests.support.annotators import invite
from tests.support.rivers import river, rivers
from tests.support.seed import add_item, add_label
from tests.support.showcase import add_hint

SUGGESTIONS_RIGHT = 0.6


class Habit(NamedTuple):
    """On a share of the items a person does `instead` of reading; on the rest they may slip."""

    instead: str = "guess"  # or none, or accept
    share: float = 0
    slips: float = 0.1
    hurries: bool = False


@cache
def example_of(item_id):
    number, at = map(int, item_id.split("-"))
    return river(number)[at]


def wrong_label(item_id, chance):
    own = example_of(item_id)
    return chance.choice([one.label for one in river(int(item_id.split("-")[0])) if one != own])


def add_rivers(db, first, last, *, split=None, suggested=False):
    for one in rivers(first, last):
        side = split or split_of(one.page, Shares(0.1, 0.1))
        add_item(db, one.id, one.question, one.document, split=side)
        if suggested and side == "train":
            is_right = draw("suggestion", one.id) < SUGGESTIONS_RIGHT
            label = one.label if is_right else wrong_label(one.id, random.Random(one.id))
            add_hint(db, one.id, label, documents=one.documents, priority=draw(one.id))


def add_checks(db, count, *, suggested=False):
    """Items that the lead has labelled and marked. Returns their ids."""
    add_rivers(db, 1000, 1000 + count, split="train", suggested=suggested)
    ids = [one.id for one in rivers(1000, 1000 + count)]
    for one in ids:
        add_label(db, one, example_of(one).label, author="lead")
    chosen = [f"{1000 + number}-{number % 4}" for number in range(count)]
    for one in chosen:
        mark(db, one, "single", "lead", f"Note on {one}")
    return chosen


def fields_of(item_id, label=None):
    """An answer as the API takes it; by default the right one."""
    example = example_of(item_id)
    label = label or example.label
    answers = [{"start": a, "end": b, "text": example.document.text[a:b]} for a, b in label.answers]
    return {"kind": label.kind, "answers": answers, "summary": list(label.summary)}


def _answer(card, habit, chance):
    right, seconds = example_of(card.item).label, chance.lognormvariate(3.8, 0.7)
    label = wrong_label(card.item, chance) if chance.random() < habit.slips else right
    if chance.random() < habit.share:
        guess = chance.choice(river(int(card.item.split("-")[0]))).label
        label = {"guess": guess, "none": Label("none"), "accept": card.suggestion or label}
        label = label[habit.instead]
        seconds = chance.uniform(1, 6) if habit.hurries else seconds
    fields = fields_of(card.item, label)
    fields["answers"] = tuple(Quote(**one) for one in fields["answers"])
    return Answer(lease=card.lease, key=secrets.token_hex(4), seconds=seconds, **fields)


class Team:
    def __init__(self, workspace, names, seed):
        self.authors = {name: invite(workspace, name)[0].author for name in names}
        self._service, self._chance = AnnotationService(workspace), random.Random(seed)
        self._cards = {name: [] for name in names}

    def work(self, habits, items):
        """They take turns, until each has done so many more items."""
        for _ in range(items):
            for name, habit in habits.items():
                (card,) = self._cards[name] or self._turn(name, None)
                self._cards[name] = self._turn(name, _answer(card, habit, self._chance))

    def _turn(self, name, action):
        turn = Turn(tab="tab", action=action, want=1)
        return self._service.turn(QUEUES["answer"], self.authors[name], turn).cards


def settled_accuracy(workspace):
    """The share of the team's settled labels that are right."""
    query = select(*labels.c["item_id", "label"]).join(gold, gold.c.label_id == labels.c.id)
    with workspace.store.read() as db:
        rows = db.execute(query.where(labels.c.author != "lead")).all()
    return sum(label == example_of(item_id).label for item_id, label in rows) / len(rows)
