"""What decides a Coref-MTL model, apart from its data. The defaults are the paper's."""

from typing import Literal

from pydantic import Field

from asrcoref.files.settings import ModelName
from asrcoref.resolvers.settings import EncoderSettings, Schedule

ARCHITECTURE = "coref-mtl"
Fusion = Literal["product", "concatenation", "sum", "difference"]

_RATE, _EPOCHS = 2e-6, 300


class GtmSettings(EncoderSettings):
    encoder: ModelName = "FacebookAI/roberta-large"
    """The paper gives only its width, 1024."""
    epochs: int = Field(default=_EPOCHS, ge=1)
    patience: int = Field(default=60, ge=1)
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    encoder_learning_rate: float | None = Field(default=None, ge=0, le=1)
    batch_size: int = Field(default=32, ge=1)
    held_out: float = Field(default=0.1, gt=0, lt=1)
    """The share of the training set that picks the epoch, if there is no dev set."""
    fusion: Fusion = "product"
    multi_task: bool = True
    balancing: bool = True
    identification_layers: int = Field(default=2, ge=0)
    linking_layers: int = Field(default=4, ge=0)
    tower_width: int | None = Field(default=None, ge=16, multiple_of=16)
    """The encoder's, if it is not given."""
    dropout: float = Field(default=0.2, ge=0, lt=1)
    window: int = Field(default=512, ge=16)

    @property
    def schedule(self) -> Schedule:
        """The paper's rate needs a long run, so a shorter one gets a higher."""
        scaled = _RATE * max(1, _EPOCHS / self.epochs)
        encoder = min(scaled, 5e-5) if self.encoder_learning_rate is None else self.encoder_learning_rate
        return Schedule(
            self.epochs, self.seed, encoder, self.learning_rate or min(scaled, 1e-4), self.patience
        )
