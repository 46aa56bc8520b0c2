"""The training and test sets that baselines run on: a release's, or SQuAD-style files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from bnqa.errors import UserError
from bnqa.formats.squad import COLUMNS, read_examples, to_example
from bnqa.formats.tables import Row, name_fields
from bnqa.formats.training_sets import read_training_set
from bnqa.records import ANSWER_TYPES, TRUSTED, Example, Label
from tasks.label.retrieval.passages import gold_spans, sentences_at
from tasks.label.selftrain.job import sample
from tasks.release.read import read_rows, splits_of


class Arms(NamedTuple):
    """The two training sets that show what a release's pseudo-labels add."""

    human: list[Example]
    mixed: list[Example]  # those and the models' labels
    pseudo_labels: int
    human_name: str


class Set(NamedTuple):
    name: str
    train: list[Example]
    test: list[Example]
    sources: Mapping[str, str] | None = None  # each of a release's rows' `label_source`
    arms: Arms | None = None


def _release_set(folder: Path, config: str) -> list[Set]:
    sources: dict[str, str] = {}

    def placed(split: str) -> Iterator[tuple[str, Row]]:
        for row in read_rows(folder, config, split):
            sources[row["id"]] = row["label_source"]
            yield f"{folder}, {config} row {row['id']}", row

    def examples(split: str) -> list[Example]:
        return [to_example(*pair) for pair in name_fields(placed(split), COLUMNS)]

    if not {"train", "test"} <= set(splits_of(folder, config)):
        return []
    return [Set(f"{folder.name} {config}", examples("train"), examples("test"), sources)]


def _answered(examples: Iterable[Example]) -> list[Example]:
    return [one for one in examples if one.label and one.label.kind in ANSWER_TYPES]


def _summarised(examples: Iterable[Example]) -> list[Example]:
    """A label without a summary gets its answer's sentence as the summary."""
    found = []
    for one in examples:
        own = one.label.summary if one.label else ()
        if summary := own or sentences_at(one, gold_spans(one)[:1]):
            found.append(replace(one, label=Label("summary_only", summary=summary)))
    return found


def _some(examples: list[Example], size: int) -> list[Example]:
    chosen = sample(map(str, range(len(examples))), size or len(examples), "baselines")
    return [examples[int(at)] for at in chosen]


def _arms(train: list[Example], sources: Mapping[str, str], size: int) -> Arms:
    """Each kind of label is sampled apart, or a small sample would hold hardly any of people's."""
    human = _some([one for one in train if sources[one.id] in TRUSTED], size)
    added = _some([one for one in train if sources[one.id] not in TRUSTED], size)
    is_whole = len(human) + len(added) == len(train)
    mixed = _some(train, 0) if is_whole else human + added  # the tables' own model, if it can be
    is_simulated = any(sources[one.id] == "simulated" for one in human)
    name = "labels that stand in for people's (simulated)" if is_simulated else "human labels"
    return Arms(human, mixed, sum(sources[one.id] == "pseudo" for one in added), name)


def _cut(sets: Sequence[Set], train_items: int, test_items: int) -> list[Set]:
    """Seeded samples, with every test article kept out of every training set."""
    sets = [one._replace(test=_some(one.test, test_items)) for one in sets]
    tested = {part for one in sets for e in one.test for part in (e.page, e.document.text)}

    cut = []
    for data in sets:
        train = [one for one in data.train if not {one.page, one.document.text} & tested]
        arms = _arms(train, data.sources, train_items) if data.sources else None
        cut.append(data._replace(train=_some(train, train_items), arms=arms))
    return [one for one in cut if one.train and one.test]


def read_sets(
    release: Path | None, files: Sequence[tuple[Path, Path]], train_items: int, test_items: int
) -> tuple[list[Set], list[Set]]:
    """The sets for question answering, the main one first, and those for summaries."""
    answers, summaries = [], []
    if release:
        answers += _release_set(release, "qa")
        summaries += _release_set(release, "sd-qbsum") + _release_set(release, "md-qbsum")
    for number, paths in enumerate(files, 1):
        train, test = list(chain(*read_training_set(paths[:1]))), read_examples(paths[1])
        name = paths[0].name.partition(".")[0]
        name += f" ({number})" * any(one.name == name for one in answers)
        answers.append(Set(name, _answered(train), _answered(test)))
        if not summaries:
            has_own = any(one.label and one.label.summary for one in test)
            name += "" if has_own else " (the answer's sentence)"
            summaries.append(Set(name, _summarised(train), _summarised(test)))
    answers, summaries = (_cut(sets, train_items, test_items) for sets in (answers, summaries))
    if not answers and not summaries:
        raise UserError("Baselines need labelled training and test items on different articles.")
    return answers, summaries
