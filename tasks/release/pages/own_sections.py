"""card.md: the authors' own sections, and their answers to what only they know."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from bnqa.bangla.text import normalize
from bnqa.errors import UserError
from bnqa.files import read_text, replacing
from tasks.release.manifest import Statement

CARD_FILE = "card.md"
MAX_CHARACTERS = 200_000


class Topic(NamedTuple):
    question: str
    unknown: str  # ends "The authors have not stated ..."
    keywords: str  # a pattern for other headings that cover it


TOPICS = {
    "Curation rationale": Topic(
        "Why did you make this dataset, and how did you choose what went into it?",
        "why they made this dataset",
        "rationale|motivation",
    ),
    "Language variety": Topic(
        "Which dialect and spelling do the annotators write, such as that of Dhaka or of Kolkata?",
        "the dialect that the annotators write",
        "dialects?|variety",
    ),
    "Annotator demographics": Topic(
        "As a group, without names: their age, gender, region, first language and training.",
        "who the annotators are",
        "demographics?",
    ),
    "Pay": Topic(
        "How were the annotators recruited and paid, and how much an hour?",
        "whether or how the annotators were paid",
        "pay|payment|compensation|wages?",
    ),
    "Consent": Topic(
        "Did the annotators agree to publication? Did an ethics board review the work?",
        "whether the annotators agreed to publication",
        "consent",
    ),
}
_BY_HEADING = {name.casefold(): name for name in TOPICS}
_QUESTIONS = """\
<!--
This Markdown goes on the dataset card. Comments like this one are left out.
Answer below each comment. The card says "not stated" where you do not.
Add any sections of your own, such as ## Acknowledgements. Then run: bnqa release
-->
""" + "".join(f"\n## {name}\n\n<!-- {topic.question} -->\n" for name, topic in TOPICS.items())
_CODE_OR_COMMENT = re.compile(
    r"(^ {0,3}(`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^ {0,3}\2|\Z)|`[^`\n]*`|<!--(?!.*?-->).*)|<!--.*?-->",
    re.DOTALL | re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"---\n[\w-]+:")


class _Heading(NamedTuple):
    level: int
    text: str
    start: int  # its lines
    end: int


def ask_authors(root: Path) -> None:
    """Write the file with its questions, unless the workspace has one."""
    if not (root / CARD_FILE).exists():
        _write(root, _QUESTIONS)


def restore_card_file(root: Path, text: str | None) -> None:
    """A backup's text, unless the authors have written in the workspace's file."""
    path = root / CARD_FILE
    if text and (not path.exists() or path.read_bytes() == _QUESTIONS.encode()):
        _write(root, text)


def _write(root: Path, text: str) -> None:
    with replacing(root / CARD_FILE) as scratch:
        scratch.write_bytes(text.encode())


def read_card_file(root: Path) -> str:
    path = root / CARD_FILE
    text = read_text(path, limit=MAX_CHARACTERS) if path.exists() else ""
    if "\0" in text:
        raise UserError(f"{path}: not UTF-8 text. Save it as UTF-8.")
    return normalize(text)


def split_answers(text: str) -> tuple[str, dict[str, str]]:
    """The authors' own sections, and the text under each topic's heading."""
    text = _CODE_OR_COMMENT.sub(r"\1", text).strip("\n")
    if _FRONT_MATTER.match(text):
        raise UserError(
            f"{CARD_FILE} starts with a YAML header. Remove it: bnqa writes the card's."
        )
    lines, headings = text.split("\n"), _headings(text)
    own, answers, taken = [], dict.fromkeys(TOPICS, ""), 0
    for at, heading in enumerate(headings):
        if topic := _topic_of(heading):
            later = (
                one for one in headings[at + 1 :] if one.level <= heading.level or _topic_of(one)
            )
            own += lines[taken : heading.start]
            taken = next((one.start for one in later), len(lines))
            answers[topic] = _joined([answers[topic], "", *lines[heading.end : taken]])
    for heading in (one for one in headings if not _topic_of(one)):
        for name, asked in TOPICS.items():
            if not answers[name] and re.search(rf"(?i)\b({asked.keywords})\b", heading.text):
                answers[name] = f"See “{heading.text}”."
    return _joined(own + lines[taken:]), {name: one for name, one in answers.items() if one}


def _topic_of(heading: _Heading) -> str | None:
    return _BY_HEADING.get(" ".join(heading.text.strip("*_:").split()).casefold())


def _joined(lines: list[str]) -> str:
    return re.sub(r"\A\s*\n", "", "\n".join(lines)).rstrip()


def _headings(text: str) -> list[_Heading]:
    from markdown_it import MarkdownIt  # slow to import

    # An open code block or comment would take in this last heading, and the rest of the card.
    tokens = MarkdownIt().parse(f"{text}\n\n# end")
    if tokens[-1].type != "heading_close":
        opening = (tokens[-1].markup or tokens[-1].content).partition("\n")[0]
        raise UserError(f"{CARD_FILE}: the block that starts with {opening[:40]!r} is not closed.")
    return [
        _Heading(int(token.tag[1]), inline.content, *token.map)
        for token, inline in pairwise(tokens[:-3])
        if token.type == "heading_open" and token.level == 0 and token.map
    ]


def missing_parts(statement: Statement) -> Iterator[str]:
    """What the card still needs from its authors."""
    if not statement.authors:
        yield "The card names no authors. Set authors under [release] in bnqa.toml."
    if topics := [name for name in TOPICS if name not in statement.answers]:
        yield f"The data statement lacks {', '.join(topics)}. Answer in {CARD_FILE}."
