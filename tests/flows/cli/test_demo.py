import subprocess
import sys
import zipfile

import pytest

from bnqa.records import DATASETS
from bnqa.settings.label import BASES
from tasks.release.manifest import read_manifest
from tasks.release.read import read_rows
from tests.support.cli import bnqa
from tests.support.models import tiny_encoder
from tests.support.needs import ROOT

MODELS = (
    *(f"LABEL__{name.upper()}" for name in BASES),
    "RELATED__MODEL",
    "TRANSLATE__SIMILARITY_MODEL",
)


@pytest.mark.slow
def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path, monkeypatch, prefect_server):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert wheel.read("flows/prefect.yaml") == (ROOT / "prefect.yaml").read_bytes()
        wheel.extractall(tmp_path / "site")
    monkeypatch.chdir(tmp_path)
    environment = prefect_server | {f"BNQA_{name}": tiny_encoder() for name in MODELS}
    done = bnqa("demo", env=environment | {"PYTHONPATH": str(tmp_path / "site")})
    release = tmp_path / "datasets/demo/releases/v0001"
    for dataset in DATASETS:
        rows = list(read_rows(release, dataset))
        predictors = {None} if dataset == "md-qbsum" else {None, "sample-model"}
        assert {row["predictor"] for row in rows} == predictors
    certificates = read_manifest(release).certificates
    assert [(one.subject, one.target, one.simulated) for one in certificates] == [
        ("qa", 0.7, True),
        ("sd-qbsum", 0.7, True),
    ]
    assert all(one.released > 30 and one.caught for one in certificates)
    assert "70% is below bnqa's default" in (release / "README.md").read_text(encoding="utf-8")
    assert "reader: step" in done.stderr
    for part in ("no Bangla page", "md-qbsum", "[pseudo]", "at least 70% right", "bnqa serve"):
        assert part in done.stdout


def test_the_demo_leaves_a_real_workspace_alone(workspace):
    done = bnqa("demo", "--workspace", workspace.root, check=False)
    assert "holds another workspace" in done.stderr
    assert not (workspace.root / "sample").exists()
