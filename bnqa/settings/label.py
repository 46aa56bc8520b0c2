"""The [label] table of bnqa.toml."""

from typing import Any, Literal, Self

from pydantic import Field

from bnqa.settings.section import Section

LABSE = "sentence-transformers/LaBSE"
# The settings that name a base model.
BASES = ("reader", "small_reader", "summariser")


class LabelSettings(Section):
    """The labeller: how it is trained, and when its answers become pseudo-labels."""

    strategy: Literal["calibrated", "random"] = "calibrated"
    """calibrated keeps certified predictions; random keeps an unchecked sample (the thesis)."""
    precision: float = Field(default=0.9, ge=0, lt=1)
    """The share of pseudo-labels that must be right; 0 lets every prediction in."""
    confidence: float = Field(default=0.9, gt=0, lt=1)
    """How sure of that share to be, over all the certifications of this workspace together."""
    random_share: float = Field(default=0.5, gt=0, le=1)
    """The share of predictions that the random strategy keeps."""
    source: str = "nq"
    """Whose unlabelled questions get pseudo-labels: nq, or the name of an import."""

    reader: str = LABSE
    """The encoder that is fine-tuned to find answers: a Hub model or a folder."""
    small_reader: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    """A quicker encoder that reads first and picks the reader's passages; "" turns it off."""
    summariser: str = LABSE
    """The multilingual sentence-transformers model that is fine-tuned to pick sentences."""
    passages: int = Field(default=12, ge=1)
    """The most passages read for one question."""

    min_gold: int = Field(default=200, ge=1)
    """Training labels needed before the first model is trained."""
    retrain_growth: float = Field(default=0.25, ge=0)
    """Train or certify again once the labels have grown or changed by this share."""
    epochs: int = Field(default=3, ge=1)
    """The reader's passes over the gold labels."""
    max_steps: int = Field(default=0, ge=0)
    """A cap on the steps of each training run, 8 examples a step; 0 means none."""
    learning_rate: float = Field(default=6e-5, gt=0, lt=1)
    """The peak learning rate of the encoders."""
    rounds: int = Field(default=0, ge=0)
    """The most self-training rounds; they stop at the first that does not help."""
    round_items: int = Field(default=2000, ge=1)
    """Unlabelled items predicted in each round, for its pseudo-labels."""
    imports: Literal["train", "warm-start", "ignore"] = "train"
    """Labels from other sources are trained on, seen once before the rest, or left out."""
    english_warm_start: int = Field(default=4000, ge=0)
    """How many of NQ's English labels the reader sees first; the small one sees 5 times as many."""
    seed: int = Field(default=0, ge=0)
    """Seeds training and sampling."""
    train_on_cpu: bool = True
    """Without a GPU, false leaves training to a GPU worker or to `bnqa bundle`."""
    keep_models: int = Field(default=2, ge=1)
    """How many of the newest trained labellers to keep."""

    hints: int = Field(default=300, ge=0)
    """How many items waiting for a label are kept ready with suggestions; 0 turns them off."""

    @property
    def small_warm_start(self) -> int:
        """The small reader is quick to train, and gains much from more English."""
        return 5 * self.english_warm_start if self.small_reader else 0

    def for_small_reader(self) -> Self:
        """The settings that train the small reader. A narrower network needs a higher rate."""
        changes = {"reader": self.small_reader, "learning_rate": self.learning_rate * 5 / 3}
        return self.model_copy(update=changes)

    def for_training(self) -> dict[str, Any]:
        """The settings that a trained model depends on."""
        later = {"confidence", "min_gold", "retrain_growth", "train_on_cpu", "keep_models", "hints"}
        if not self.small_reader:
            later.add("small_reader")  # so a bundle from 0.3.0 keeps its key
        # The bar also steers the rounds, but a model is not worth training again for it.
        return self.model_dump(exclude=later | {"precision"})
