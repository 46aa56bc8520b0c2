"""The files of a release and their columns."""

import pyarrow as pa

from bnqa.keys import Split
from bnqa.records import DATASETS
from tasks.release.candidates import GENERATED
from tasks.release.manifest import FORMAT

CARD, REPORT, TABLES = "README.md", "report.html", "tables.tex"
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
HUMAN = "-human"
CONFIGS = (*DATASETS, *(dataset + HUMAN for dataset in DATASETS), GENERATED)

_SOURCE = [("title", pa.string()), ("url", pa.string()), ("revision_id", pa.int64())]
_SPAN = [("start", pa.int32()), ("end", pa.int32())]
_COMMON = [
    ("id", pa.string()),
    ("question", pa.string()),
    ("question_en", pa.string()),
    ("question_source", pa.string()),
    ("question_verified", pa.bool_()),
    ("label_source", pa.string()),
    ("origin", pa.string()),
    ("confidence", pa.float64()),
    ("round", pa.int32()),
    ("predictor", pa.string()),
    ("suggestion", pa.string()),
]
_SINCE_FORMAT = {"predictor": 2, "suggestion": 2}
_ARTICLE = [*_COMMON, *_SOURCE, ("context", pa.string())]
_ANSWERS = pa.struct([("text", pa.list_(pa.string())), ("answer_start", pa.list_(pa.int32()))])
_DOCUMENT = pa.struct([*_SOURCE, ("license", pa.string()), ("text", pa.string())])
_SCHEMAS = {
    "qa": pa.schema([*_ARTICLE, ("answers", _ANSWERS), ("answer_type", pa.string())]),
    "sd-qbsum": pa.schema(
        [*_ARTICLE, ("summary", pa.string()), ("summary_spans", pa.list_(pa.struct(_SPAN)))]
    ),
    "md-qbsum": pa.schema(
        [
            *_COMMON,
            ("documents", pa.list_(_DOCUMENT)),
            ("summary", pa.string()),
            ("summary_spans", pa.list_(pa.struct([("document", pa.int32()), *_SPAN]))),
        ]
    ),
}


def schema_of(config: str, format_: int = FORMAT) -> pa.Schema:
    newest = _SCHEMAS[config.removesuffix(HUMAN).removesuffix("-generated")]
    return pa.schema(one for one in newest if _SINCE_FORMAT.get(one.name, format_) <= format_)


def file_of(config: str, split: str) -> str:
    return f"{config}/{split}.parquet"
