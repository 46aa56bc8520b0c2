import hashlib
from collections import Counter

import pytest

from bnqa.keys import SPLIT_SHARES, digest, draw, split_of


def test_a_digest_is_the_sha256_of_sorted_json():
    expected = hashlib.sha256('["নদী",{"a":1,"b":[2]}]'.encode()).hexdigest()[:32]
    assert digest("নদী", {"b": (2,), "a": 1}) == expected


def test_parts_do_not_run_together():
    assert len({digest("ab", "c"), digest("a", "bc"), digest(1), digest("1")}) == 4


def test_a_page_s_split_is_fixed_for_good():
    for page in range(200):
        point = int(hashlib.sha256(f'["split",{page}]'.encode()).hexdigest()[:13], 16) / 16**13
        assert draw("split", page) == point
        names = ["train"] * 7 + ["calibration", "validation", "test"]
        assert split_of(page) == names[int(point * 10)]


def test_splits_get_their_shares():
    counts = Counter(map(split_of, range(10_000)))
    shares = {split: count / 10_000 for split, count in counts.items()}
    assert shares == pytest.approx(SPLIT_SHARES, abs=0.015)
