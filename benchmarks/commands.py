"""Every command and deployed flow, start-up included, on a made-up workspace of any size.

The encoder is tiny and related documents are off, so these are bnqa's own costs: the models and
gathering have benchmarks of their own.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from pathlib import Path

from benchmarks.timing import timed
from bnqa.settings.label import BASES
from bnqa.workspace import Workspace
from tests.support import rivers
from tests.support.cli import COMMAND, bnqa
from tests.support.corpus import Corpus
from tests.support.files import jsonl
from tests.support.models import tiny_encoder
from tests.support.servers import free_port

MOST_ARTICLES = 30_000
STATUS_EVERY_SECONDS = 10

BEFORE_THE_BUILD = {
    "--help": "--help",
    "init": "init --workspace other",
    "doctor": "doctor",
    "nq": "nq inputs/nq",
}
AFTER_THE_BUILD = {
    "build, nothing new": "build",
    "import, translations": "import checked.jsonl --kind translations --verified",
    "import, labels": "import labels.jsonl --verified",
    "status": "status",
    "invite": "invite someone",
    "people": "people",
    "revoke": "revoke someone",
    "export": "export exported.jsonl",
    "export, a batch": "export batch.xlsx --batch answer",
    "bundle export": "bundle export job.zip",
    "self-train, the first": "self-train --force",
    "self-train, nothing new": "self-train",
    "release": "release",
    "release, nothing new": "release",
    "export, a release": "export qa.json --release workspace/releases/v0001 --split train",
    "import, a tenth more": "import more.jsonl --verified",
    "release, a tenth more": "release",
    "verify": "verify workspace/releases/v0002",
    "diff": "diff workspace/releases/v0001 workspace/releases/v0002",
    "backup": "backup backup.bnqa",
    "restore": "restore backup.bnqa --workspace restored",
    "bundle train": "bundle train job.zip --out result --reader {tiny} --small-reader {tiny} "
    "--summariser {tiny}",
    "bundle import": "bundle import result --workspace before-training",
    "baselines": "baselines --reader {tiny} --summariser {tiny} --train-items 50 --test-items 50",
    "train": "train squad.jsonl --out model",
    "predict": "predict model squad.jsonl",
    "evaluate": "evaluate squad.jsonl printed.jsonl",
}
FLOWS = (
    "build/nightly",
    "collect/on-demand",
    "self-train/gpu",
    "generate-questions/on-demand",
    "release/on-demand",
)


def prepare(questions: int) -> None:
    corpus = Corpus(min(questions * 30 // 38, MOST_ARTICLES), questions, sentences=20)
    values = corpus.write(Path("inputs").resolve())
    label = {"min_gold": questions, "hints": 0}
    settings = {"simulated": True, "related": {"documents": 1}, "label": label}
    Workspace.create(Path("workspace"), values | settings)
    corpus.write_labels(Path("labels.jsonl"), corpus.questions[::13])
    corpus.write_labels(Path("more.jsonl"), corpus.questions[1::130])
    pool = ({name: one[name] for name in ("id", "question_bn")} for one in corpus.questions[2::39])
    jsonl(Path("checked.jsonl"), *pool)
    rivers.write(Path("squad.jsonl"), rivers.rivers(0, max(questions // 100, 20)))


def run(commands: dict[str, str]) -> None:
    """Each one's output is left in `printed.jsonl` for the next."""
    for name, line in commands.items():
        with Path("output").open("w") as output:
            timed(name, *COMMAND, *line.format(tiny=tiny_encoder()).split(), stdout=output)
        Path("output").replace("printed.jsonl")
        if name == "bundle export":  # else the result would meet a model trained on its labels
            subprocess.run(["cp", "-r", "workspace", "before-training"], check=True)
            os.sync()


def first_build() -> None:
    waits = []
    with ThreadPoolExecutor(1) as thread:
        build = thread.submit(run, {"build, the first": "build"})
        while not wait([build], STATUS_EVERY_SECONDS).done:
            started = time.perf_counter()
            bnqa("status")
            waits.append(time.perf_counter() - started)
        build.result()
    if waits:
        waits.sort()
        print(f"status meanwhile: median {waits[len(waits) // 2]:.2f} s, slowest {waits[-1]:.2f} s")


def deployed_flows() -> None:
    """From asking for a run, which has nothing new to do, to hearing that it has ended."""
    port, started = free_port(), time.perf_counter()
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, "deploy", "--port", str(port)], **quiet) as deployed:
        try:
            assert deployed.stdout.readline().startswith(b"Deployed")
            print(f"deploy, until it is ready: {time.perf_counter() - started:.2f} s", flush=True)
            env = os.environ | {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api"}
            for flow in FLOWS:
                watch = "deployment", "run", flow, "--watch", "--watch-interval", 1
                timed(flow, sys.executable, "-m", "prefect", *watch, env=env)
        finally:
            deployed.terminate()
            deployed.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=38_000)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, for profiling later")
    options = parser.parse_args()
    os.environ |= {f"BNQA_LABEL__{name.upper()}": tiny_encoder() for name in BASES}
    os.environ |= {"BNQA_LABEL__MAX_STEPS": "20", "BNQA_WORKSPACE": "workspace"}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        os.chdir(folder)
        # In a process of its own, or its memory would count as each command's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(prepare, options.questions).result()
        run(BEFORE_THE_BUILD)
        first_build()
        run(AFTER_THE_BUILD)
        deployed_flows()


if __name__ == "__main__":
    main()
