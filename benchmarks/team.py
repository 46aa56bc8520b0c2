"""Does a careless member of a simulated team come last within 50 items, under default settings?

python -m benchmarks.team [RUNS] [FIRST SEED]
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from annotation.team.quality.figures import quality_by_person
from annotation.team.retracting import retract
from bnqa.store.identity import STORE_FILE
from bnqa.store.retractions.scope import Scope
from bnqa.workspace import Workspace
from tests.support.team import Habit, Team, add_checks, add_rivers, settled_accuracy

ITEMS = 50
CHECKS = (0, 3, 20)
HONEST = {"A": Habit(slips=0.05), "B": Habit(slips=0.1), "C": Habit(slips=0.15)}
LATE = "Guesses, after 100 good items"
CARELESS = {
    "Guesses": Habit("guess", 1),
    "Always says that there is no answer": Habit("none", 1),
    "Guesses on half of the items": Habit("guess", 0.5),
    "Guesses on half, in a hurry": Habit("guess", 0.5, hurries=True),
    "Accepts every suggestion": Habit("accept", 1),
    "Accepts every suggestion, in a hurry": Habit("accept", 1, hurries=True),
    LATE: Habit("guess", 1),
    "Control: nobody is careless": Habit(),
}


def template(root: Path, checks: int) -> Path:
    workspace = Workspace.create(root, {})
    with workspace.store.write() as db:
        add_rivers(db, 0, 160, suggested=True)
        add_checks(db, checks, suggested=True)
    workspace.store.close()
    return root / STORE_FILE


def run(store: Path, root: Path, name: str, seed: int) -> tuple[float, ...]:
    root.mkdir()
    shutil.copy(store, root)
    workspace = Workspace.create(root, {})
    habits = HONEST | {"careless": CARELESS[name]}
    team = Team(workspace, habits, seed)
    team.work(habits | {"careless": Habit()}, 100 if name == LATE else 0)
    team.work(habits, ITEMS)
    with workspace.store.read() as db:
        people = quality_by_person(db)
    low = {one.name for one in people if one.standing == "low"}
    before = settled_accuracy(workspace)
    retract(workspace, Scope(author=team.authors["careless"]))
    after = settled_accuracy(workspace)
    workspace.store.close()
    return people[-1].name == "careless", "careless" in low, bool(low & set(HONEST)), before, after


def main(runs: int = 40, first: int = 0) -> None:
    print("| Member | Checks | Last | Called low | Another called low | Accuracy | Retracted |")
    with tempfile.TemporaryDirectory() as folder:
        stores = {checks: template(Path(folder, f"{checks}"), checks) for checks in CHECKS}
        for name in CARELESS:
            for checks, store in stores.items():
                found = []
                for seed in range(first, first + runs):
                    with tempfile.TemporaryDirectory() as scratch:
                        found.append(run(store, Path(scratch, "run"), name, seed))
                means = " | ".join(f"{fmean(column):.0%}" for column in zip(*found, strict=True))
                print(f"| {name} | {checks} | {means} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
