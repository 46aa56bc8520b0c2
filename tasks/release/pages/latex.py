"""tables.tex: a release's tables, to include in a paper."""

import re
import textwrap
from collections.abc import Iterable

from tasks.release.manifest import Manifest
from tasks.release.pages.tables import Table, paper_tables

_PREFACE = """\
% Needs \\usepackage{booktabs}. Use \\input{tables}, or copy one table.
% A predictor's name in Bangla script needs XeLaTeX or LuaLaTeX, and a Bangla font.
"""
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    # At the start of a row, these would be options of the line break before it.
    | {mark: f"{{{mark}}}" for mark in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "–": "--",
    }
)
_LONG_CELL = 45  # characters; a first column with such a cell wraps
_LONG_HEADING = 20


def escape(text: str) -> str:
    """Text that TeX prints as it is, on one line."""
    line = " ".join(re.sub(r"[\0-\x1f\x7f]", " ", text).split())
    return "-{}-".join(part.translate(_ESCAPES) for part in line.split("--"))


def render_tables(release: Manifest) -> str:
    note = " (simulated)" if release.simulated else ""
    found = (_table(table, note) for table in paper_tables(release) if table.rows)
    return "\n".join([f"% {escape(release.name)}, {release.version}", _PREFACE, *found])


def _row(cells: Iterable[str]) -> str:
    return f"    {' & '.join(cells)} \\\\"


def _heading(text: str) -> str:
    lines = list(map(escape, textwrap.wrap(text, _LONG_HEADING)))
    return "\\shortstack[r]{" + "\\\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)


def _table(table: Table, note: str) -> str:
    is_long = any(len(row[0]) > _LONG_CELL for row in table.rows)
    columns = (r"p{0.3\linewidth}" if is_long else "l") + "r" * (len(table.header) - 1)
    lines = [
        r"\begin{table*}[tbp]",
        r"  \centering\small",
        rf"  \begin{{tabular}}{{{columns}}}",
        r"    \toprule",
        _row(map(_heading, table.header)),
        r"    \midrule",
        *(_row(map(escape, row)) for row in table.rows),
        r"    \bottomrule",
        r"  \end{tabular}",
        rf"  \caption{{{escape(table.title)}{note}.}}",
        rf"  \label{{tab:{table.id}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
