"""What an import did, or the faults that stopped it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from bnqa.errors import UserError

SHOWN = 20
MAX_COLUMNS = 100  # that are named as ignored
RETRACTED = "it was retracted with its author (`bnqa retract --undo` brings it back)"


@dataclass
class Report:
    """rows = imported + unchanged + superseded + empty + left_out."""

    file: str
    name: str
    dry_run: bool
    rows: int = 0
    imported: int = 0
    unchanged: int = 0
    superseded: int = 0
    empty: int = 0
    left_out: int = 0
    made_by: Counter[str] = field(default_factory=Counter)
    new_items: int = 0
    labels: int = 0
    corrections: int = 0
    reattributed: int = 0
    overruled: int = 0
    repaired: int = 0
    translations: Counter[str] = field(default_factory=Counter)
    ignored_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    causes: Counter[str] = field(default_factory=Counter)  # of leaving rows out
    findings: list[str] = field(default_factory=list)  # about the file as a whole

    def ignore(self, columns: Iterable[str]) -> None:
        room = len(self.ignored_columns) < MAX_COLUMNS
        self.ignored_columns += [one for one in columns if room and one not in self.ignored_columns]

    def note(self, place: str, text: str) -> None:
        self.notes.append(f"{place.removeprefix(f'{self.file}, ')}: {text}")

    def note_overruled(self, place: str, text: str) -> None:
        self.overruled += 1
        self.note(place, text)

    def lines(self) -> list[str]:
        done = "would be imported (dry run)" if self.dry_run else "imported"
        counts = {
            "new items": self.new_items,
            "labels": self.labels,
            "labels that correct the same author's (use --author for another person's file)": (
                self.corrections
            ),
            "rows that were first imported as another maker's": self.reattributed,
            "labels and translations that do not count, since other work stands": self.overruled,
            "wrong offsets repaired": self.repaired,
            "translations verified": self.translations["verified"],
            "translations rejected": self.translations["rejected"],
            "translations unverified (use --verified if a person checked them)": (
                self.translations["proposed"]
            ),
        }
        makers = {
            "human": "people's work (use --made-by model if it is not)",
            "simulated": "a model's work, which stands in for people's in this simulated workspace",
            "model": "a model's work (use --made-by human if it is not)",
        }
        more = len(self.notes) - SHOWN
        superseded = f"{self.superseded:,} superseded, " if self.superseded else ""
        ignored = ", ".join(self.ignored_columns[:MAX_COLUMNS])
        return [
            f"{self.file} as “{self.name}”: {self.rows:,} rows, {self.imported:,} {done}, "
            f"{self.unchanged:,} there already, {superseded}{self.empty:,} empty, "
            f"{self.left_out:,} left out.",
            *(f"  {count:,} rows taken as {makers[who]}" for who, count in self.made_by.items()),
            *(f"  {count:,} {what}" for what, count in counts.items() if count),
            *(f"  {count:,} left out: {cause}" for cause, count in self.causes.most_common()),
            *([f"  ignored columns: {ignored}"] if ignored else []),
            *(f"  {note}" for note in self.notes[:SHOWN]),
            *([f"  and {more:,} more notes, which --json lists"] if more > 0 else []),
            *self.findings,
        ]


class Faults:
    """Faults that stop an import. They are collected so that one edit can fix them all."""

    def __init__(self) -> None:
        self._faults: list[str] = []

    def add(self, place: str, fault: object) -> None:
        self._faults.append(f"{place}: {fault}.")
        if len(self._faults) == SHOWN:
            self.stop_if_any()

    def stop_if_any(self) -> None:
        if self._faults:
            rest = " The rest was not checked." if len(self._faults) == SHOWN else ""
            raise UserError("\n".join([*self._faults, f"Nothing was imported.{rest}"]))
