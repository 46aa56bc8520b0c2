"""What an entry's Bangla question does to an item's wording."""

from typing import Any, Literal

from msgspec.structs import replace

from annotation.exchange.entries import Entry
from annotation.exchange.identity import invited
from annotation.exchange.marks import wording_mark
from annotation.exchange.matching import NOT_BANGLA, LeftOut, Target
from annotation.exchange.options import TASKS, Options
from annotation.exchange.report import RETRACTED
from bnqa.bangla.text import has_bangla
from bnqa.records import TRUSTED, MadeBy
from bnqa.store.history import current_wording, standing_wordings
from bnqa.store.retractions.conditions import retracted_with_person
from bnqa.store.work import Wording

_HINT = " (--replace overrules it)"


def _checker(entry: Entry, target: Target, options: Options) -> MadeBy | None:
    """Who is said to have checked the question."""
    maker = options.made_by(entry.maker)
    is_edited = entry.wording_id and entry.wording_id != wording_mark(entry.question or "")
    if entry.wording_id and not (entry.verdict or is_edited):
        return None  # a batch's untouched row
    if options.verified:
        return "simulated" if maker == "simulated" else "human"
    if entry.verdict or is_edited or (target.is_own and entry.question_source == "native"):
        return maker
    return options.made_by(entry.checked_by) if entry.checked_by else None


def stated_wording(entry: Entry, target: Target, options: Options) -> Wording | None:
    """The wording or verdict that the entry gives, if any. Raises LeftOut."""
    text = entry.question or (target.item.question if entry.verdict and target.item else None)
    checker = _checker(entry, target, options)
    if not text or entry.text_id or target.is_copy or (entry.wording_id and not checker):
        return None
    action: Literal["proposed", "verified", "rejected"] = "proposed"
    if not (has_bangla(text) or target.spelling(text)):
        raise LeftOut(f"the translation “{text:.60}” {NOT_BANGLA}")
    if entry.verdict == "reject":
        if checker not in TRUSTED:
            raise LeftOut("a model cannot reject a translation")
        action = "rejected"
    elif checker in TRUSTED:
        action = "verified"
    made_by = checker if checker and action != "proposed" else options.made_by(entry.maker)
    author = options.author_of("human" if made_by == "human" else "model", entry.author)
    return Wording(
        key="",
        item_id=target.id,
        action=action,
        text=target.spelling(text) or text,
        made_by=made_by,
        author=author,
        reason=entry.reason if action == "rejected" else None,
    )


def new_wording(
    entry: Entry, wording: Wording, target: Target, options: Options
) -> tuple[Wording | None, str | None]:
    """The row to append, unless the store has it already, and a note if it does not count."""
    if not target.wordings:
        return wording, None
    standing, current = standing_wordings(target.wordings), current_wording(target.wordings)
    own = [row for row in standing if row.author == wording.author]
    if current and _already_states(current, wording):
        return None, None
    retracted = retracted_with_person(target.wordings)
    if any(row.author == wording.author and _already_states(row, wording) for row in retracted):
        return None, RETRACTED
    if own and _already_states(own[-1], wording) and not options.replace:
        return None, "the translation was imported before, and has been superseded" + _HINT
    note = None
    is_change = current and (current.text != wording.text or current.action == "rejected")
    if wording.made_by != "human" and is_change and _has_human_work(current, target):
        return None, "a model's translation cannot replace the one that a person worked on"
    blocker = current and _blocker(current, entry, wording, options)
    if blocker and wording.action != "proposed" and not options.replace:
        note = f"{blocker} stands{_HINT}"
        if current.action == "proposed":
            return None, note
        wording = replace(wording, action="proposed", reason=None)
    elif current_wording([*target.wordings, wording]) is not wording:
        note = "the translation does not replace the checked one, since it is unverified"
    elif current and not options.replace and _discards_answers(current, wording, target, options):
        return None, "the question stands, since people have answered it" + _HINT
    if note and any(row.text == wording.text for row in standing):
        return None, note
    return wording, note


def _blocker(current: Any, entry: Entry, wording: Wording, options: Options) -> str | None:
    """A person's work that the entry may not have seen. A file does not say how old it is."""
    is_same_author = current.author == wording.author or not invited(current.author)
    if current.made_by != "human" or (options.current.owns(current) and is_same_author):
        return None
    if current.action != "proposed":
        whose = "the author's other" if current.author == wording.author else "another person's"
        return f"{whose} verdict on the translation"
    if entry.wording_id and entry.wording_id != wording_mark(current.text):
        return "a translation that was imported after this batch was exported"
    return None


def _already_states(row: Any, wording: Wording) -> bool:
    if row.text != wording.text:
        return False
    is_as_trusted = row.made_by in ("human", wording.made_by)
    return wording.action == "proposed" or (row.action == wording.action and is_as_trusted)


def _answers(current: Any, target: Target) -> list[Any]:
    labels = (row for task in TASKS for row in target.standing(task))
    return [row for row in labels if row.made_by == "human" and row.question == current.text]


def _has_human_work(current: Any, target: Target) -> bool:
    return current.made_by == "human" or bool(_answers(current, target))


def _discards_answers(current: Any, wording: Wording, target: Target, options: Options) -> bool:
    """Whether answers from outside this import would stop counting."""
    is_change = wording.text != current.text or wording.action == "rejected"
    return is_change and not all(map(options.current.owns, _answers(current, target)))
