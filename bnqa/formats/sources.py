"""Where rows come from: a file, or a program's own objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bnqa.formats.tables import Row


@dataclass(frozen=True)
class Records:
    """Rows as JSON would give them. Error messages call them by `name`."""

    name: str
    rows: Sequence[Row]

    def __str__(self) -> str:
        return self.name

    def placed(self) -> Iterator[tuple[str, Row]]:
        return ((f"{self.name}, row {number}", row) for number, row in enumerate(self.rows, 1))


Source = Path | Records
