"""Taking annotators' names out of text that was written for the team, not for the public."""

from collections.abc import Iterable

from bnqa.bangla.text import fold, root, word_spans, words

HIDDEN = "[name]"
_SHORTEST_PART = 3  # initials and titles, such as Md, tell nobody apart


def without_names(text: str, names: Iterable[str]) -> str:
    """Hide each whole name, and each part of one unless it is in lower case, as other words are.

    Bangla case endings are ignored. A name in another script or spelling is not found.
    """
    spans = word_spans(text)
    roots = [root(fold(text[start:end])) for start, end in spans]
    hidden: set[int] = set()
    for name in names:
        own = [root(word) for word in words(name)]
        parts = {root(word) for word in words(name) if len(word) >= _SHORTEST_PART}
        for at, one in enumerate(roots):
            if own and one == own[0] and roots[at : at + len(own)] == own:
                hidden.update(range(at, at + len(own)))
            elif one in parts and not text[slice(*spans[at])].islower():
                hidden.add(at)
    for at in sorted(hidden, reverse=True):
        start, end = spans[at]
        if at - 1 in hidden and not text[spans[at - 1][1] : start].strip(" ."):
            text = text[: spans[at - 1][1]] + text[end:]
        else:
            text = text[:start] + HIDDEN + text[end:]
    return text
