"""Build, audit and release, with a server that replays a large chat model's recorded answers."""

import pytest

from bnqa.metrics import is_right
from bnqa.workspace import Workspace
from tasks.label.chat.prompt import TEMPLATE
from tasks.release.manifest import read_manifest
from tasks.release.read import read_rows
from tests.support import auditing, chat
from tests.support.cli import bnqa
from tests.support.corpus import Corpus

pytestmark = pytest.mark.slow

KEY = "sk-a-made-up-key"
TARGET = 0.75  # low enough that the audit passes in whatever order it draws


def test_replayed_answers_are_certified_and_released_without_the_key(tmp_path):
    values = Corpus(pages=1, questions=2).write(tmp_path / "inputs")
    values["related"] |= {"documents": 1}
    values["label"] = {"precision": TARGET, "hints": 0, "min_gold": 1000}
    server = chat.ChatServer(None, faults=[chat.error(429, f"Slow down, {KEY}")])
    with chat.chat_settings(server, model="replayed:v1") as table:
        workspace = Workspace.create(tmp_path / "workspace", values | {"chat": table})
        recorded = chat.recorded_answers()
        pairs = chat.seed_copies(workspace, recorded, len(recorded))
        server.model = chat.replaying({question: row for question, (_, row) in pairs.items()})
        built = bnqa("build", "--workspace", workspace.root, env={"BNQA_CHAT__KEY": KEY})

    def is_right_answer(question, answers):
        example, _ = pairs[question]
        return bool(answers) and is_right(answers[0], example.answer_texts(example.label))

    def says(card):
        return is_right_answer(card.question, pairs[card.question][0].answer_texts(card.label))

    auditing.audit_to_the_end(workspace, says=says)
    bnqa("release", "--workspace", workspace.root)
    bnqa(
        "backup",
        workspace.root / "saved.bnqa",
        "--workspace",
        workspace.root,
        env={"BNQA_CHAT__KEY": KEY},
    )

    release = max(workspace.releases.glob("v*"))
    pseudo = [row for row in read_rows(release, "qa") if row["label_source"] == "pseudo"]
    right = sum(is_right_answer(row["question"], row["answers"]["text"]) for row in pseudo)
    # An unlucky order needs more verdicts, and a judged row is no pseudo-label.
    assert len(pseudo) > 20 and right >= TARGET * len(pseudo)
    assert {row["predictor"] for row in pseudo} == {"chat"}
    assert read_manifest(release).chat == [
        {"job": "labelling", "model": "replayed:v1", "prompt": TEMPLATE.template}
    ]
    assert "replayed:v1" in (release / "README.md").read_text("utf-8")
    assert server.requests[0]["headers"]["Authorization"] == f"Bearer {KEY}"
    assert "Slow down, ***" in built.stderr and any(workspace.prefect_home.iterdir())
    files = (path for path in workspace.root.rglob("*") if path.is_file())
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []
