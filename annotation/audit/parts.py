"""The parts of a prediction that are judged and certified separately."""

from typing import Literal

from bnqa.audit.kinds import kind_in
from bnqa.keys import digest
from bnqa.records import Label, Task
from bnqa.store.schema.audit import Subject

AuditTask = Task | Literal["translation"]

SUBJECTS: dict[AuditTask, tuple[Subject, ...]] = {
    "translation": ("translation",),
    "single": ("qa", "sd-qbsum"),
    "multi": ("md-qbsum",),
}
QUEUE_OF = {"single": "audit", "multi": "audit-multi", "translation": "audit-translations"}
UNCERTIFIED = "audit-uncertified"  # the queue of the answers that no audit certifies


def kind_of(subject: Subject, label: Label | None) -> str | None:
    """None if the prediction has nothing for that subject."""
    return subject if subject == "translation" or label is None else kind_in(subject, label)


def part_key(
    subject: Subject, item_id: str, question: str, texts: tuple[str, ...], label: Label | None
) -> str:
    """Equal parts share their verdicts, whichever model made them."""
    if label is None:
        return digest(subject, item_id, question)
    content = (label.kind, label.answers) if subject == "qa" else label.summary
    return digest(subject, item_id, question, texts, content)


def parts_of(
    task: AuditTask, item_id: str, question: str, texts: tuple[str, ...], label: Label | None
) -> dict[str, str]:
    return {
        subject: part_key(subject, item_id, question, texts, label)
        for subject in SUBJECTS[task]
        if kind_of(subject, label)
    }
