import pytest

from annotation.guidelines import guidelines, guidelines_as_text
from annotation.guidelines.files import MAX_CHARS
from annotation.guidelines.markdown import Node
from bnqa.errors import UserError
from bnqa.workspace import Workspace
from tests.support.cli import bnqa

RULES = """\
# Dates

- Keep **সালে** after
  a year.
- See [the list](https://example.org/তালিকা), or <https://example.org>.

| Asked | Take |
|---|---|
| কবে | `১৯৭১` |

<script>alert(1)</script> [here](javascript:alert(1)) ![a map](map.png)
"""
AS_TEXT = [
    "Keep সালে after a year.",
    "See the list (https://example.org/তালিকা), or https://example.org.",
    "Asked | Take",
    "কবে | ১৯৭১",
    "<script>alert(1)</script> [here](javascript:alert(1)) a map (map.png)",
]


def test_the_built_in_rules_are_whole_in_both_languages(tmp_path):
    english, bangla = (guidelines_as_text(tmp_path, one) for one in ("en", "bn"))
    assert english[0][0] == "Verifying" and bangla[0][0] == "অনুবাদ যাচাই"
    assert [len(rules) for _, rules in english] == [len(rules) for _, rules in bangla]
    assert all(rules for _, rules in english)


@pytest.mark.parametrize("saved", [RULES, "\ufeff" + RULES.replace("\n", "\r\n")])
def test_one_file_extends_and_the_other_replaces(tmp_path, saved):
    built_in = guidelines_as_text(tmp_path)
    (tmp_path / "guidelines-extra.md").write_bytes(saved.encode())
    (tmp_path / "guidelines.md").write_text("\n")
    assert guidelines_as_text(tmp_path) == [*built_in, ("Dates", AS_TEXT)]
    (tmp_path / "guidelines.md").write_text("Be brief.")
    assert guidelines_as_text(tmp_path) == [("The team's rules", ["Be brief."]), ("Dates", AS_TEXT)]


def test_a_numbered_list_keeps_its_numbers(tmp_path):
    (tmp_path / "guidelines.md").write_text("### Order\n7. First")
    listed = Node("ol", [Node("li", ["First"])], start=7)
    assert guidelines(tmp_path, "en") == [Node("h3", ["Order"]), listed]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (RULES.encode("utf-16"), "not UTF-8"),
        ("# Dates".encode("utf-16-le"), "not UTF-8"),
        (b"a" * (MAX_CHARS + 1), "longer than the limit"),
    ],
    ids=["utf-16", "without its mark", "long"],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, saved, cause):
    (tmp_path / "guidelines.md").write_bytes(saved)
    with pytest.raises(UserError, match=f"guidelines.md: {cause}"):
        guidelines_as_text(tmp_path)


def test_the_rules_travel_in_a_backup_and_overwrite_nothing(tmp_path):
    first, second = Workspace.create(tmp_path / "first", {}).root, tmp_path / "second"
    (first / "guidelines-extra.md").write_text(RULES, encoding="utf-8")
    (first / "guidelines.md").write_text(RULES, encoding="utf-16")
    assert "guidelines.md: not UTF-8" in bnqa("backup", tmp_path / "b", "--workspace", first).stderr
    bnqa("restore", tmp_path / "b", "--workspace", second)
    assert guidelines_as_text(second)[-1] == ("Dates", AS_TEXT)
    (second / "guidelines-extra.md").write_text("# Names")
    bnqa("restore", tmp_path / "b", "--workspace", second)
    assert guidelines_as_text(second)[-1] == ("Names", [])
