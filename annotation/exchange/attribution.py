"""Retracting an import's earlier rows when it turns out to be another author's or a model's."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from annotation.exchange.entries import Entry
from annotation.exchange.labelling import content
from annotation.exchange.matching import Target
from annotation.exchange.options import Options
from bnqa.store.history import in_force, standing_wordings
from bnqa.store.retractions.conditions import ignoring_people
from bnqa.store.work import Judgement, Wording


class Attribution:
    def __init__(self, entries: Sequence[Entry], options: Options) -> None:
        self._entries, self._options = entries, options

    @cached_property
    def _by_people(self) -> set[tuple[str | None, ...]]:
        """A file may give both a person's label and a model's for one item."""
        return {_subject(entry) for entry in self._entries if entry.maker == "human"}

    def wrong_labels(self, entry: Entry, judgement: Judgement | None, target: Target) -> list[Any]:
        """The import's labels that credit the entry to somebody else. Raises ValueError."""
        options, earlier = self._options, self._options.earlier
        if not (earlier and target.labels and entry.raw_label):
            return []
        owned = [
            row
            for row in in_force(ignoring_people(target.labels))
            if row.task == entry.task and earlier.owns(row)
        ]
        person = earlier.pseudonym("human", entry.author)
        wrong = [row for row in owned if row.label and row.author == person]
        if entry.maker == "human":
            return wrong if judgement and person != judgement.author else []
        if not wrong or _subject(entry) in self._by_people:
            return []
        if options.is_same_file or (judgement and content(judgement) == content(wrong[-1])):
            # A ruling that was retracted for this label counts again.
            return wrong + [row for row in owned if row.adjudicates and not row.label]
        raise ValueError(
            f"the import “{options.name}” has another label here, as a person's. If that was a "
            "model's too, --take-back first. If not, give this file another --name"
        )

    def wrong_wordings(self, stated: Wording | None, target: Target) -> list[Any]:
        """The import's wordings that are marked human, though its entry proved to be a model's."""
        earlier = self._options.earlier
        still_true = stated and (stated.action, stated.text, stated.made_by)
        return [
            row
            for row in standing_wordings(ignoring_people(target.wordings))
            if earlier and earlier.owns(row) and row.made_by == "human"
            if (row.action, row.text, row.made_by) != still_true
        ]


def _subject(entry: Entry) -> tuple[str | None, ...]:
    return entry.id or entry.question_en or entry.question, entry.task, entry.author
