"""`bnqa baselines` with the thesis's models, at a budget that only shows that each one runs."""

from benchmarks.labelling.data import QA
from benchmarks.labelling.models import CACHE
from bnqa.settings.label import LabelSettings
from flows.stages.label_baselines import write_baselines

if __name__ == "__main__":
    sets = [(QA / "tydi-bn-train.jsonl.gz", QA / "tydi-bn-dev.json")]
    settings = LabelSettings(epochs=1, passages=2)
    print(write_baselines(CACHE / "baselines", settings, None, sets, train_items=32, test_items=40))
