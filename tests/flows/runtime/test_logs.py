import logging
import time

from typer.testing import CliRunner

from flows.cli import app
from flows.runtime import logs


def test_a_silent_command_shows_that_it_is_alive_until_it_ends(monkeypatch, caplog):
    def work_until_heard(*_):
        deadline = time.monotonic() + 10
        while not caplog.messages and time.monotonic() < deadline:
            time.sleep(0.01)
        return {}

    monkeypatch.setattr(logs, "LONGEST_SILENCE_SECONDS", 0.02)
    monkeypatch.setattr(logs.log, "propagate", True)
    monkeypatch.setattr("tasks.evaluate.evaluation.evaluate", work_until_heard)
    with caplog.at_level(logging.INFO, "bnqa"):
        assert CliRunner().invoke(app, ["evaluate", "gold", "said"]).exit_code == 0
        said = caplog.messages
        time.sleep(0.1)
    assert said[0].startswith("evaluate: still working, after ")
    assert len(caplog.messages) <= len(said) + 1  # one may have been under way
