"""What a written question must be before it is saved."""

from sqlalchemy import Connection, select

from annotation.errors import BilingualError
from annotation.queues.refusals import NotBanglaError
from annotation.writing.articles import lead_of
from bnqa.bangla.near_duplicates import QuestionIndex
from bnqa.bangla.text import bangla_share, one_line, words
from bnqa.records import Document
from bnqa.store.schema.core import documents, items
from bnqa.store.written import all_written

MAX_CHARACTERS = 300


def checked_question(db: Connection, typed: str, document: Document) -> str:
    """The question as it is stored."""
    text = one_line(typed)
    if len(text) > MAX_CHARACTERS:
        raise BilingualError(
            f"A question may have at most {MAX_CHARACTERS} characters.",
            "প্রশ্নটি খুব বড়। ছোট করে লিখুন।",
        )
    own, shown = words(text), words(f"{document.title} {lead_of(document)}")
    bangla = [word for word in own if bangla_share(word)]
    # A name in another script may be taken from the lines that were shown.
    foreign = [word for word in own if word.isalpha() and word not in (*bangla, *shown)]
    if not bangla or len(foreign) > len(bangla):
        raise NotBanglaError
    if len(own) < 2:
        raise BilingualError("Write a whole question.", "পুরো প্রশ্নটি লিখুন।")
    if f" {' '.join(own)} " in f" {' '.join(shown)} ":
        raise BilingualError(
            "This is copied from the article. Write a question in your own words.",
            "এটি নিবন্ধ থেকে তুলে দেওয়া। নিজের ভাষায় একটি প্রশ্ন লিখুন।",
        )
    if _is_asked(db, text, document):
        raise BilingualError(
            "This question has been asked already. Write another one.",
            "এই প্রশ্নটি আগেই করা হয়েছে। অন্য একটি প্রশ্ন লিখুন।",
        )
    return text


def _is_asked(db: Connection, text: str, document: Document) -> bool:
    """In nearly these words about this article, or in exactly these about another."""
    page = select(documents.c.page_id).where(documents.c.id == document.id).scalar_subquery()
    asked = select(items.c.question).where(items.c.question.is_not(None))
    asked = asked.where(items.c.rejected.is_(None))
    if QuestionIndex(db.scalars(asked.where(items.c.page_id == page))).find(text):
        return True
    return db.scalar(asked.where(all_written, items.c.question == text).limit(1)) is not None
