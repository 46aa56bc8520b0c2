"""An answer's words and numbers, each with the role that it has when two answers are compared."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from bnqa.bangla.answer_tokens import answer_tokens
from bnqa.bangla.lexicon import MONTHS
from bnqa.bangla.numerals import read_numbers
from bnqa.bangla.spelling import SAME_SOUND
from bnqa.bangla.text import fold, stem

Role = Literal["word", "number", "month", "era", "generic", "distinguishing", "ignored", "and"]

# A slash separates spellings and synonyms.
_WORDS: dict[Role, str] = {
    "and": "ও/এবং/আর/and",
    # Approximations, classifiers, postpositions and honorifics.
    "ignored": """
        প্রায় আনুমানিক মোট সর্বমোট মাত্র টি টা জন এর র তে এ কে থেকে হতে পর্যন্ত বা অথবা তথা তারিখ
        স্যার ড ডা ডক্টর জনাব শ্রী তৎকালীন the a an of in
    """,
    "month": MONTHS,
    "era": "খ্রিস্টপূর্ব/খ্রিস্টপূর্বাব্দ/খৃস্টপূর্ব/খৃস্টপূর্বাব্দ/খ্রিপূ",
    # Units, common nouns and titles: no answer by themselves, and harmless beside one.
    "generic": """
        সাল/সন/খ্রিস্টাব্দ/খৃস্টাব্দ/খ্রিস্টীয়/খ্রি বঙ্গাব্দ হিজরি শতক/শতাব্দী যুগ বছর/বৎসর মাস দিন ঘণ্টা
        কিলোমিটার/কিমি সেন্টিমিটার/সেমি মিটার মাইল ফুট কিলোগ্রাম/কেজি টন ডিগ্রি সেলসিয়াস/সেন্টিগ্রেড/সে
        শতাংশ টাকা ডলার মানুষ ভাষা ধর্ম দেশ রাষ্ট্র রাজ্য প্রদেশ বিভাগ জেলা উপজেলা শহর নগর গ্রাম অঞ্চল
        নদী/নদ দ্বীপ পর্বত পাহাড় হ্রদ মহাদেশ সাম্রাজ্য রাজবংশ বংশ সভ্যতা পরিবার দল কোম্পানি
        পুরস্কার গাছ বই গ্রন্থ উপন্যাস চলচ্চিত্র নাম রাজা রানী সম্রাট নবাব সুলতান রাষ্ট্রপতি প্রধানমন্ত্রী
        কবি শেখ সৈয়দ মোহাম্মদ/মুহাম্মদ/মোহাম্মাদ/মুহম্মদ/মো মওলানা/মাওলানা
        আগে/পূর্বে পরে বেশি/অধিক কম মধ্যে দিকে কাছে সাথে/সঙ্গে জন্য সময়
    """,
    # With one of these an answer names something else: ভারত মহাসাগর, দক্ষিণ আফ্রিকা, আকবরের পুত্র.
    "distinguishing": """
        মহাসাগর সাগর উপসাগর প্রণালী উপমহাদেশ বিশ্ববিদ্যালয় মহাবিদ্যালয় বিদ্যালয়/স্কুল কলেজ মাদ্রাসা একাডেমি
        ইনস্টিটিউট হাসপাতাল জাদুঘর গ্রন্থাগার স্টেডিয়াম বিমানবন্দর বন্দর স্টেশন সেতু সড়ক মহাসড়ক উদ্যান
        মসজিদ মন্দির দুর্গ ব্যাংক ক্লাব সমিতি পরিষদ সংসদ আদালত সেনাবাহিনী নৌবাহিনী বিমানবাহিনী টেলিভিশন বেতার
        উত্তর দক্ষিণ পূর্ব পশ্চিম মধ্য নিউ নয়া লাতিন/ল্যাটিন উপ সহ জুনিয়র বর্গ ঘন দশক অর্ধেক
        পিতা/বাবা মাতা/মা পুত্র/ছেলে কন্যা/মেয়ে স্ত্রী/পত্নী স্বামী ভাই/ভ্রাতা বোন পৌত্র/নাতি
        কংগ্রেস লীগ পার্টি সংস্থা কমিশন মন্ত্রণালয় ঋণাত্মক/মাইনাস না/নেই/নন ছাড়া/ব্যতীত not
    """,
}
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|;")
_INDEFINITE_ARTICLES = ("এক", "একটি", "একটা", "একজন")


class Term(NamedTuple):
    """Two terms are the same if they have a form in common."""

    forms: frozenset[str | Decimal]
    role: Role


_LISTED = {
    word: Term(frozenset(entry.split("/")), role)
    for role, entries in _WORDS.items()
    for entry in fold(entries).translate(SAME_SOUND).split()
    for word in entry.split("/")
}


def _forms(word: str) -> list[str]:
    """The word, then all that it may be without its endings: ভারতে is ভারত + ে or ভার + তে."""
    forms = [word]
    for form in forms:
        shorter = [form[:-1]] if len(form) > 2 and form[-1] in "েরওই" else []
        forms += [one for one in (*shorter, stem(form)) if one not in forms]
    return forms


@lru_cache(maxsize=1 << 14)
def _term(word: str | Decimal) -> Term:
    if isinstance(word, Decimal) or word[0].isdigit():
        return Term(frozenset([word]), "number")
    forms = _forms(word.translate(SAME_SOUND))
    # A short listed word is often only the start of a name: মাটি is no form of মা.
    for at, form in enumerate(forms):
        if form in _LISTED and (len(form) > 2 or forms[0] in (form, form + "ে", form + "ের")):
            # It may also be a longer word: ব্যাংককের is ব্যাংকক + ের, and no form of ব্যাংক.
            return _LISTED[form]._replace(forms=_LISTED[form].forms.union(forms[:at]))
    return Term(frozenset(forms), "word")


def _with_sign(token: str) -> tuple[str, ...]:
    return ("ঋণাত্মক", token[1:]) if token.startswith("-") else (token,)


def answer_parts(answer: str) -> list[list[Term]]:
    """The terms that count, in one list for each part between commas or "and"."""
    parts: list[list[Term]] = []
    for piece in _COMMA.split(answer):
        parts.append([])
        own = [word for token in answer_tokens(piece) for word in _with_sign(token)]
        has_article = any(word in _INDEFINITE_ARTICLES for word in own)
        read = read_numbers(own)
        for at, word in enumerate(read, 1):
            term = _term(word)
            if has_article and word == 1 and at < len(read):
                term = term._replace(role="generic")
            if term.role == "and":
                parts.append([])
            elif term.role != "ignored":
                parts[-1].append(term)
    return [part for part in parts if part]
