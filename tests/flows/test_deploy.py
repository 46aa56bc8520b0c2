import os
import subprocess
import sys
import time

import pytest
import requests

from bnqa.workspace import Workspace
from flows.exchange.importing import import_file
from flows.stages.translate import translate
from tests.support.builds import collect
from tests.support.cli import COMMAND
from tests.support.corpus import Corpus
from tests.support.mediawiki import free_port


def eventually(find, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return found


@pytest.mark.slow
def test_a_deployed_build_runs_on_demand_and_on_its_schedule(tmp_path):
    corpus = Corpus(pages=8, questions=8)
    values = corpus.write(tmp_path / "inputs") | {"simulated": True, "label": {"hints": 0}}
    workspace = Workspace.create(tmp_path / "workspace", values | {"run": {"workers": 1}})
    collect(workspace, translate)
    labels = corpus.write_labels(tmp_path / "labels.jsonl", corpus.questions)
    import_file(workspace, labels, verified=True)
    api = f"http://127.0.0.1:{(port := free_port())}/api"
    environment = os.environ | {
        "PREFECT_HOME": str(tmp_path / "prefect"),
        "PREFECT_WORKER_QUERY_SECONDS": "2",
        "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "2",
    }

    def listed(kind, **filters):
        return requests.post(f"{api}/{kind}/filter", json=filters).json()

    command = [*COMMAND, "deploy", "--workspace", workspace.root, "--port", str(port)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as deployed:
        try:
            assert deployed.stdout.readline().startswith("Deployed")
            names = {flow["id"]: flow["name"] for flow in listed("flows")}
            deployments = {names[one["flow_id"]]: one for one in listed("deployments")}
            assert {name: one["work_pool_name"] for name, one in deployments.items()} == {
                "self-train": "bnqa-gpu",
                **dict.fromkeys(
                    ["build", "collect", "baselines", "generate-questions", "release"], "bnqa"
                ),
            }
            nightly = deployments["build"]
            assert nightly["global_concurrency_limit"]["limit"] == 1
            (schedule,) = nightly["schedules"]
            assert (schedule["active"], schedule["schedule"]["cron"]) == (True, "0 3 * * *")

            watched = subprocess.run(
                [sys.executable, "-m", "prefect", "deployment", "run", "build/nightly", "--watch"],
                env=environment | {"PREFECT_API_URL": api},
                capture_output=True,
                text=True,
                timeout=400,
            )
            assert watched.returncode == 0, watched.stdout + watched.stderr
            assert (workspace.releases / "v0001" / "qa" / "train.parquet").exists()
            keys = {artifact["key"] for artifact in listed("artifacts")}
            assert {"funnel", "waiting-for-people", "release"} <= keys
            tasks = {task["name"].rpartition("-")[0] for task in listed("task_runs")}
            assert {"scan", "fetch", "self-train", "release"} <= tasks

            # The same schedule, changed from nightly to every half minute.
            requests.patch(
                f"{api}/deployments/{nightly['id']}/schedules/{schedule['id']}",
                json={"schedule": {"interval": 30}},
            ).raise_for_status()
            completed = {"state": {"type": {"any_": ["COMPLETED"]}}}
            eventually(
                lambda: any(
                    run["auto_scheduled"] for run in listed("flow_runs", flow_runs=completed)
                )
            )
            assert [folder.name for folder in workspace.releases.iterdir()] == ["v0001"]
        finally:
            deployed.terminate()
            deployed.communicate(timeout=60)
    with pytest.raises(requests.ConnectionError):
        requests.get(f"{api}/health")
