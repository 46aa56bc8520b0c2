"""Invented articles on rivers, regular enough for a tiny encoder to learn from in seconds."""

import random

from msgspec.structs import replace

from bnqa.bangla.text import normalize
from bnqa.formats.squad import freeze
from bnqa.records import Example, Label, SummarySpan
from tests.support.files import jsonl
from tests.support.models import tiny_encoder

_BANGLA = str.maketrans("0123456789", "০১২৩৪৫৬৭৮৯")
_FACTS = [
    ("{name} নদীর দৈর্ঘ্য {answer} কিলোমিটার।", "{name} নদীর দৈর্ঘ্য কত?"),
    ("এর গভীরতা {answer} মিটার।", "{name} নদীর গভীরতা কত?"),
    ("{answer} সালে এখানে সেতু হয়।", "{name} নদীতে সেতু কবে হয়?"),
]


def settings(**changes):
    tiny = {"reader": tiny_encoder(), "small_reader": "", "summariser": tiny_encoder()}
    return tiny | {"learning_rate": 1e-3, "epochs": 2, "min_gold": 5, "rounds": 0} | changes


def river(number):
    """Three answerable questions on one article, then one that it cannot answer."""
    rng = random.Random(number)
    name = "".join(rng.choice("কগচজতদপবমলস") + rng.choice("াুো") for _ in range(4))
    facts = [(*fact, str(rng.randint(100, 999)).translate(_BANGLA)) for fact in _FACTS]
    lines = [normalize(line.format(name=name, answer=answer)) for line, _, answer in facts]
    document = freeze(name, " ".join(rng.sample([*lines, "এতে অনেক মাছ আছে।"], 4)))
    labelled = []
    for line, (_, question, answer) in zip(lines, facts, strict=True):
        start = document.text.index(line)
        at = start + line.index(answer)
        summary = (SummarySpan(0, start, start + len(line)),)
        labelled.append((question, Label("span", ((at, at + len(answer)),), summary)))
    labelled.append(("{name} উৎসব কে চালু করেন?", Label("none")))
    return [
        Example(
            id=f"{number}-{at}",
            question=normalize(question.format(name=name)),
            documents=(document,),
            page=document.title,
            label=label,
        )
        for at, (question, label) in enumerate(labelled)
    ]


def rivers(first, last):
    return [example for number in range(first, last) for example in river(number)]


def unlabelled(examples):
    return [replace(example, label=None) for example in examples]


def write(path, examples):
    """As JSON lines, the way Hugging Face keeps SQuAD."""
    rows = []
    for one in examples:
        row = {"id": one.id, "title": one.page, "question": one.question}
        row["context"] = one.document.text
        if one.label:
            starts = [start for start, _ in one.label.answers]
            row["answers"] = {"text": one.answer_texts(one.label), "answer_start": starts}
            row["summary_spans"] = [{"start": a, "end": b} for _, a, b in one.label.summary]
        rows.append(row)
    return jsonl(path, *rows)
