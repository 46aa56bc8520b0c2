import pytest

from bnqa.errors import UserError
from tasks.questions.records import Parse
from tasks.questions.syntax.treebanks import parse_from_conllu, read_conllu, read_entities
from tests.support.needs import data

CONLLU = """# text = Ada can't.
1 Ada _ PROPN _ _ 2 nsubj _ NER=S-PER
2-3 can't _ _ _ _ _ _ _ _
2 ca _ AUX _ _ 0 root _ _
3 n't _ PART _ _ 2 advmod _ _
3.1 go _ VERB _ _ _ _ _ _
4 . _ PUNCT _ _ 3 punct _ SpaceAfter=No|ner=O

1 Go _ VERB _ _ 0 root _ _
""".replace(" ", "\t")
FIRST = Parse(("Ada", "can't", "."), ("PROPN", "AUX", "PUNCT"), ("B-PER", "", ""), (1, -1, 1))
SECOND = Parse(("Go",), ("VERB",), ("",), (-1,))


def saved(tmp_path, text):
    (tmp_path / "file.conllu").write_bytes(text.encode())
    return tmp_path / "file.conllu"


@pytest.mark.parametrize(
    "text",
    [CONLLU, "\ufeff" + CONLLU.replace("\n", "\r\n").rstrip(), CONLLU.replace("\n", "\t\n")],
    ids=range(3),
)
def test_conllu_gives_words_as_they_are_written(tmp_path, text):
    assert read_conllu(saved(tmp_path, text)) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t", " ", "line 2: CoNLL-U has a word in ten tab-separated fields"),
        ("\n\n", "\n", "line 8: expected word 5"),
        ("2\tnsubj", "9\tnsubj", "line 2: the head '9'"),
        ("2\tnsubj", "1\tnsubj", "word 1 has no head but itself"),
        (CONLLU, "# nothing\n", "holds no sentences"),
    ],
    ids=range(5),
)
def test_bad_conllu_is_refused_at_its_line(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        read_conllu(saved(tmp_path, CONLLU.replace(old, new)))


def test_sentences_are_found_however_the_other_parser_cut_them(tmp_path):
    path = saved(tmp_path, CONLLU)
    assert parse_from_conllu(path, ["Go", "Ada  can't. Go"]) == [SECOND, FIRST + SECOND]
    with pytest.raises(UserError, match="no parse of: Go on"):
        parse_from_conllu(path, ["Go on"])


def test_a_stray_line_among_entities_is_counted_and_a_wrong_file_refused(tmp_path, caplog):
    parses = read_entities(saved(tmp_path, "\ufeffঢাকা\tB-LOC\n\tO\nযাই\t\tO\t\n\n" + "ও O\n" * 10))
    assert parses[0] == Parse(("ঢাকা", "যাই"), (), ("B-LOC", ""), ())
    assert "left out 1 lines" in caplog.text
    for wrong in (CONLLU, "B-LOC\tঢাকা\nO\tযাই\n"):
        with pytest.raises(UserError, match="line 1: expected a word, a tab and its label"):
            read_entities(saved(tmp_path, wrong))


def test_the_bangla_treebank_is_read_whole():
    parses = read_conllu(data("syntax/bn_bru-ud-test.conllu"))
    assert len(parses) == 56
    assert all(parse.heads.count(-1) == 1 for parse in parses)
