"""What decides a trained model, apart from its data."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from asrcoref.formats.settings import ModelName, Section

Architecture = Literal["corpipe", "wl-coref"]
ARCHITECTURE_NAMES = {"wl-coref": "WL-Coref", "corpipe": "CorPipe"}


class Schedule(NamedTuple):
    epochs: int
    seed: int
    encoder_learning_rate: float
    learning_rate: float
    patience: int | None = None
    """Training stops after so many epochs without a better dev score."""

    def is_over(self, scores: Sequence[float]) -> bool:
        waited = len(scores) - 1 - scores.index(max(scores)) if scores else 0
        return len(scores) >= self.epochs or (self.patience is not None and waited >= self.patience)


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


class TrainingSettings(EncoderSettings):
    encoder: ModelName = "almanach/camembertav2-base"
    epochs: int = Field(default=40, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0, le=1)
    encoder_learning_rate: float = Field(default=3e-5, ge=0, le=1)
    batch_tokens: int = Field(default=400, ge=1)
    """Windows join a step until it has so many subwords."""
    window: int = Field(default=512, ge=64)
    """The subwords that are encoded at once, if the encoder takes so many."""
    horizon: int = Field(default=2000, ge=0)
    """How many words before its window an antecedent may lie."""
    same_word: bool = True
    """Tell the model when two head words are the same, which it is slow to learn from little data."""
    restyle: bool = False
    antecedents: int = Field(default=50, ge=1)
    """WL-Coref's candidates for each word."""
    hidden: int = Field(default=1024, ge=1)
    """The width of WL-Coref's fine scorer."""

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.seed, self.encoder_learning_rate, self.learning_rate)
