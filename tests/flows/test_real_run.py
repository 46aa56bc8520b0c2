import pytest

from benchmarks.real_run import real_run
from tasks.release.read import read_rows
from tests.support import rivers
from tests.support.needs import data


@pytest.mark.slow
def test_real_input_reaches_a_release_and_a_second_build_does_nothing(
    tmp_path, prefect_server, monkeypatch
):
    data("nq")
    monkeypatch.setenv("PREFECT_API_URL", prefect_server["PREFECT_API_URL"])
    settings = {
        "translate": {"similarity_model": ""},
        "related": {"model": ""},
        "label": rivers.settings(precision=0, max_steps=4, hints=4),
        "release": {"imports": {"tydi-bn-train": "Apache-2.0"}},
    }
    result = real_run(tmp_path / "workspace", tmp_path, settings, size=24)
    assert (result["pages fetched again"], result["second build changed"]) == (0, False)
    assert result["link requests"] == 1
    stages = {stage["name"]: stage for stage in result["status"]["funnel"]}
    assert stages["scan"]["entered"] == 5 + 24 + 24
    assert stages["verify"]["passed"] == 24
    rows = list(read_rows(tmp_path / "workspace/releases" / result["status"]["release"]["version"]))
    assert {(row["origin"], row["label_source"]) for row in rows} == {
        ("nq", "simulated"),
        ("nq", "pseudo"),
        ("tydi-bn-train", "human"),
    }
