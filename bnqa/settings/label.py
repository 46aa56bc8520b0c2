"""The [label] table of bnqa.toml."""

from typing import Any, Literal

from pydantic import Field

from bnqa.settings.section import Section

LABSE = "sentence-transformers/LaBSE"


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
    """How many of NQ's English labels the reader sees before the Bangla ones."""
    seed: int = Field(default=0, ge=0)
    """Seeds training and sampling."""
    train_on_cpu: bool = True
    """Without a GPU, false leaves training to a GPU worker or to `bnqa bundle`."""
    keep_models: int = Field(default=2, ge=1)
    """How many of the newest trained labellers to keep."""

    hints: int = Field(default=300, ge=0)
    """How many items waiting for a label are kept ready with suggestions; 0 turns them off."""

    def for_training(self) -> dict[str, Any]:
        """The settings that a trained model depends on."""
        later = {"confidence", "min_gold", "retrain_growth", "train_on_cpu", "keep_models", "hints"}
        # The bar also steers the rounds, but a model is not worth training again for it.
        return self.model_dump(exclude=later | {"precision"})
