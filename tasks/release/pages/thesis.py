"""The statistics published by Al Mushabbir, Alamgir and Humdoon (2022), chapter 6."""

from tasks.release.manifest import Statistics

METRICS = (
    "Questions",
    "Distinct contexts",
    "Context length (words / characters)",
    "Question length (words / characters)",
    "Answer length (words / characters)",
    "Words that the question shares with the answer's sentences",
)
TABLE_6_1 = {
    "qa": ("38,000", "30,000", "486 / 3,000", "7 / 45", "3 / 18", "1.25"),
    "sd-qbsum": ("38,000", "30,000", "486 / 3,000", "7 / 45", "58 / 343", "1.33"),
    "md-qbsum": ("2,000", "5,000", "–", "–", "–", "–"),
}
TABLE_6_2 = {
    "Bengali SQuAD": ("90,000", "14,000", "99.5 / 705", "8 / 56", "2 / 13", "1.96"),
    "TyDi QA": ("10,000", "1,800", "104 / 641", "9 / 48", "2 / 14", "1.8"),
    "Thesis": TABLE_6_1["qa"],
}
FIGURE_6_2 = {"Bengali SQuAD": 90_000, "Thesis": 30_000}
FIGURE_6_3 = {"Bengali SQuAD": 100, "Thesis": 600}


def column(statistics: Statistics | None) -> tuple[str, ...]:
    """A dataset's own values, in the order of METRICS."""
    if statistics is None:
        return ("0", "0", "–", "–", "–", "–")
    means = statistics.means
    lengths = (
        f"{means[f'{part}_words']:,.1f} / {means[f'{part}_characters']:,.0f}"
        if f"{part}_words" in means
        else "–"
        for part in ("context", "question", "answer")
    )
    overlap = f"{means['overlap']:.2f}" if "overlap" in means else "–"
    return f"{statistics.rows:,}", f"{statistics.contexts:,}", *lengths, overlap
