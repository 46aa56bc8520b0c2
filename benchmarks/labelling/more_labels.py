"""F1 on TyDi's dev set after one more epoch, on the labels that the 1,000 leave over.

Those include the whole-article questions, so this reader is scored on the dev set alone.
"""

from benchmarks.labelling import data, models
from tasks.label import judgement, loop
from tasks.label.reader_training import train_reader
from tasks.label.scores import score_answers


def main() -> None:
    _, validation, test = data.passages()
    texts = {one.document.text for one in data.dev()}
    pages = {one.page for one in data.dev() + validation + test if one.document.text in texts}
    more = [one for one in validation + test if one.page not in pages]
    settings = loop.round_settings(models.SETTINGS, 1)
    readings = models.Readings(
        "more",
        lambda: models.trained(
            "reader-more",
            models.reader(1000),
            lambda model, checkpoint: train_reader(model, more, settings, checkpoint),
        ),
    )
    said = readings.predict(judgement.untuned(), data.dev())
    print(f"1000 + {len(more)} labels: {score_answers(models.pairs(data.dev(), said))}")


if __name__ == "__main__":
    main()
