import zipfile

from tasks.label.selftrain.bundle import read_bundle
from tests.support.needs import ROOT


def test_a_bundle_from_0_3_0_opens_whole_and_trains_no_small_reader(tmp_path):
    with zipfile.ZipFile(tmp_path / "job.zip", "w") as file:
        file.write(ROOT / "tests/formats/1/bundle.json", "bundle.json")
    job, settings, unlabelled = read_bundle(tmp_path / "job.zip")
    assert (len(job.train), len(job.warm_start), len(unlabelled)) == (2, 1, 1)
    assert (settings.passages, settings.small_reader) == (5, "")
