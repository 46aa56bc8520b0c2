"""The guidelines in force: bnqa's own or the team's, and any that the team adds."""

from functools import cache
from pathlib import Path
from typing import Literal

from annotation.guidelines.files import EXTENDING_FILE, REPLACING_FILE, read_rules
from annotation.guidelines.markdown import Node, parse, plain_rules, plain_text
from bnqa.files import read_text

Language = Literal["en", "bn"]

_TEAM_HEADING = {"en": "The team's rules", "bn": "দলের নিয়ম"}


def guidelines(root: Path, language: Language) -> list[Node]:
    """Of the workspace at `root`, starting with a heading. The team's are as it wrote them."""
    own = _teams(root / REPLACING_FILE, language) or _built_in(language)
    return [*own, *_teams(root / EXTENDING_FILE, language)]


def guidelines_as_text(root: Path, language: Language = "en") -> list[tuple[str, list[str]]]:
    """Each heading with its rules, as lines of plain text. Escape them before use in markup."""
    return _as_text(guidelines(root, language))


def built_in_lines(language: Language = "en") -> set[str]:
    """The headings and rules, as plain text, that no team wrote."""
    sections = _as_text(_built_in(language))
    lines = (line for heading, rules in sections for line in (heading, *rules))
    return {_TEAM_HEADING[language], *lines}


def _as_text(blocks: list[Node]) -> list[tuple[str, list[str]]]:
    sections: list[tuple[str, list[str]]] = []
    for block in blocks:
        if block.is_heading:
            sections.append((plain_text(block), []))
        else:
            sections[-1][1].extend(plain_rules(block))
    return sections


@cache
def _built_in(language: Language) -> list[Node]:
    return parse(read_text(Path(__file__).with_name(f"{language}.md")))


def _teams(path: Path, language: Language) -> list[Node]:
    blocks = parse(read_rules(path))
    if blocks and not blocks[0].is_heading:
        return [Node("h2", [_TEAM_HEADING[language]]), *blocks]
    return blocks
