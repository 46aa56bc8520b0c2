"""A model of whose work must count, and of what is held out. It imports nothing from bnqa."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Work(NamedTuple):
    """One verdict on a translation, label or ruling, by a person."""

    number: int
    item: str
    kind: str  # verdict, label or ruling
    author: str | None  # None in a file that names nobody
    content: str  # a question, a reason for rejecting it, or an answer
    question: str | None = None  # that the answer was given to

    def can_replace(self, other):
        is_same_role = self.kind == other.kind == "ruling" or self[2:4] == other[2:4]
        return self.item == other.item and (self.kind == "verdict" or is_same_role)


class ItemState(NamedTuple):
    """What the store marks as people's work on an item."""

    verdict: str | None
    question: str | None  # None while it is rejected
    labels: set  # of (kind, author, answer, question), as far as they count


def counts(work, states):
    state = states[work.item]
    if work.kind == "verdict":
        return work.content == state.verdict
    return work.question == state.question and work[2:] in state.labels


@dataclass
class Model:
    held_out: set  # titles
    done: set = field(default_factory=set)
    acknowledged: set = field(default_factory=set)
    withdrawn: set = field(default_factory=set)
    replacements: set = field(default_factory=set)  # of (old, new); new is None for a withdrawal
    retractions: set = field(default_factory=set)  # of (work, the number of the command)
    undone: set = field(default_factory=set)  # those of them that were undone
    predating: set = field(default_factory=set)  # of (name, work done before they were retracted)

    @property
    def out(self):
        return self.withdrawn | {work for work, _ in self.retractions - self.undone}

    def merged(self, other):
        return Model(*map(set.union, vars(self).values(), vars(other).values()))

    def counting(self, states):
        return {work for work in self.acknowledged - self.out if counts(work, states)}

    def on_item(self, item):
        return {work for work in self.done if work.item == item}

    def record(self, before, after, *, saved=(), overruled=(), withdrawn=(), seen=()):
        """Rule 1: a step stops only work from counting that its author had seen.

        `overruled` is work that the step stored, or may have, and said does not count.
        """
        self.withdrawn |= set(withdrawn)
        lost = self.counting(before) - self.counting(after)
        assert not lost - set(seen), f"unseen work stopped counting: {lost - set(seen)}"
        hidden = self.acknowledged - self.withdrawn - self.counting(after)
        self.replacements |= {(old, new) for old in hidden for new in saved if new.can_replace(old)}
        causes = [None] if withdrawn else [*saved, *overruled]
        self.replacements |= {
            (old, new) for old in lost for new in causes if new is None or new.item == old.item
        }
        self.done |= {*saved, *overruled}
        self.acknowledged |= set(saved)

    def check(self, states):
        replaced = {old for old, new in self.replacements if new not in self.out}
        missing = self.acknowledged - self.out - replaced - self.counting(states)
        assert not missing, f"acknowledged work does not count, and nothing replaces it: {missing}"
        for item, state in states.items():
            self.check_human(item, state.verdict, *(label[2] for label in state.labels))

    def check_human(self, item, *contents):
        """Rule 2: what is marked human was made or confirmed by a person, and not withdrawn."""
        by_people = {work.content for work in self.on_item(item) - self.out}
        faked = set(contents) - by_people - {None}
        assert not faked, f"marked as a person's work on {item}: {faked}"

    def settled_answer(self, item, states):
        """A ruling's answer, or the one that all of people's labels give."""
        for kind in ("ruling", "label"):
            state = states[item]
            found = {one[2] for one in state.labels if (one[0], one[3]) == (kind, state.question)}
            if found:
                return found.pop() if len(found) == 1 else None
        return None
