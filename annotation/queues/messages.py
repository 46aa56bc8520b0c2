"""The requests and replies of the app's API. Offsets count code points."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from bnqa.records import Evidence, Label, LabelKind, SummarySpan, Task
from bnqa.store.schema.audit import Subject

Id = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z")]
Ids = Annotated[tuple[Id, ...], Meta(max_length=500)]
ItemId = Annotated[str, Meta(pattern=r"\A[^\x00]+\Z")]
Mark = Annotated[int, Meta(ge=1, le=5)]


class Action(Struct, frozen=True, kw_only=True, tag=str.lower, forbid_unknown_fields=True):
    """What a person did. The lease records what they were shown; a repeated `key` does nothing."""

    lease: Id
    key: Id
    seconds: Annotated[float, Meta(ge=0, le=86_400)] | None = None


class Accept(Action, frozen=True):
    text: Annotated[str, Meta(max_length=2_000)]


class Reject(Action, frozen=True):
    reason: Literal["unclear", "not_a_question", "untranslatable", "offensive"]


class Quote(Struct, frozen=True):
    """A span with the text that the browser saw there, so that a wrong offset is detected."""

    start: int
    end: int
    text: str


class Answer(Action, frozen=True):
    kind: LabelKind
    answers: Annotated[tuple[Quote, ...], Meta(max_length=20)] = ()
    summary: Annotated[tuple[SummarySpan, ...], Meta(max_length=2_000)] = ()


class Rate(Action, frozen=True):
    grammar: Mark
    relevance: Mark
    answerability: Mark


class Judge(Action, frozen=True):
    """An audit's verdict: whether each of the card's parts is right."""

    marks: Annotated[dict[Subject, bool], Meta(min_length=1)]


class Write(Action, frozen=True):
    text: Annotated[str, Meta(max_length=2_000)]


class Skip(Action, frozen=True):
    pass


class Undo(Action, frozen=True):
    pass


class Turn(Struct, frozen=True, forbid_unknown_fields=True):
    """One request saves an action, renews leases and takes the next items."""

    tab: Id | None = None  # leases belong to the browser tab that took them
    action: Accept | Reject | Answer | Rate | Judge | Write | Skip | Undo | None = None
    want: Annotated[int, Meta(ge=0, le=5)] = 0  # new cards
    holding: Ids = ()  # leases that the browser has already
    release: Ids = ()
    documents: Ids = ()  # those that it has already
    unskip: bool = False
    reopen: ItemId | None = None  # an item to show again, as it is now


class Opinion(Struct, frozen=True):
    author: str
    kind: LabelKind
    answers: list[str]
    summary: list[str]
    label: Label | None  # None where it was made on another revision of the text
    is_ruling: bool
    name: str | None = None  # for admins only


class LabelText(Struct, frozen=True):
    kind: LabelKind
    answers: list[str]
    summary: list[str]


class Feedback(Struct, frozen=True):
    """What a person sees after a practice item."""

    question: str
    task: Task
    is_right: bool
    given: LabelText
    right: LabelText
    note: str


class Verdict(Struct, frozen=True):
    """A person's wording of the question, or their rejection of it."""

    author: str
    action: str
    text: str
    reason: str | None


class Ruling(Struct, frozen=True):
    item: str
    task: Task
    question: str
    kind: LabelKind
    author: str
    made_at: float
    name: str | None


class Card(Struct, kw_only=True, omit_defaults=True):
    """An item as one screen shows it. It holds nothing that the person must not see."""

    lease: str
    item: str  # in an audit, the id of its card; in the Write queue, of its article
    task: Task
    question: str
    question_en: str | None
    title: str
    documents: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    ranking: tuple[tuple[int, int], ...] = ()
    suggestion: Label | None = None
    english: Evidence | None = None
    terms: tuple[str, ...] = ()  # the question's words, to search for without typing
    opinions: list[Opinion] = []
    passage: tuple[str, str, str] | None = None  # before, the answer, after
    lead: str | None = None  # the first lines, which are all that a writer sees
    parts: tuple[str, ...] = ()  # what an audit asks a verdict on
    prediction: Label | None = None
    is_practice: bool = False
    # Work that a save would replace, besides `opinions`.
    verdict: Verdict | None = None
    answered: int = 0  # labels that an edit of the question would make stale
    own_label: Opinion | None = None
    own_marks: dict[str, int] | None = None  # ratings, or an audit's verdict


# taken: what is left is on other people's screens. others: this person has seen all that is left.
State = Literal["open", "taken", "others", "done", "disqualified"]


class Reply(Struct, kw_only=True):
    held: list[str] = []  # every lease that the tab holds now
    cards: list[Card] = []
    reopened: Card | None = None
    documents: dict[str, Raw] = {}
    state: State = "open"
    skipped: int = 0
    feedback: Feedback | None = None
