"""What a release is made from, and the reasons for which a label stays out of it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from bnqa.keys import Split
from bnqa.records import ANSWER_TYPES, OWN_ORIGINS, Label
from bnqa.settings.release import ReleaseSettings

GENERATED = "qa-generated"
NOT_BLIND = "label made with a suggestion, on a held-out page"


class Candidate(Struct, frozen=True, gc=False):
    """An item's gold label for one task, or one of its pseudo-labels."""

    id: str
    target: str  # the task of a label; the dataset of a pseudo-label
    label: Label | None
    document_ids: tuple[str, ...] | None
    article: str | None  # the id of the item's own document
    origin: str
    question_source: str
    question: str
    question_en: str | None
    verified_by: str | None
    askable: bool
    split: Split
    state: str
    source: str | None  # who made the label, or "pseudo"
    suggestion: str | None  # "confirmed" in an audit, or "shown" while the label was made
    confidence: float | None = None
    round: int | None = None
    predictor: str | None = None
    batch: str | None = None  # of the audit that certified the pseudo-label
    translation_batch: str | None = None  # of the one that certified its unverified translation
    is_mistranslated: bool = False  # by an auditor's verdict

    @property
    def is_generated(self) -> bool:
        """A model wrote the question, here or in the workspace that it was imported from."""
        return "generated" in (self.origin, self.question_source)


class Text(Struct, frozen=True, gc=False):
    """The parts of a document that a release holds."""

    text: str
    utf8: bytes  # of the text
    title: str
    url: str | None
    revision_id: int | None
    license: str | None


class Policy(Struct, frozen=True):
    settings: ReleaseSettings
    simulated: bool
    simulated_batches: frozenset[str] = frozenset()

    def accepts(self, batch: str | None) -> bool:
        """A simulated auditor's certificate counts only in a simulated workspace."""
        return self.simulated or batch not in self.simulated_batches

    @property
    def trusted(self) -> tuple[str, ...]:
        """Whose labels and checks count as people's."""
        return ("human", "simulated") if self.simulated else ("human",)

    @property
    def origins(self) -> tuple[str, ...]:
        return (*OWN_ORIGINS, *self.settings.imports)


_UNSETTLED = {
    "disputed": "labels disagree",
    "unsure": "labelled as unsure",
    "stale": "question edited after labelling",
    "leaking": "a document mirrors a held-out page",
}
# A native question is a person's own wording, and needs no check.
_UNVERIFIED = {"translated": "translation not verified", "generated": "question not verified"}
_FAULTY = {"wrong_page": "labelled as the wrong page", "bad_question": "labelled as a bad question"}


def with_exclusions(
    siblings: Sequence[Candidate], policy: Policy
) -> Iterator[tuple[str, Candidate, str | None]]:
    """Each (dataset, candidate) of one item, with the reason if it is excluded."""
    kinds = [one.label.kind for one in siblings if one.label and one.target in ("single", "qa")]
    for candidate in siblings:
        for dataset in _datasets(candidate):
            reason = _provenance(candidate, policy) or _content(dataset, candidate, kinds)
            yield dataset, candidate, reason


def _datasets(candidate: Candidate) -> tuple[str, ...]:
    if candidate.is_generated and candidate.target in ("single", "qa"):
        return (GENERATED,)
    tasks = {"single": ("qa", "sd-qbsum"), "multi": ("md-qbsum",)}
    return tasks.get(candidate.target, (candidate.target,))


def _provenance(candidate: Candidate, policy: Policy) -> str | None:
    if candidate.origin not in policy.origins:
        return "import not named in release.imports"
    if not candidate.askable:
        return "question rejected or dropped"
    if candidate.label is None:
        return _UNSETTLED[candidate.state]
    if candidate.source == "simulated" and not policy.simulated:
        return "simulated label in a real workspace"
    if not policy.accepts(candidate.batch):
        return "certified by a simulated auditor in a real workspace"
    if candidate.split != "train" and candidate.is_generated:
        return "generated question on a held-out page"
    if candidate.split != "train" and candidate.source not in policy.trusted:
        return "model's label on a held-out page"
    if candidate.split != "train" and candidate.suggestion:
        return NOT_BLIND
    if candidate.verified_by in policy.trusted:
        return None
    if candidate.is_mistranslated:
        return "translation judged wrong"
    if policy.settings.unverified_translations or has_certified_translation(candidate, policy):
        return None
    return _UNVERIFIED.get(candidate.question_source)


def has_certified_translation(candidate: Candidate, policy: Policy) -> bool:
    """Whether its question depends on a certificate, since no person has verified it."""
    batch = candidate.translation_batch
    is_unverified = candidate.split == "train" and candidate.verified_by not in policy.trusted
    return batch is not None and is_unverified and policy.accepts(batch)


def _content(dataset: str, candidate: Candidate, kinds: Sequence[str]) -> str | None:
    """`kinds` are those of the item's single-document labels."""
    label = candidate.label
    assert label is not None
    for kind in (label.kind, *kinds):
        if kind in _FAULTY:
            return _FAULTY[kind]
    if dataset in ("qa", GENERATED):
        return None if label.kind in ANSWER_TYPES else "summary only"
    if candidate.is_generated:
        return "summary for a generated question"
    if label.kind == "none" or (dataset == "sd-qbsum" and "none" in kinds):
        return "unanswerable"
    return None if label.summary else "no summary given"
