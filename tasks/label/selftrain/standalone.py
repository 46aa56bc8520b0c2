"""Train a labeller from files, holding back its own validation and calibration articles."""

import logging
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from scipy.cluster.hierarchy import DisjointSet

from bnqa.bangla.near_duplicates import QuestionIndex
from bnqa.keys import digest
from bnqa.records import Example
from bnqa.settings.label import LabelSettings
from tasks.certify.calibration import certify
from tasks.certify.certificates import describe, one_per_page
from tasks.certify.outcomes import outcomes
from tasks.label.card import Card, write_card
from tasks.label.labeller import Labeller, text_length
from tasks.label.selftrain.job import Job, sample, without_near_duplicates
from tasks.label.selftrain.loop import self_train

# The share of articles held back, and the largest number of them.
_VALIDATION = 0.1, 400
_CALIBRATION = 0.2, 1000

log = logging.getLogger("bnqa")


def _key(example: Example) -> str:
    return digest(example.question, *(one.text for one in example.documents), example.label)


def _by_article(examples: Sequence[Example]) -> list[Example]:
    """Each question once, with one page name for all that share a title or a text."""
    pages = DisjointSet(one.page for one in examples)
    first_page: dict[str, str] = {}
    for one in examples:
        pages.merge(one.page, first_page.setdefault(one.document.text, one.page))
    names = {page: group[0] for group in map(sorted, pages.subsets()) for page in group}
    distinct = {_key(one): one for one in examples}
    return [replace(one, id=key, page=names[one.page]) for key, one in sorted(distinct.items())]


def hold_back(
    examples: Sequence[Example], settings: LabelSettings, by_models: Sequence[Example] = ()
) -> tuple[Job, list[Example]]:
    """The job, and one question of each calibration article. Unlabelled rows are the pool.

    The labels in `by_models` are only trained on: agreeing with them shows nothing.
    """
    untrusted = set(map(_key, by_models)) - set(map(_key, examples)) if by_models else set()
    examples = _by_article([*examples, *by_models])
    labelled = [one for one in examples if one.label and one.label.kind != "unsure"]
    if unplaced := sum(one.label is not None for one in examples) - len(labelled):
        log.warning("Left out %d labels whose answer has no certain place in its text", unplaced)
    labelled = [one for one in labelled if one.id not in untrusted]
    pages = sample({one.page for one in labelled}, len(labelled), "held back")
    validated, calibrated = (
        min(round(share * len(pages)), most) for share, most in (_VALIDATION, _CALIBRATION)
    )
    in_validation = set(pages[:validated])
    in_calibration = set(pages[validated : validated + calibrated])
    held_back = in_validation | in_calibration
    held_out = QuestionIndex(one.question for one in labelled if one.page in held_back)
    usable = without_near_duplicates(
        [one for one in examples if one.page not in held_back], held_out
    )
    pool = {one.id: one for one in usable if one.label is None}
    calibration = {one.id: one for one in labelled if one.page in in_calibration}
    job = Job(
        train=[one for one in usable if one.label and one.label.kind != "unsure"],
        validation=[one for one in labelled if one.page in in_validation],
        pool=[pool[one] for one in sample(pool, settings.round_items, "pool")],
    )
    chosen = one_per_page((one.id, one.page) for one in calibration.values())
    return job, [calibration[one] for one in chosen]


def train(
    examples: Sequence[Example],
    settings: LabelSettings,
    folder: Path,
    by_models: Sequence[Example] = (),
) -> Card:
    """Train, then certify on the calibration articles."""
    job, calibration = hold_back(examples, settings, by_models)
    log.info(
        "Training on %d labels; %d validate and %d calibrate; %d questions are unlabelled",
        *map(len, (job.train, job.validation, calibration, job.pool)),
    )
    if job.pool and not settings.rounds:
        log.info("The unlabelled questions are not used. To self-train, add --set rounds=3")
    card = self_train(job, settings, folder, job.key(settings))
    predictions = Labeller(folder, card).predict(
        calibration, summaries=bool(card.steps["sd-qbsum"] or card.steps["md-qbsum"])
    )
    certificates = {
        kind: certify(card.steps[kind], own, len(calibration), settings)
        for kind, own in outcomes(calibration, predictions).items()
    }
    is_bounded = any(one.lower_bound is not None for one in certificates.values())
    longest = 2 * max(map(text_length, calibration)) if is_bounded else 0
    card = replace(card, certificates=certificates, longest_text=longest)
    write_card(folder, card)
    for kind, certificate in certificates.items():
        if kind == "span" or card.steps[kind]:
            log.info("%s", describe(kind, certificate, card.steps[kind]))
    return card
