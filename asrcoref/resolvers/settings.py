"""What decides a trained model, apart from its data."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from asrcoref.files.settings import ModelName, Section

Architecture = Literal["corpipe", "wl-coref"]
ARCHITECTURE_NAMES = {"wl-coref": "WL-Coref", "corpipe": "CorPipe"}
GTM_ARCHITECTURE = "coref-mtl"
ADAPTER_SCALE = 2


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
    layers: int | None = Field(
        default=None, ge=1, description="Use only so many of the encoder's lowest layers."
    )
    frozen_layers: int | None = Field(
        default=None, ge=0, description="Do not train the embeddings, nor so many of the lowest layers."
    )
    attention_dropout: bool = Field(default=True, description="Without it, a CPU trains much faster.")

    @property
    @abstractmethod
    def schedule(self) -> Schedule: ...

    @property
    def tuning(self) -> Tuning:
        return Tuning()


class TrainingSettings(EncoderSettings):
    encoder: ModelName = Field(
        default="almanach/camembertav2-base", description="A Hugging Face name, or a folder."
    )
    revision: str | None = Field(
        default=None, min_length=1, description="The encoder's branch, tag or commit on the hub."
    )
    # A multilingual encoder's table is most of its weights, and a corpus uses little of it.
    train_embeddings: bool = Field(default=False, description="Also train the encoder's table of subwords.")
    adapters: int | None = Field(
        default=None, ge=1, description="Train adapters of this rank, such as 16, and not the encoder itself."
    )
    epochs: int = Field(default=40, ge=1, description="Passes over the data.")
    average: int = Field(default=1, ge=1, description="Also try the mean of so many last epochs.")
    learning_rate: float = Field(default=3e-4, gt=0, le=1, description="Above the encoder.")
    encoder_learning_rate: float = Field(default=3e-5, ge=0, le=1)
    # Adapters start from nothing, so they need a higher rate than an encoder's own weights.
    adapter_learning_rate: float = Field(default=5e-4, gt=0, le=1)
    bfloat16: bool = Field(default=True, description="Use mixed precision on a CPU that is made for it.")
    batch_tokens: int = Field(default=400, ge=1, description="Subwords in a step.")
    window: int = Field(default=512, ge=64, description="Subwords that are encoded at once.")
    horizon: int = Field(default=2000, ge=0, description="Words before a window that may hold an antecedent.")
    same_word: bool = Field(default=True, description="Tell the model when two head words are the same.")
    same_speaker: bool = Field(default=True, description="Tell WL-Coref when two words have one speaker.")
    restyle: bool = Field(
        default=False, description="Also learn from human transcripts rewritten as Whisper writes."
    )
    favoured_genres: str = Field(
        default="", description="Genres, with commas between them, whose documents an epoch reads twice."
    )
    start_at_article: bool = Field(default=False, description="Predict `de [le pain]` for `du pain`.")
    antecedents: int = Field(default=50, ge=1, description="WL-Coref's candidates for each word.")
    hidden: int = Field(default=1024, ge=1, description="The width of the layers that score tags and links.")

    licence: str | None = Field(default=None, description="The licence that the model's record states.")

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.train_embeddings and (self.adapters or self.frozen_layers is not None):
            other = "adapters" if self.adapters else "frozen_layers"
            raise ValueError(f"{other} freezes the embeddings, so train_embeddings cannot hold. Drop one")
        return self

    @property
    def schedule(self) -> Schedule:
        rate = self.adapter_learning_rate if self.adapters else self.encoder_learning_rate
        average = min(self.average, self.epochs)
        return Schedule(self.epochs, self.seed, rate, self.learning_rate, None, average, self.bfloat16)

    @property
    def tuning(self) -> Tuning:
        return Tuning(self.revision, self.train_embeddings, self.adapters)
