from tasks.release.pages.latex import escape
from tests.support.releases import released


def test_users_text_is_printed_as_it_is():
    assert escape("[a]* 5% & $b_{1}\n\n#--c") == r"{[}a{]}{*} 5\% \& \$b\_\{1\} \#-{}-c"
    assert escape(r"\input^^~") == r"\textbackslash{}input" + (
        r"\textasciicircum{}\textasciicircum{}\textasciitilde{}"
    )


def test_the_tables_hold_the_releases_figures(tmp_path):
    folder = released(tmp_path, {"simulated": True, "release": {"name": "Q&A"}})
    text = (folder / "tables.tex").read_text(encoding="utf-8")
    assert text.startswith("% Q\\&A, v0001\n") and r"\caption{Rows by split (simulated).}" in text
    assert r"    qa & 3 & 1 & 1 \\" in text
    assert r"Distinct contexts & 14,000 & 1,800 & 30,000 & 5 \\" in text
    assert "Dataset & none & span & yes \\\\\n    \\midrule\n    qa & 1 & 3 & 1 " in text
    assert "tab:agreement" not in text  # nothing was labelled twice
    assert text.isascii()
