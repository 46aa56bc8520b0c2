"""What the tutorial needs from outside, on loopback: NQ, two MediaWikis, a chat model, the Hub."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from bnqa.keys import draw
from tests.support import chat
from tests.support.corpus import Corpus
from tests.support.hub import Hub, publishing_to, running_hub
from tests.support.mediawiki import mediawiki, wiki_settings
from tests.support.models import tiny_encoder

CHAT_ERRORS = 0.02


class Services(NamedTuple):
    settings: dict[str, dict]  # they replace the tutorial's
    env: dict[str, str]
    hub: Hub


def made_up_corpus(questions: int) -> Corpus:
    """With no number in its English questions, which would get every translation flagged."""
    corpus = Corpus(pages=questions // 6, questions=questions)
    letters = str.maketrans("0123456789", "bcdfghjklm")
    for one in corpus.questions:
        one["question"] = f"what is the fact called {one['id'].translate(letters)}"
    return corpus


def chat_model(corpus: Corpus):
    """It translates and answers from the corpus's own key, and gets a few answers wrong."""
    by_english = {one["question"]: one for one in corpus.questions}
    by_bangla = {one["question_bn"]: one for one in corpus.questions}

    def reply(prompt: str) -> str:
        question = chat.question_in(prompt)
        if prompt.startswith("Translate"):
            known = by_english.get(question.lower().rstrip("?"))
            return json.dumps({"translation": known["question_bn"] if known else "এটি কী?"})
        if question not in by_bangla:  # the doctor's
            return chat.finding("২০২২")(prompt)
        known = by_bangla[question]
        for number, sentence in chat.sentences_in(prompt).items():
            if sentence in known["summary"]:
                if draw(question) < CHAT_ERRORS:
                    return chat.answer(sentence.split()[0], [number], 0.6)
                return chat.answer(known["answer"], [number])
        return chat.answer()

    return reply


@contextmanager
def services(corpus: Corpus, folder: Path) -> Iterator[Services]:
    with (
        mediawiki(folder / "en", "en", corpus.english_wikitext()) as english,
        mediawiki(folder / "bn", "bn", corpus.bangla_wikitext()) as bangla,
        chat.chat_settings(chat.ChatServer(chat_model(corpus))) as table,
        running_hub() as hub,
    ):
        settings = {
            "nq": {"sources": [str(corpus.write_shards(folder / "nq"))]},
            "wiki": wiki_settings(bangla, english),
            "chat": {"url": table["url"]},
        }
        env = publishing_to(hub, folder / "hf")
        # Variables reach the demo and `bnqa train` too.
        for name in ("LABEL__READER", "LABEL__SMALL_READER", "LABEL__SUMMARISER", "RELATED__MODEL"):
            env[f"BNQA_{name}"] = tiny_encoder()
        env |= {"BNQA_TRANSLATE__SIMILARITY_MODEL": "", "BNQA_LABEL__MAX_STEPS": "20"}
        yield Services(settings, env, hub)
