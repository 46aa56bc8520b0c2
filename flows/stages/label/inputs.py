"""What the labeller may learn from and label. Held-out pages stay out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace
from sqlalchemy import Connection, Select, select

from bnqa.batching import batched
from bnqa.records import TRUSTED, WRITTEN, Evidence, Example, Task
from bnqa.settings import Settings
from bnqa.store.examples import in_pool, is_askable, load_examples, select_items
from bnqa.store.retractions.reader import certified_mark, label_mark
from bnqa.store.schema.core import gold, items, labels, pages
from bnqa.store.schema.wiki import links
from bnqa.workspace import Workspace
from flows.runtime.run import Run, log
from flows.stages.label.certified import certified_answers
from flows.stages.leaks import read_leak_check, without_leaks
from tasks.label.selftrain.job import Job, in_english, sample

T = TypeVar("T")

_BATCH = 64
TASKS: tuple[Task, ...] = ("single", "multi")
# With fewer validation labels from the pool's own source, imported ones help out.
_ENOUGH_VALIDATION = 50
_MOST_VALIDATION = 1500


class Gold(NamedTuple):
    task: Task
    item_id: str
    page: str
    mark: str  # changes whenever the label does


# By use: train, imported, validation; and held_out, whatever its use.
Labelled = Mapping[str, Sequence[Gold]]


def find_gold(db: Connection, settings: Settings) -> Labelled:
    """Every settled label that has a use, by that use."""
    uses = ("train", "imported", "validation", "held_out")
    found: dict[str, list[Gold]] = {use: [] for use in uses}
    lent: list[Gold] = []
    columns = (
        *items.c["id", "origin"],
        *pages.c["title", "split"],
        *labels.c["key", "made_by", "suggestion_shown"],
    )
    for task in TASKS:
        query = select_items(task, *columns).where(
            gold.c.state == "settled", is_askable, items.c.question_source != "generated"
        )
        rows: Iterable[Sequence[Any]] = db.execute(query)
        for item_id, origin, page, split, key, made_by, was_led in rows:
            one = Gold(task, item_id, page, label_mark(key))
            is_own, is_trusted = origin in (settings.label.source, WRITTEN), made_by in TRUSTED
            if split != "train":
                found["held_out"].append(one)
            if not is_own and settings.label.imports == "ignore":
                continue
            if split == "train" and (is_trusted or not is_own):
                found["train" if is_own else "imported"].append(one)
            elif split == "validation" and is_trusted and not was_led:
                (found[split] if is_own else lent).append(one)
    for item_id, (page, label) in certified_answers(db, settings).items():
        found["train"].append(Gold("single", item_id, page, certified_mark(item_id, label)))
    if len(found["validation"]) < _ENOUGH_VALIDATION:
        found["validation"] += lent
    return found


def select_pool(task: Task, settings: Settings, *columns: Any) -> Select[Any]:
    """The items that may get a pseudo-label."""
    own = items.c.origin == settings.label.source
    return select_items(task, *columns).where(own, in_pool(task, settings))


def load(db: Connection, task: Task, ids: Sequence[str]) -> list[Example]:
    """Examples whose English answers have any known Bangla titles beside them."""
    examples = load_examples(db, task, ids)

    def titles(evidence: Evidence | None) -> list[str]:
        answers = evidence.short_answers if evidence else ()
        names = (answer.removeprefix("the ").removeprefix("The ") for answer in answers)
        return [name[:1].upper() + name[1:] for name in names]

    query = select(links.c.en_title, links.c.bn_title).where(links.c.bn_title.is_not(None))
    known = {
        english: bangla.partition(" (")[0]
        for batch in batched({title for one in examples for title in titles(one.evidence)})
        for english, bangla in db.execute(query.where(links.c.en_title.in_(batch)))
    }
    for at, one in enumerate(examples):
        if one.evidence and (
            more := [known[name] for name in titles(one.evidence) if name in known]
        ):
            answers = (*one.evidence.short_answers, *more)
            examples[at] = replace(one, evidence=replace(one.evidence, short_answers=answers))
    return examples


def map_items(
    run: Run, name: str, work: Callable[[list[Example]], T], task: Task, ids: Sequence[str]
) -> Iterator[tuple[list[Example], T]]:
    """A model's work on these items, a batch at a time."""

    def batches() -> Iterator[list[Example]]:
        for batch in batched(ids, _BATCH):
            with run.store.read() as db:
                examples = load(db, task, batch)
            yield examples

    done = 0
    for pair in run.map(name, work, batches(), place="model", total=-(-len(ids) // _BATCH)):
        yield pair
        done += len(pair[0])
        log.info("%s: %d of %d %s-document items", name, done, len(ids), task)


def make_job(db: Connection, workspace: Workspace, labelled: Labelled) -> Job:
    settings, label = workspace.settings, workspace.settings.label
    check, certified = read_leak_check(db, workspace), certified_answers(db, settings)

    def for_training(task: Task, ids: Sequence[str]) -> list[Example]:
        examples = load(db, task, ids)
        for at, one in enumerate(examples if task == "single" else ()):
            if one.id in certified:
                examples[at] = replace(one, label=certified[one.id][1])
        return without_leaks(db, check, examples)

    def english_of(ids: Sequence[str]) -> list[Example]:
        # In batches, so that their Bangla articles are not all in memory at once.
        examples = (one for batch in batched(ids, 2000) for one in for_training("single", batch))
        return [one for one in map(in_english, examples) if one]

    def ids_of(task: Task, *uses: str) -> list[str]:
        return [one.item_id for use in uses for one in labelled[use] if one.task == task]

    def pool_of(task: Task, size: int) -> list[Example]:
        ids = db.scalars(select_pool(task, settings, items.c.id)) if label.rounds else ()
        unlabelled = (one for one in ids if task == "multi" or one not in certified)
        return for_training(task, sample(unlabelled, size, "pool"))

    is_warm = label.imports == "warm-start" and bool(labelled["train"])
    uses = ("train",) if is_warm else ("train", "imported")
    query = select_items("single", items.c.id, items.c.evidence).where(
        pages.c.split == "train", is_askable, items.c.evidence.is_not(None)
    )
    answered = (row.id for row in db.execute(query) if row.evidence.short_answers)
    size = label.english_warm_start
    english = sample(answered, max(size, label.small_warm_start), "english")
    multi_items = label.round_items // 4 if ids_of("multi", "validation") else 0
    validation = (
        one
        for task in TASKS
        for one in load(db, task, sample(ids_of(task, "validation"), _MOST_VALIDATION, "check"))
    )
    return Job(
        train=[one for task in TASKS for one in for_training(task, ids_of(task, *uses))],
        validation=without_leaks(db, check, validation, "validation"),
        pool=pool_of("single", label.round_items) + pool_of("multi", multi_items),
        warm_start=english_of(english[:size])
        + for_training("single", ids_of("single", "imported") if is_warm else []),
        small_warm_start=english_of(english[size:]),
    )
