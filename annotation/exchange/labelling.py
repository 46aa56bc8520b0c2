"""What an entry's label does to an item's labels."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from annotation.exchange.entries import Entry
from annotation.exchange.judging import Judged
from annotation.exchange.matching import Target
from annotation.exchange.options import Options
from annotation.exchange.report import RETRACTED
from bnqa.store.history import current_wording, in_force
from bnqa.store.retractions.conditions import retracted_with_person
from bnqa.store.work import Judgement


class Decision(NamedTuple):
    label: Judgement | None = None  # to append
    is_correction: bool = False  # of its author's earlier label
    rulings: tuple[Any, ...] = ()  # to retract
    overruled: str | None = None  # why the entry's label does not count


def content(label: Any) -> tuple[Any, ...]:
    return label.question, label.document_ids, label.label


def decide(entry: Entry, judged: Judged, target: Target, options: Options) -> Decision:
    judgement = judged.judgement
    if not target.labels:
        return Decision(judgement)
    standing, said = target.standing(judgement.task), content(judgement)
    # An old export names its labels' authors, and must not undo what they corrected since.
    exported = [row for row in target.labels if row.author == entry.author]
    copied = [row for row in standing if target.is_copy and row.made_by == judgement.made_by]
    if any(content(row) == said for row in exported + copied):
        return Decision()
    mine = (row for row in standing if row.author == judgement.author and not row.adjudicates)
    own = next(mine, None)
    # An earlier import, with --articles perhaps, may have placed more of the same label.
    is_known = own and (content(own) == said or (judged.placed.faults and _is_part(judgement, own)))
    if not is_known and _is_retracted(judged, target):
        return Decision(overruled=RETRACTED)
    if (
        own
        and not is_known
        and not options.replace
        and _is_later(own, entry, said, target, options)
    ):
        return Decision(overruled="the author's later label stands (--replace overrules it)")
    decision = Decision() if is_known else Decision(judgement, is_correction=bool(own))
    rulings = [row for row in standing if row.adjudicates and row.question == judgement.question]
    if not rulings or judgement.made_by != "human" or content(rulings[-1]) == said:
        return decision
    ruling = rulings[-1]
    if ruling.author == judgement.author and judgement.label and judgement.label.kind != "unsure":
        if options.replace:
            return Decision(replace(judgement, adjudicates=True), is_correction=True)
        return decision._replace(overruled="the author's ruling stands (--replace corrects it)")
    if is_known and standing.index(own) < standing.index(ruling):
        return Decision(overruled="a ruling on this label stands")
    if not options.replace:
        return decision._replace(overruled="a ruling stands (--replace reopens the review)")
    every = (row for row in in_force(target.labels) if row.adjudicates and row.label)
    return decision._replace(rulings=tuple(row for row in every if row.task == judgement.task))


def _is_retracted(judged: Judged, target: Target) -> bool:
    """Whether its author gave this label before, and was retracted."""
    label = judged.judgement
    return any(
        content(row) == content(label) or (judged.placed.faults and _is_part(label, row))
        for row in retracted_with_person(target.labels)
        if row.label and row.author == label.author
    )


def _is_later(own: Any, entry: Entry, said: Any, target: Target, options: Options) -> bool:
    """Whether the author's standing label is known to be newer than the entry's."""
    if options.current.owns(own):
        return False
    wording = current_wording(target.wordings)
    # An item goes into a batch only while its question has no label.
    if entry.text_id and own.question in (said[0], wording and wording.text):
        return True
    earlier = [row for row in target.labels[: target.labels.index(own)] if row.task == own.task]
    imported = [row for row in in_force(earlier) if options.earlier and options.earlier.owns(row)]
    last_of_each_author = {row.author: content(row) for row in imported}
    return said in last_of_each_author.values()


def _is_part(part: Any, whole: Any) -> bool:
    return (
        (part.question, part.document_ids) == (whole.question, whole.document_ids)
        and part.label.kind == whole.label.kind
        and set(part.label.answers) <= set(whole.label.answers)
        and set(part.label.summary) <= set(whole.label.summary)
    )
