"""Markdown as a tree of text and a few harmless tags. HTML stays text, and nothing is linked."""

from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct

from bnqa.bangla.text import one_line

_TAGS = {"p", "ul", "ol", "li", "blockquote", "strong", "em", "s", "hr", "br"}
_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}
_INLINE = {"strong", "em", "s", "code"}


class Node(Struct, frozen=True, omit_defaults=True):
    tag: str
    children: list["Node | str"]
    start: int | None = None  # of a numbered list

    @property
    def is_heading(self) -> bool:
        return self.tag in ("h2", "h3")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("js-default")  # CommonMark with tables, and without HTML


def parse(text: str) -> list[Node]:
    return [one for one in _within(SyntaxTreeNode(_parser().parse(text))) if isinstance(one, Node)]


def _within(parent: SyntaxTreeNode) -> list[Node | str]:
    return [one for child in parent.children for one in _converted(child)]


def _converted(node: SyntaxTreeNode) -> Iterator[Node | str]:
    if node.type == "text":
        yield node.content
    elif node.type == "softbreak":  # people who write rules mean the lines that they type
        yield Node("br", [])
    elif node.tag == "code":
        yield Node("code" if node.type == "code_inline" else "pre", [node.content])
    elif node.type == "heading":
        yield Node("h2" if node.tag in ("h1", "h2") else "h3", _within(node))
    elif node.tag in _TAGS and not node.hidden:
        start = node.attrs.get("start")
        yield Node(node.tag, _within(node), None if start is None else int(start))
    else:
        yield from (shown := _within(node))
        address = node.attrs.get("href") or node.attrs.get("src")
        if address and shown != [readable := _parser().normalizeLinkText(str(address))]:
            yield f" ({readable})"


def plain_text(node: Node) -> str:
    return one_line(_text(node))


def _text(node: Node | str) -> str:
    if isinstance(node, str):
        return node
    text = (" | " if node.tag == "tr" else "").join(map(_text, node.children))
    return text if node.tag in _INLINE else f" {text} "


def plain_rules(block: Node) -> list[str]:
    """A list's items, a table's rows, or else the block as one rule."""
    if block.tag in ("ul", "ol", "table", "thead", "tbody"):
        return [
            rule for one in block.children if isinstance(one, Node) for rule in plain_rules(one)
        ]
    return [text] if (text := plain_text(block)) else []
