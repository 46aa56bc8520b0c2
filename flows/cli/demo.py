"""The whole pipeline on the bundled sample, by the same flows as `bnqa build`."""

import shutil
import sys
from importlib.resources import as_file, files
from itertools import islice
from pathlib import Path
from typing import Any

from annotation.exchange.importing import import_file
from annotation.exchange.predictions.importing import import_predictions
from bnqa.errors import UserError
from bnqa.records import DATASETS
from bnqa.store.identity import STORE_FILE
from bnqa.workspace import SETTINGS_FILE, Workspace
from flows.cli.demo_auditor import simulate_audit
from flows.cli.report import print_status
from flows.cli.status import status_of
from flows.runtime.run import log
from flows.runtime.server import prefect_api
from tasks.release.read import read_rows

SETTINGS: dict[str, Any] = {
    "simulated": True,
    "nq": {"sources": ["sample/nq-sample.jsonl.gz"]},
    "wiki": {"titles": "sample/titles.tsv", "pages": "sample/pages"},
    "splits": {"validation": 0.1, "test": 0.1},  # the sample has few pages
    "translate": {"file": "sample/translations.csv"},
    # A hundred predictions are too few to certify at the default of 0.9.
    "label": {"min_gold": 20, "precision": 0.7, "rounds": 1, "round_items": 16}
    | {"max_steps": 30, "english_warm_start": 0},
}
PREDICTOR = "sample-model"
# What people would do between two builds.
IMPORTS: dict[str, Any] = {
    "checked.jsonl": "translations",
    "labels.jsonl": "labels",
    "summaries.jsonl": "labels",
}


def run_demo(folder: Path) -> None:
    workspace = _demo_workspace(folder)
    with prefect_api(workspace.prefect_home):
        from flows import pipeline

        pipeline.collect(str(workspace.root))
        for name, kind in IMPORTS.items():
            report = import_file(
                workspace, workspace.path(f"sample/{name}"), kind=kind, verified=True
            )
            for line in report.lines():
                log.info("%s", line)
        _audit_predictions(workspace)
        pipeline.build(str(workspace.root))
    print_status(workspace, next_step=False)
    _print_rows(workspace)
    # `make demo` runs it from an environment that is not activated.
    program = "bnqa" if shutil.which("bnqa") else Path(sys.executable).with_name("bnqa")
    print(f"\nNext, try the web app:\n  {program} invite NAME --role admin --workspace {folder}")
    print(f"  {program} serve --workspace {folder}")


def _audit_predictions(workspace: Workspace) -> None:
    """The reader has too few labels to pass an audit, so the sample has a model's predictions."""
    sample = workspace.path("sample")
    for line in import_predictions(workspace, sample / "predictions.jsonl", name=PREDICTOR).lines():
        log.info("%s", line)
    with workspace.exclusive():
        verdicts = simulate_audit(workspace, PREDICTOR, sample / "answer-key.jsonl")
    log.info("A simulated auditor gave %d verdicts.", verdicts)


def _demo_workspace(folder: Path) -> Workspace:
    is_new = not (folder / SETTINGS_FILE).exists()
    refusal = UserError(f"{folder} holds another workspace. Give the demo a folder of its own.")
    if is_new and any((folder / name).exists() for name in (STORE_FILE, "sample")):
        raise refusal
    workspace = Workspace.create(folder, SETTINGS) if is_new else Workspace.open(folder)
    if not workspace.settings.simulated or workspace.settings.wiki.pages != "sample/pages":
        raise refusal
    with as_file(files("bnqa") / "sample") as sample:
        shutil.copytree(sample, workspace.root / "sample", dirs_exist_ok=True)
    return workspace


def _print_rows(workspace: Workspace) -> None:
    release = status_of(workspace).release or {}
    for dataset in (name for name in DATASETS if name in release.get("rows", ())):
        rows = list(read_rows(workspace.releases / release["version"], dataset))
        print(f"\n{dataset}")
        for row in islice({row["label_source"]: row for row in rows}.values(), 2):
            answer = row.get("summary") or ", ".join(row["answers"]["text"]) or row["answer_type"]
            print(f"  [{row['label_source']}] {row['question']}\n      {answer}")
