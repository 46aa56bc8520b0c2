"""The two pages that people read: the dataset card and the report."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from bnqa.keys import digest
from bnqa.licenses import is_shareable
from bnqa.records import OWN_ORIGINS, WRITTEN
from tasks.release.examples import Shown
from tasks.release.layout import SPLITS, file_of
from tasks.release.manifest import Manifest
from tasks.release.pages import tables, thesis
from tasks.release.pages.claims import claims
from tasks.release.pages.own_sections import TOPICS


def _as_text(value: object) -> str:
    """A user's text on one line, escaped for Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&#!~]", r"\\\g<0>", " ".join(str(value).split()))


def _fence(text: str) -> str:
    """A code fence that nothing in `text` closes."""
    return "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))


_TEMPLATES = Environment(
    loader=PackageLoader("tasks.release.pages"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "text": _as_text,
    "fence": _fence,
    "days": tables.days,
    "number": lambda value: f"{value:,.0f}",
    "score": tables.score,
}


def _total(manifest: Manifest, column: str) -> dict[str, int]:
    """A column's values, counted over the datasets."""
    counts = (Counter(one.counts.get(column, {})) for one in manifest.statistics.values())
    return dict(sum(counts, Counter()))


def _header(manifest: Manifest) -> str:
    configs: list[dict[str, Any]] = []
    for config, splits in manifest.counts.items():
        paths = {split: file_of(config, split) for split in splits}
        content = digest([manifest.files[path] for path in paths.values()])
        configs.append(
            {
                "config_name": config,
                # `datasets` caches by folder name and header; without this it mixes releases up.
                "description": f"Content {content}",
                "data_files": [{"split": split, "path": path} for split, path in paths.items()],
            }
        )
    configs[0]["default"] = True
    licenses = [*_total(manifest, "license"), *manifest.imports.values()]
    header = {
        "pretty_name": manifest.name,
        "language": ["bn"],
        "license": "cc-by-sa-4.0" if all(map(is_shareable, licenses)) else "other",
        "task_categories": ["question-answering", "summarization"],
        "tags": ["bnqa", "simulated"] if manifest.simulated else ["bnqa"],
        "configs": configs,
    }
    return yaml.safe_dump(header, sort_keys=False, allow_unicode=True)


def _render(template: str, manifest: Manifest, **values: Any) -> str:
    columns = ("label_source", "suggestion", "origin", "license")
    totals = {name: _total(manifest, name) for name in columns}
    return _TEMPLATES.get_template(template).render(
        release=manifest,
        splits=SPLITS,
        totals=totals,
        tables=tables,
        from_wikipedia=not totals["origin"].keys().isdisjoint(OWN_ORIGINS),
        claims=list(claims(manifest.certificates)),
        **values,
    )


def render_card(manifest: Manifest) -> str:
    return _render("card.md", manifest, header=_header(manifest), topics=TOPICS, written=WRITTEN)


def render_report(manifest: Manifest, examples: Mapping[str, Sequence[Shown]]) -> str:
    columns = {name: thesis.column(manifest.statistics.get(name)) for name in thesis.TABLE_6_1}
    return _render("report.html", manifest, thesis=thesis, columns=columns, examples=examples)
