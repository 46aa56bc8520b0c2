import json

import pytest
from typer.testing import CliRunner

from bnqa.records import Label
from bnqa.workspace import Workspace
from flows.cli import app
from flows.runtime.run import Run
from flows.stages.release.stage import release
from tasks.evaluate.baseline_sets import Arms, Set, read_sets
from tasks.evaluate.pseudo_label_gain import compare
from tests.support import rivers
from tests.support.releases import add_pseudo
from tests.support.seed import add_item, add_label, article

HUMAN, PSEUDO = rivers.rivers(0, 1), rivers.rivers(1, 3)
ARMS = Arms(HUMAN, HUMAN + PSEUDO, len(PSEUDO), "human labels")


def compared(alone, mixed):
    data = Set("v0001 qa", ARMS.mixed, rivers.rivers(100, 100 + len(alone) // 4))
    return compare(data, ARMS, "model", lambda train: alone if train is HUMAN else mixed)


def test_pairing_shows_a_small_gain_among_articles_that_differ_widely():
    alone = [0.9 * (at // 4 % 2) for at in range(80)]
    better = [one + 0.05 for one in alone]
    result = compared(alone, better)
    assert (result["gain"], result["gain_interval"], result["verdict"]) == (5, [5, 5], "yes")
    assert result["sentence"] == (
        "Yes: on v0001 qa with model, adding 8 pseudo-labels to 4 human labels raises F1 "
        "from 45.0 to 50.0."
    )
    assert compared(better, alone)["sentence"].startswith("No: ")


@pytest.mark.parametrize(
    ("mixed", "start"),
    [([1.0] * 4 + [0.0] * 76, "Not shown: "), ([1.0] * 8, "Too few test articles to tell (2,")],
)
def test_a_gain_on_one_or_two_articles_shows_nothing(mixed, start):
    result = compared([0.0] * len(mixed), mixed)
    assert result["gain"] > 0
    assert (result["verdict"], result["sentence"][: len(start)]) == ("unclear", start)


@pytest.fixture(scope="module")
def with_pseudo_answers(tmp_path_factory):
    """People labelled 1 training article and 12 test articles; 40 have pseudo-labelled answers."""
    workspace = Workspace.create(tmp_path_factory.mktemp("workspace"), {})
    with workspace.store.write() as db:
        for number in range(53):
            for one in rivers.river(number)[:3]:
                text, is_test = article(one.page, one.document.text), number > 40
                add_item(db, one.id, one.question, text, split="test" if is_test else "train")
                if is_test or number == 0:
                    add_label(db, one.id, one.label)
                else:
                    add_pseudo(db, one.id, "qa", Label("span", one.label.answers))
    return release(Run(workspace))


def test_a_sample_keeps_peoples_labels_in_both_arms(with_pseudo_answers):
    ((whole,), _), ((cut,), _) = (read_sets(with_pseudo_answers, [], size, 0) for size in (0, 10))
    assert whole.arms.mixed == whole.train
    assert {one.id for one in cut.arms.human} == {"0-0", "0-1", "0-2"}
    assert (len(cut.arms.mixed), cut.arms.pseudo_labels) == (13, 10)


def test_baselines_say_whether_the_pseudo_labels_help(with_pseudo_answers, tmp_path):
    settings = rivers.settings()
    models = [f"--{name}={settings[name]}" for name in ("reader", "summariser")]
    command = ["baselines", f"--release={with_pseudo_answers}", f"--out={tmp_path}", *models]
    command += [f"--set={name}={value}" for name, value in settings.items()]

    tables = CliRunner().invoke(app, command, catch_exceptions=False).stdout

    results = json.loads((tmp_path / "baselines.json").read_text())
    answers, _ = results["pseudo_labels"]
    assert (answers["verdict"], answers["human_labels"]) == ("yes", 3)
    assert answers["mixed_f1"] == results["answers"][-1]["scores"]["f1"]
    assert f"- {answers['sentence']}\n- v0001 sd-qbsum has no pseudo-labels" in tables
