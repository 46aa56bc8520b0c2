"""The tutorial names only real commands and settings. benchmarks/first_month runs it whole."""

import re
import shlex
import tomllib

from typer.main import get_command

from benchmarks.first_month.tutorial import sections
from bnqa.settings import Settings
from flows.cli import app


def blocks(language):
    return [text for found in sections().values() for kind, text in found if kind == language]


def test_each_command_takes_its_arguments():
    lines = re.findall(r"\bbnqa ([^#&|>)\n]+)", "".join(blocks("sh")).replace("$(", "ID & "))
    assert len(lines) > 20
    for name, *arguments in map(shlex.split, lines):
        get_command(app).commands[name].make_context(name, arguments)


def test_the_settings_are_valid_and_turn_the_chat_model_on():
    settings = Settings(**tomllib.loads("".join(blocks("toml"))))
    assert settings.translate.chat and not settings.chat.missing
