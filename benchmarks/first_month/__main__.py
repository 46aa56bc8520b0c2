"""Runs docs/tutorial.md with a simulated team: python -m benchmarks.first_month [--bin FOLDER].

The questions and articles are made up, and the encoder is tiny, so this measures bnqa's own steps.
"""

import argparse
import json
import os
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.first_month.services import made_up_corpus, services
from benchmarks.first_month.team import Member, work
from benchmarks.first_month.tutorial import SERVERS, Terminal, sections
from tasks.release.pages.own_sections import TOPICS
from tests.support.corpus import Corpus
from tests.support.servers import free_port

INVITATIONS = ("bnqa invite Rina --role admin", "bnqa invite Mitu", "bnqa invite Chad")


class Month:
    """What the tutorial leaves to people, after the section that each method names."""

    def __init__(self, terminal: Terminal, corpus: Corpus) -> None:
        self.terminal, self.corpus = terminal, corpus
        self.after: dict[str, Callable[[], None]] = {
            "Verify the translations": self.verify,
            "Audit and label": self.audit_and_label,
            "Look at the work": self.redo,
            "Build every night": self.answer_the_card,
        }

    def verify(self) -> None:
        # The links were printed before the app had its port.
        port = f":{self.terminal.ports['bnqa serve']}/"
        links = [self.terminal.printed[one].strip().replace(":8000/", port) for one in INVITATIONS]
        self.rina, self.mitu = (Member(link, self.corpus) for link in links[:2])
        self.chad = Member(links[2], self.corpus, is_careless=True)
        work("audit-translations", self.rina, self.mitu)
        work("verify", self.rina, self.mitu, self.chad)
        self.mitu.write_in_chromium()

    def audit_and_label(self) -> None:
        for queue in ("audit", "audit-multi"):
            work(queue, self.rina, self.mitu)
            self.rina.mark_checks()
        self.rina.label_in_chromium()
        for queue in ("answer", "multi"):
            work(queue, self.rina, self.mitu, self.chad)

    def redo(self) -> None:
        for queue in ("verify", "audit", "audit-multi", "answer", "multi"):
            work(queue, self.rina, self.mitu)
        for queue in ("review", "review-multi"):
            work(queue, self.rina)

    def answer_the_card(self) -> None:
        text = "".join(f"## {name}\n\nThe team is simulated.\n\n" for name in TOPICS)
        (self.terminal.workspace / "card.md").write_text(text, "utf-8")


def first_month(folder: Path, programs: Path, questions: int, skip: list[str]) -> dict:
    corpus, times = made_up_corpus(questions), []

    def timed(step: Callable[[], str | None], name: str = "") -> None:
        started = time.monotonic()
        times.append((step() or name, round(time.monotonic() - started, 1)))

    (folder / "user").mkdir(parents=True)
    with services(corpus, folder) as outside:
        env = os.environ | outside.env | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        env.pop("PYTHONPATH", None)
        with Terminal(folder / "user", env, {one: free_port() for one in SERVERS}) as terminal:
            month = Month(terminal, corpus)
            for heading, blocks in sections().items():
                for language, text in blocks if heading not in ("Install", *skip) else ():
                    if language == "toml":
                        terminal.configure(tomllib.loads(text), outside.settings)
                    else:
                        for line in text.splitlines():
                            timed(partial(terminal.run, line))
                if heading in month.after:
                    timed(month.after[heading], f"the team, after {heading!r}")
    return {"seconds": times, "hub": outside.hub}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path(sys.executable).parent, help="has bnqa")
    parser.add_argument("--questions", type=int, default=600)
    parser.add_argument("--skip", action="append", default=[], help="a heading of the tutorial")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is not deleted")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        result = first_month(folder, options.bin.resolve(), options.questions, options.skip)
    print()
    for step, seconds in result["seconds"]:
        print(f"{seconds:7.1f} s  {step}")
    manifest = json.loads(result["hub"].files["manifest.json"])
    rows = {config: sum(splits.values()) for config, splits in manifest["counts"].items()}
    print(f"Published {manifest['version']}: {rows}")


if __name__ == "__main__":
    main()
