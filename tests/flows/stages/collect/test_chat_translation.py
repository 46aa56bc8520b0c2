import json
import logging

import pytest
from sqlalchemy import select

from bnqa.errors import ServiceError, UserError
from bnqa.store.schema.core import items
from flows.runtime.run import Run
from flows.stages.collect.translate import translate
from flows.stages.release.background import read_background
from tasks.release.manifest import Statement
from tasks.translate.chat import TEMPLATE
from tests.support.builds import reconfigured
from tests.support.chat import ChatServer, chat_settings, error, question_in
from tests.support.seed import add_item, article


@pytest.fixture
def run_with(workspace):
    with workspace.store.write() as db:
        for number, split in enumerate(["train", "train", "test"]):
            page = article(f"নদী {number}", "গোপন লেখা।")
            add_item(db, str(number), None, page, split=split, en_title=f"River {number}")

    def run(server, **values):
        with chat_settings(server, **values) as chat:
            translate(Run(reconfigured(workspace, {"chat": chat, "translate": {"chat": True}})))
        with workspace.store.read() as db:
            return {row.id: (row.question, row.verified_by) for row in db.execute(select(items))}

    return run


def translator(prompt):
    question = question_in(prompt)
    return json.dumps({"translation": question if "1" in question else f"প্রশ্ন {question[-2]}?"})


def test_questions_are_translated_with_their_titles_and_await_verification(
    run_with, caplog, monkeypatch
):
    monkeypatch.setattr(logging.getLogger("bnqa"), "propagate", True)
    server = ChatServer(translator)
    with caplog.at_level(logging.INFO, "bnqa"):
        found = run_with(server)
    assert found == {"0": ("প্রশ্ন 0?", None), "1": (None, None), "2": ("প্রশ্ন 2?", None)}
    assert "3 questions to translate, about" in caplog.text
    (held_out,) = (prompt for prompt in server.prompts if "Question 2?" in prompt)
    assert '"River 2"' in held_out and '"নদী 2"' in held_out and "গোপন" not in held_out
    assert run_with(server) == found
    assert len(server.prompts) == 4  # the reply in English was retried once


def test_a_fault_leaves_the_rest_waiting(run_with):
    server = ChatServer(translator, faults=[None, error(401, "no")])
    with pytest.raises(ServiceError, match="refused the key"):
        run_with(server, concurrency=1)
    assert run_with(server)["2"] == ("প্রশ্ন 2?", None)
    assert len(server.prompts) == 5


def test_the_prompt_can_be_replaced_and_a_wrong_one_is_refused(run_with, workspace):
    path, server = workspace.root / "prompt.txt", ChatServer(translator)
    for text, told in (
        ("$bn_title", r"must contain \$question"),
        ("$qestion", r"\$qestion is not"),
    ):
        path.write_text(text)
        with pytest.raises(UserError, match=told):
            run_with(server, translation_prompt="prompt.txt")
    path.write_bytes("\ufeff{$bn_title}\r\nQuestion: $question\r\n".encode())
    run_with(server, translation_prompt="prompt.txt")
    assert "{নদী 0}\nQuestion: Question 0?" in server.prompts


@pytest.mark.parametrize(
    ("model", "shown"), [("gemma3:27b", "gemma3:27b"), ("/home/a/b.gguf", "a local model or file")]
)
def test_a_release_names_the_model_and_prompt_that_translated(run_with, workspace, model, shown):
    run_with(ChatServer(translator), model="never used", budget=0)
    run_with(ChatServer(translator), model=model)
    with workspace.store.read() as db:
        background = read_background(db, workspace, [], Statement())
    assert background.chat == [{"job": "translation", "model": shown, "prompt": TEMPLATE.template}]
    assert [name.partition(" (")[0] for name in background.models["translation"]] == [shown]


def test_it_needs_the_chat_settings(run_with):
    with pytest.raises(UserError, match=r"needs model under \[chat\]"):
        run_with(ChatServer(translator), model="")
