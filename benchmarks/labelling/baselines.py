"""`bnqa baselines` with the thesis's models, at a budget that two cores can afford."""

from benchmarks.labelling.data import QA
from benchmarks.labelling.models import CACHE
from bnqa.settings.label import LabelSettings
from flows.stages.label_baselines import write_baselines
from tasks.label.baselines import READERS

if __name__ == "__main__":
    mt5, mbert, xlmr = READERS
    sets = [
        (QA / "tydi-bn-train.jsonl.gz", QA / "tydi-bn-dev.json"),
        (QA / "indicqa-bn.jsonl.gz",) * 2,
    ]
    tables = write_baselines(
        CACHE / "baselines",
        LabelSettings(epochs=1, passages=2),
        None,
        sets,
        readers=(mt5, xlmr, mbert),
        train_items=80,
        test_items=40,
    )
    print(tables)
