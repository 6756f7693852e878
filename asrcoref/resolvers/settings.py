"""What decides a trained model, apart from its data."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from asrcoref.files.settings import ModelName, Section

Architecture = Literal["corpipe", "wl-coref"]
ARCHITECTURE_NAMES = {"wl-coref": "WL-Coref", "corpipe": "CorPipe"}


class Schedule(NamedTuple):
    epochs: int
    seed: int
    encoder_learning_rate: float
    learning_rate: float
    patience: int | None = None
    """Training stops after so many epochs without a better dev score."""
    average: int = 1
    """The weights of so many last epochs are averaged."""
    bfloat16: bool = False

    def is_over(self, scores: Sequence[float]) -> bool:
        waited = len(scores) - 1 - scores.index(max(scores)) if scores else 0
        return len(scores) >= self.epochs or (self.patience is not None and waited >= self.patience)


class Tuning(NamedTuple):
    """Which encoder is trained, and which of its weights."""

    revision: str | None = None
    train_embeddings: bool = True
    adapters: int | None = None


class EncoderSettings(Section):
    """What every architecture has."""

    encoder: ModelName
    seed: int = Field(default=0, ge=0)
    layers: int | None = Field(default=None, ge=1)
    """Only so many of the encoder's lowest layers are used."""
    frozen_layers: int | None = Field(default=None, ge=0)
    """The embeddings and so many of the lowest layers are not trained."""
    attention_dropout: bool = True
    """On a CPU, drawing its random numbers takes a third of the time."""

    @property
    @abstractmethod
    def schedule(self) -> Schedule: ...

    @property
    def tuning(self) -> Tuning:
        return Tuning()


class TrainingSettings(EncoderSettings):
    encoder: ModelName = "almanach/camembertav2-base"
    revision: str | None = Field(default=None, min_length=1)
    """The encoder's branch, tag or commit on the hub."""
    train_embeddings: bool = False
    """A multilingual encoder's table of subwords is most of its weights, and a corpus uses little of it."""
    adapters: int | None = Field(default=None, ge=1)
    """The rank of the low-rank adapters (LoRA) that learn in place of the encoder's own weights."""
    epochs: int = Field(default=40, ge=1)
    average: int = Field(default=1, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0, le=1)
    encoder_learning_rate: float = Field(default=3e-5, ge=0, le=1)
    adapter_learning_rate: float = Field(default=5e-4, gt=0, le=1)
    """Adapters start from nothing, so they need a higher rate than an encoder's own weights."""
    bfloat16: bool = True
    """Train and predict in mixed precision on a CPU that has instructions for it, as a GPU always does."""
    batch_tokens: int = Field(default=400, ge=1)
    """Windows join a step until it has so many subwords."""
    window: int = Field(default=512, ge=64)
    """The subwords that are encoded at once, if the encoder takes so many."""
    horizon: int = Field(default=2000, ge=0)
    """How many words before its window an antecedent may lie."""
    same_word: bool = True
    """Tell the model when two head words are the same, which it is slow to learn from little data."""
    same_speaker: bool = True
    """Tell WL-Coref whether two words have the same speaker, where the text says so."""
    restyle: bool = False
    start_at_article: bool = False
    """In prediction, start a mention at the article of a contraction, whatever the training data does."""
    antecedents: int = Field(default=50, ge=1)
    """WL-Coref's candidates for each word."""
    hidden: int = Field(default=1024, ge=1)
    """The width of WL-Coref's fine scorer."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.train_embeddings and (self.adapters or self.frozen_layers is not None):
            other = "adapters" if self.adapters else "frozen_layers"
            raise ValueError(f"{other} freezes the embeddings, so train_embeddings cannot hold. Drop one")
        return self

    @property
    def schedule(self) -> Schedule:
        rate = self.adapter_learning_rate if self.adapters else self.encoder_learning_rate
        return Schedule(
            self.epochs,
            self.seed,
            rate,
            self.learning_rate,
            None,
            min(self.average, self.epochs),
            self.bfloat16,
        )

    @property
    def tuning(self) -> Tuning:
        return Tuning(self.revision, self.train_embeddings, self.adapters)
