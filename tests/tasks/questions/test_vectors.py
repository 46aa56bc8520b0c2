import gzip

import numpy as np
import pytest
from transformers import AutoModel, AutoTokenizer

from bnqa.errors import UserError
from tasks.questions.vectors import open_vectors, read_glove
from tests.support.models import tiny_encoder

GLOVE = "The 9 9\nthe 1 2\n. . . 7 7\n. 0.5 -1e-1\nOslo 3 4\nবড\u09bc 5 6\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("glove.txt.gz", gzip.compress(GLOVE.encode())),
        ("windows.txt", ("\ufeff" + GLOVE + "\n").replace("\n", "\r\n").encode()),
        (
            "fasttext.vec",
            ("6 2\n" + GLOVE.replace("\n", " \n").replace("ড\u09bc", "\u09dc")).encode(),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_glove_files_as_they_are_published(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    found = open_vectors(str(tmp_path / name))(["the", ".", "oslo", "absent", "বড\u09bc"])
    np.testing.assert_allclose(found, [[1, 2], [0.5, -0.1], [3, 4], [0, 0], [5, 6]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1 2\nthe 1\n", "line 2: expected a word and 2 numbers"),
        ("the 1 nan\n", "line 1: expected a word and 2 numbers"),
        ("the 1,5 2\n", "line 1: not GloVe format"),
        ("the,1,2\n", "line 1: expected a word and its numbers"),
        ("a 1 2\n", "none of the words"),
        ("x" * 2**20 + "\n", "line 1: longer than"),
    ],
    ids=range(6),
)
def test_a_bad_vectors_file_is_refused(tmp_path, text, message):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(UserError, match=message):
        read_glove(tmp_path / "bad.txt", ["the"])


def test_an_encoder_gives_the_mean_of_a_words_pieces():
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder())
    table = AutoModel.from_pretrained(tiny_encoder()).get_input_embeddings().weight.detach()
    found = open_vectors(tiny_encoder())(["কে", "\u200d", "নদী"])
    pieces = tokenizer.convert_tokens_to_ids(["ন", "##দী"])
    np.testing.assert_allclose(found[2], table[pieces].mean(0), atol=1e-6)
    assert not found[1].any()
