import random

import pytest

from bnqa.errors import UserError
from tasks.related.copies import fingerprint, fingerprint_of
from tasks.related.index import POOL, Part, PassageIndex, key_of, passages
from tasks.related.terms import terms
from tests.support.bridges import FERRY, LONGEST, QUESTION, TEXTS
from tests.support.seed import article


def search(index, text, limit=10, **filters):
    return index.search({term: index.rarity(term) for term in terms(text)}, limit, **filters)


def test_results_do_not_depend_on_order_segments_or_deleted_documents(tmp_path):
    chance, vocabulary = random.Random(0), [f"w{number}" for number in range(12)]
    texts = [article("", " ".join(chance.choices(vocabulary, k=6))) for _ in range(400)]
    whole, pieces = PassageIndex(tmp_path / "whole"), PassageIndex(tmp_path / "pieces")
    whole.update(add=[Part("all", POOL, texts[:300])])
    pieces.update(add=[Part("3", POOL, texts[200:300]), Part("gone", POOL, texts[300:])])
    pieces.update(add=[Part("1", POOL, texts[:100][::-1])])
    pieces.update(add=[Part("2", POOL, texts[100:200])], remove=["gone"])
    assert pieces.parts() == {"1", "2", "3"}
    for _ in range(50):
        query = " ".join(chance.sample(vocabulary, 4))
        assert search(pieces, query) == search(whole, query) != []


def test_filters_and_stored_documents(tmp_path):
    texts = {title: article(title, text) for title, text in TEXTS.items()}
    keys = {title: key_of(text.id) for title, text in texts.items()}
    index = PassageIndex(tmp_path)
    index.update(add=[Part(t, "test" if t == LONGEST else "train", [texts[t]]) for t in texts])
    index = PassageIndex(tmp_path)

    def found(**filters):
        return {hit.key for hit in search(index, QUESTION, **filters)}

    assert len(found()) == 4
    assert (
        found(not_groups=["test"]) == found(not_keys=[keys[LONGEST]]) == found() - {keys[LONGEST]}
    )
    assert found(one_of=terms("ফেরি")) == found(keys=[keys[FERRY]]) == {keys[FERRY]}
    document, hashes, group = index.stored(keys[LONGEST])
    assert (document, group) == (texts[LONGEST], "test")
    assert fingerprint_of(hashes).tolist() == fingerprint(document.text).tolist() != []
    assert search(index, 'part:* AND "অজানা') == []


def test_a_part_that_fails_half_way_leaves_nothing(tmp_path):
    def broken():
        yield article("", TEXTS[LONGEST])
        raise OSError

    index = PassageIndex(tmp_path)
    with pytest.raises(OSError):
        index.update(add=[Part("broken", POOL, broken())])
    index.update(add=[Part("sound", POOL, [article("", TEXTS[FERRY])])])
    assert index.parts() == {"sound"} and len(search(index, QUESTION)) == 1


def test_a_damaged_index_is_named(tmp_path):
    (tmp_path / "meta.json").write_text("{")
    with pytest.raises(UserError, match="Delete that folder"):
        PassageIndex(tmp_path)


def test_passages_are_whole_sentences_of_bounded_length():
    text = " ".join(TEXTS.values()) * 3
    spans = passages(text)
    assert len(spans) > 3 and all(text[end - 1] == "।" for _, end in spans)
    assert [term for start, end in spans for term in terms(text[start:end])] == terms(text)
    assert max(end - start for start, end in passages("শব্দ " * 5000)) == 1200
