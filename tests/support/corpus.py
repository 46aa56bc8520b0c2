"""Inputs for a build, in the real formats: NQ shards, saved pages, titles and translations."""

import csv
import gzip
import json
import random
import re
from html import escape
from urllib.parse import quote

from tests.support.files import jsonl

SYLLABLES = [
    consonant + vowel for consonant in "কগচজটদনপবমরলসহ" for vowel in ("", "া", "ি", "ু", "ো")
]
NO_SPAN = {"end_byte": -1, "end_token": -1, "start_byte": -1, "start_token": -1}


def nq_tokens(html):
    found = re.finditer(rb"<[^>]*>|[^\s<]+", html.encode())
    return [
        {
            "end_byte": token.end(),
            "html_token": token[0].startswith(b"<"),
            "start_byte": token.start(),
            "token": token[0].decode(errors="replace"),
        }
        for token in found
    ]


def nq_record(number, question, title, *, long=None, short=(), sidebar=None, page="<BODY></BODY>"):
    """An original-format record. `long` is put into `page` as a paragraph, and holds `short`."""
    paragraph = f"<P>{escape(long or '')}</P>"
    before, after = page.split("</BODY>")
    if sidebar:
        link = f"https://bn.wikipedia.org/wiki/{quote(sidebar.replace(' ', '_'))}"
        after = f'<LI class="interlanguage-link interwiki-bn"><A href="{link}">বাংলা</A></LI>{after}'

    def span(text):
        start = len((before + paragraph[: paragraph.index(text)]).encode())
        return NO_SPAN | {"start_byte": start, "end_byte": start + len(text.encode())}

    return {
        "annotations": [
            {
                "annotation_id": 13676402902866580638,
                "long_answer": span(paragraph) if long else NO_SPAN,
                "short_answers": [span(escape(text)) for text in short if text in (long or "")],
                "yes_no_answer": "NONE",
            }
        ],
        "document_html": f"{before}{paragraph}</BODY>{after}",
        "document_title": title,
        "document_tokens": nq_tokens(paragraph),
        "document_url": "https://en.wikipedia.org//w/index.php"
        f"?title={quote(title.replace(' ', '_'))}&amp;oldid=1",
        "example_id": number,
        "long_answer_candidates": [span(paragraph) | {"top_level": True}],
        "question_text": question,
        "question_tokens": question.split(),
    }


def write_shard(path, records, level=1):
    with gzip.open(path, "wt", compresslevel=level) as shard:
        for record in records:
            line = record if isinstance(record, str) else json.dumps(record, separators=(",", ":"))
            shard.write(line + "\n")
    return path


def saved_page(title, body, *, wiki_id=0, revision_id=1):
    config = {"wgTitle": title, "wgArticleId": wiki_id, "wgRevisionId": revision_id}
    return (
        f"<html><head><script>RLCONF={json.dumps(config)}</script></head><body>"
        f'<div id="mw-content-text"><div class="mw-parser-output">{body}</div></div></body></html>'
    )


class Corpus:
    """Made-up articles in Bangla letters, each with questions on its sentences."""

    def __init__(self, pages, questions, *, sentences=6, seed=0):
        chance = random.Random(seed)
        vocabulary = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(20_000)]
        self.titles = [f"{chance.choice(vocabulary)} {number}" for number in range(pages)]
        self.sentences = [
            [" ".join(chance.choices(vocabulary, k=9)) + "।" for _ in range(sentences)]
            for _ in range(pages)
        ]
        self.questions = []
        for number in range(questions):
            page = number % pages
            sentence = self.sentences[page][number // pages % sentences]
            *asked, answer = sentence.removesuffix("।").split()
            # The next article tells of the same thing, so that the two belong together.
            self.sentences[(page + 1) % pages].append(" ".join([answer, *asked[3:]]) + "।")
            self.questions.append(
                {
                    "id": str(number + 1),
                    "page": page,
                    "question": f"what is fact {number}",
                    "question_bn": " ".join(asked[3:]) + " কী?",
                    "answer": answer,
                    "summary": [sentence],
                }
            )

    def paragraphs(self, page):
        sentences = self.sentences[page]
        return [" ".join(sentences[at : at + 3]) for at in range(0, len(sentences), 3)]

    def see_also(self, page):
        return self.titles[(page + 1) % len(self.titles)]

    def html(self, page, extra="", revision_id=1):
        body = "".join(f"<p>{text}</p>" for text in [*self.paragraphs(page), extra])
        body += f'<h2>আরও দেখুন</h2><ul><li><a href="/wiki/{self.see_also(page)}">…</a></li></ul>'
        return saved_page(self.titles[page], body, wiki_id=page + 1, revision_id=revision_id)

    def english_wikitext(self):
        return {f"Page {page}": f"[[bn:{title}]]" for page, title in enumerate(self.titles)}

    def bangla_wikitext(self):
        return {
            title: "\n\n".join(
                [*self.paragraphs(page), f"== আরও দেখুন ==\n* [[{self.see_also(page)}]]"]
            )
            for page, title in enumerate(self.titles)
        }

    def write_shards(self, folder, shards=2):
        folder.mkdir(parents=True, exist_ok=True)
        records = [
            nq_record(int(one["id"]), one["question"], f"Page {one['page']}", long="A fact.")
            for one in self.questions
        ]
        for shard in range(shards):
            write_shard(folder / f"nq-{shard}.jsonl.gz", records[shard::shards])
        return folder

    def write_labels(self, path, questions):
        rows = (
            {name: one[name] for name in ("id", "question", "question_bn", "answer", "summary")}
            | {"kind": "span", "labelled_by": "model"}
            for one in questions
        )
        return jsonl(path, *rows)

    def write_translations(self, path):
        with path.open("w", encoding="utf-8", newline="") as table:
            pairs = [(one["question"], one["question_bn"]) for one in self.questions]
            csv.writer(table).writerows([("question_en", "question_bn"), *pairs])
        return path

    def write(self, folder):
        """Everything for a build with no network and no model; returns the settings for it."""
        (folder / "pages").mkdir(parents=True)
        for page in range(len(self.titles)):
            (folder / "pages" / f"{page}.html").write_text(self.html(page), encoding="utf-8")
        pairs = (f"Page {page}\t{title}\n" for page, title in enumerate(self.titles))
        (folder / "titles.tsv").write_text(
            "en_title\tbn_title\n" + "".join(pairs), encoding="utf-8"
        )
        translations = self.write_translations(folder / "translations.csv")
        return {
            "nq": {"sources": [str(self.write_shards(folder / "nq"))]},
            "wiki": {"pages": str(folder / "pages"), "titles": str(folder / "titles.tsv")},
            "translate": {"file": str(translations), "similarity_model": ""},
            "related": {"model": ""},
        }
