"""The stages of a build, in order."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from flows.run import Run
from flows.stages.clean import clean
from flows.stages.fetch import fetch
from flows.stages.flag import flag
from flows.stages.label import self_train
from flows.stages.label_hints import suggest
from flows.stages.link import link
from flows.stages.questions import generate
from flows.stages.related import gather
from flows.stages.release import release
from flows.stages.scan import scan
from flows.stages.translate import translate

Stages = Mapping[str, Callable[[Run], object]]

LABELLING: Stages = {"self-train": self_train, "suggest": suggest}
GENERATING: Stages = {"generate questions": generate}
RELEASING: Stages = {"release": release}


def collecting(nq: Sequence[str] = (), limit: int | None = None) -> Stages:
    return {
        "scan": partial(scan, given=nq, limit=limit),
        "link": link,
        "fetch": fetch,
        "clean": clean,
        "translate": translate,
        "flag": flag,
        "gather related documents": gather,
    }


def building(nq: Sequence[str] = (), limit: int | None = None) -> Stages:
    return {**collecting(nq, limit), **LABELLING, **GENERATING, **RELEASING}
