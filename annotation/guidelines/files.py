"""The files in which a team keeps its own rules, and their place in a backup."""

import logging
from collections.abc import Mapping
from pathlib import Path

from bnqa.errors import UserError
from bnqa.files import read_text, replacing

REPLACING_FILE, EXTENDING_FILE = "guidelines.md", "guidelines-extra.md"
MAX_CHARS = 100_000

log = logging.getLogger("bnqa")


def read_rules(path: Path) -> str:
    """Empty if there is no such file."""
    text = read_text(path, limit=MAX_CHARS) if path.exists() else ""
    if "\0" in text:
        raise UserError(f"{path}: not UTF-8 text. Save it as UTF-8.")
    return text


def read_team_files(root: Path) -> dict[str, str]:
    """By name. A file that cannot be read must not stop the backup of people's work."""
    found = {}
    for name in (REPLACING_FILE, EXTENDING_FILE):
        try:
            found[name] = read_rules(root / name)
        except UserError as error:
            log.warning("Left out of the backup: %s", error)
    return found


def restore_team_files(root: Path, saved: Mapping[str, str]) -> None:
    """Only into a workspace that has no rules of its own."""
    texts = {name: saved[name] for name in (REPLACING_FILE, EXTENDING_FILE) if saved.get(name)}
    if not any((root / name).exists() for name in (REPLACING_FILE, EXTENDING_FILE)):
        for name, text in texts.items():
            with replacing(root / name) as scratch:
                scratch.write_bytes(text.encode())
            log.info("Restored the team's rules in %s", root / name)
