import shutil

import pandas as pd
import pytest
from sqlalchemy import select

from bnqa.errors import UserError
from bnqa.formats.training_sets import read_training_set
from bnqa.settings.label import LabelSettings
from bnqa.store.schema.core import pages
from flows.stages.release.exporting import export_release
from tasks.label.selftrain.standalone import hold_back
from tasks.questions.reading import read_targets
from tests.support import rivers
from tests.support.cli import bnqa
from tests.support.files import jsonl
from tests.support.needs import ROOT
from tests.support.releases import ESSAY, FAIR, released, rows_of

OLD = ROOT / "tests/formats/1/release"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released(tmp_path_factory.mktemp("workspace"))


@pytest.mark.parametrize("is_old", [False, True])
def test_a_whole_release_gives_each_training_item_one_label_a_task(release, is_old):
    folder = OLD if is_old else release
    paths = [path for name in ("qa", "sd-qbsum", "md-qbsum") for path in (folder / name).iterdir()]
    examples, by_models = read_training_set(paths)
    assert [(one.id, one.label.kind, len(one.label.summary)) for one in by_models] == [
        ("poet", "span", 1)
    ]
    found = {(one.id, one.label.kind, len(one.label.summary)) for one in examples}
    assert found == {("river", "span", 1), ("fort", "yes", 1), ("river", "summary_only", 2)}
    multi = examples[-1]
    assert multi.documents[2].text == ESSAY.text
    assert multi.summary_text(multi.label) == rows_of(folder, "md-qbsum", "train")[0]["summary"]


def test_a_held_out_file_is_refused_renamed_saved_again_or_exported(release, tmp_path):
    test = release / "qa/test.parquet"
    pd.read_parquet(test).to_parquet(tmp_path / "test-00000-of-00001.parquet")
    shutil.copy(test, tmp_path / "train.parquet")
    for name in ("a.json", "b.csv"):
        export_release(release, tmp_path / name, config="qa", split="test")
    for path in (test, OLD / "qa/validation.parquet", *tmp_path.iterdir()):
        with pytest.raises(UserError, match="validation or test pages, which are never trained on"):
            read_training_set([path])
        with pytest.raises(UserError, match="never trained on"):
            read_targets(path, questions=True, training=True)


def test_another_files_rows_on_a_held_out_page_are_left_out_and_counted(release, tmp_path):
    asked = {"question": "কী?", "answer": "উৎসব", "split": "test"}
    rows = asked | {"id": "same", "context": FAIR.text}, asked | {"id": "own", "context": "উৎসব"}
    paths = [jsonl(tmp_path / "other.jsonl", *rows), release / "qa/test.parquet"]
    assert [one.id for one in read_training_set(paths).examples] == ["own"]
    done = bnqa(
        "train",
        *paths,
        "--out",
        tmp_path / "out",
        "--reader",
        tmp_path,
        "--small-reader=",
        "--summariser",
        tmp_path,
        check=False,
    )
    assert f"Left out 2 rows on the validation and test pages of {paths[1]}" in done.stderr


def test_an_imported_test_file_stays_held_out(release, workspace):
    bnqa("import", release / "qa/test.parquet", "--workspace", workspace.root)
    with workspace.store.read() as db:
        assert db.scalars(select(pages.c.split)).all() == ["test"]


def test_pseudo_labels_are_trained_on_and_certify_nothing():
    people, pseudo = rivers.rivers(0, 20), rivers.rivers(20, 60)
    job, calibration = hold_back(people, LabelSettings(), pseudo)
    held = {one.page for one in job.validation + calibration}
    assert len(held) == 6
    assert held <= {one.page for one in people}
    assert {one.page for one in job.train} >= {one.page for one in pseudo}
