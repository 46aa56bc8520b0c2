import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bnqa.errors import UserError
from tasks.related.pools import MAX_DOCUMENT_CHARS, pool_files, read_pool
from tests.support.bridges import BLOG, write_pool

ROW = {"text": BLOG + "\r\nপাহা\u09dc", "timestamp": "2019-01-01", "url": "https://example.org/a"}


def read(path):
    return [(one.title, one.text, one.url, one.license) for one in read_pool(path, "CC0")]


def test_json_lines_and_parquet_as_in_mc4_give_the_same_frozen_text(tmp_path):
    shard, table = tmp_path / "c4-bn.tfrecord-00000-of-00512.json.gz", tmp_path / "a.parquet"
    shard.write_bytes(gzip.compress(b"\xef\xbb\xbf" + json.dumps(ROW).encode() + b"\r\n\r\n"))
    pq.write_table(pa.Table.from_pylist([ROW]), table)
    expected = [("", BLOG + "\nপাহা\u09a1\u09bc", ROW["url"], "CC0")]
    assert read(shard) == read(table) == expected
    assert len(next(read_pool(table, "CC0")).blocks) == 2


def test_saved_html_loses_its_menus(tmp_path):
    path = tmp_path / "page.html"
    path.write_text(f"<html><title>সেতু</title><body><nav>মেনু</nav><p>{BLOG}</p></body></html>")
    assert read(path) == [("সেতু", BLOG, None, "CC0")]


def test_empty_and_huge_documents_are_left_out_and_counted(tmp_path, caplog):
    path = tmp_path / "pool.jsonl"
    write_pool(path, [" ", {"text": None}, "x" * (MAX_DOCUMENT_CHARS + 1), {"Content": BLOG}])
    assert read(path) == [("", BLOG, None, "CC0")]
    assert "without text: 2" in caplog.text and "500,000 characters: 1" in caplog.text
    path.write_text("")
    assert read(path) == [] and "gave no document" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "ক"}\n{"words": "খ"}', "line 2: the field 'text' is missing"),
        ("a.jsonl", '{"text": ["ক"]}', "line 1: the text is a list"),
        ("a.json", '[{"text": "ক"}]', "line 1: expected one JSON object a line"),
        ("a.json", '[\n{"text": "ক"}\n]', "line 1: .* one JSON object a line"),
        ("a.parquet", "PAR1", "a.parquet: not a whole Parquet file"),
        ("a.jsonl.gz", "plain", "a.jsonl.gz: the gzip data"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)


def test_a_pool_is_a_file_a_folder_or_a_glob(tmp_path):
    root = tmp_path / "odd [name]"
    for name in ("a.jsonl", "b/c.HTML", "b/c_files/frame.html", ".d.jsonl", "notes.txt"):
        (root / "pool" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "pool" / name).touch()
    first, second = root / "pool/a.jsonl", root / "pool/b/c.HTML"
    assert pool_files(root, "pool") == [first, second]
    assert pool_files(root, "pool/*.jsonl") == pool_files(tmp_path, str(first)) == [first]
    with pytest.raises(UserError, match="has no JSON lines, Parquet or HTML file"):
        pool_files(root, "elsewhere")
    with pytest.raises(UserError, match=r"notes\.txt: a pool is JSON lines"):
        pool_files(root, "pool/notes.txt")


def test_a_small_parquet_file_that_unpacks_to_a_huge_row_is_refused_unread(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": ["x" * (65 << 20)]}), path, compression="zstd")
    with pytest.raises(UserError, match=r"a\.parquet: its rows are longer than the limit of 64 MB"):
        list(read_pool(path, "CC0"))
