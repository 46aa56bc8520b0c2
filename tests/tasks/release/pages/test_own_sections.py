import pytest

from bnqa.errors import UserError
from tasks.release.pages.own_sections import (
    ask_authors,
    read_card_file,
    restore_card_file,
    split_answers,
)
from tests.support.cli import bnqa

WRITTEN = """\
Our introduction. <!-- a private note -->

## pay:

300 taka an hour.

### Bonus

None.

Consent
-------
In writing.

## Dialects and spelling

```
## Pay
<!-- code -->
```
"""


def test_the_questions_alone_say_nothing_and_never_replace_answers(tmp_path):
    ask_authors(tmp_path)
    asked = read_card_file(tmp_path)
    assert split_answers(asked) == ("", {})
    (tmp_path / "card.md").write_text(asked.replace("an hour? -->\n", "an hour? -->\nUnpaid.\n"))
    ask_authors(tmp_path)
    assert split_answers(read_card_file(tmp_path)) == ("", {"Pay": "Unpaid."})


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_answers_are_told_from_own_sections(tmp_path, encoding, newline):
    (tmp_path / "card.md").write_text(WRITTEN, encoding=encoding, newline=newline)
    sections, answers = split_answers(read_card_file(tmp_path))
    assert sections == "Our introduction. \n\n" + WRITTEN[WRITTEN.index("## Dialects") : -1]
    assert answers == {
        "Language variety": "See “Dialects and spelling”.",
        "Pay": "300 taka an hour.\n\n### Bonus\n\nNone.",
        "Consent": "In writing.",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"## Use\n```python\nx = 1\n", "starts with '```' is not closed"),
        (b"<!-- a note\n## Pay\n", "starts with '<!-- a note' is not closed"),
        (b"---\nlicense: mit\n---\n", "YAML header"),
        ("## Pay".encode("utf-16"), "Save it as UTF-8"),
        ("## Pay".encode("utf-16-le"), "Save it as UTF-8"),
        (b"<!--" * 60_000, "longer than the limit"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_file_that_would_spoil_the_card_is_refused(tmp_path, content, message):
    (tmp_path / "card.md").write_bytes(content)
    with pytest.raises(UserError, match=message):
        split_answers(read_card_file(tmp_path))


def test_a_restore_brings_the_file_back_but_replaces_no_answer(workspace, tmp_path):
    (workspace.root / "card.md").write_text(WRITTEN)
    bnqa("backup", tmp_path / "saved", "--workspace", workspace.root)
    bnqa("init", "--workspace", new := tmp_path / "new")
    assert "## Pay" in read_card_file(new)
    bnqa("restore", tmp_path / "saved", "--workspace", new)
    assert read_card_file(new) == WRITTEN
    restore_card_file(new, "Older text.")
    assert read_card_file(new) == WRITTEN
