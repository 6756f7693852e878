"""What decides a Coref-MTL model, apart from its data. The defaults are the paper's."""

from typing import Literal

from pydantic import Field

from asrcoref.files.settings import ModelName
from asrcoref.resolvers.settings import EncoderSettings, Schedule

Fusion = Literal["product", "concatenation", "sum", "difference"]

_RATE, _EPOCHS = 2e-6, 300


class GtmSettings(EncoderSettings):
    # The paper gives only its width, 1024.
    encoder: ModelName = Field(
        default="FacebookAI/roberta-large", description="A Hugging Face name, or a folder."
    )
    epochs: int = Field(default=_EPOCHS, ge=1, description="A shorter run gets higher learning rates.")
    patience: int = Field(default=60, ge=1, description="Stop after so many epochs without a gain.")
    learning_rate: float | None = Field(default=None, gt=0, le=1, description="Above the encoder.")
    encoder_learning_rate: float | None = Field(default=None, ge=0, le=1)
    batch_size: int = Field(default=32, ge=1, description="Examples in a step.")
    held_out: float = Field(
        default=0.1, gt=0, lt=1, description="Without --dev, the share of TRAIN that does."
    )
    fusion: Fusion = Field(default="product", description="How the pronoun's vector meets a candidate's.")
    multi_task: bool = Field(default=True, description="Also learn to find the mentions.")
    balancing: bool = Field(default=True, description="Weigh the tasks by how their losses fall.")
    identification_layers: int = Field(default=2, ge=0, description="In the mention tower.")
    linking_layers: int = Field(default=4, ge=0, description="In the linking tower.")
    tower_width: int | None = Field(
        default=None, ge=16, multiple_of=16, description="The encoder's by default."
    )
    dropout: float = Field(default=0.2, ge=0, lt=1, description="In the towers.")
    window: int = Field(default=512, ge=16, description="Subwords that are kept round the mentions.")

    @property
    def schedule(self) -> Schedule:
        """The paper's rate needs a long run, so a shorter one gets a higher."""
        scaled = _RATE * max(1, _EPOCHS / self.epochs)
        encoder = min(scaled, 5e-5) if self.encoder_learning_rate is None else self.encoder_learning_rate
        return Schedule(
            self.epochs, self.seed, encoder, self.learning_rate or min(scaled, 1e-4), self.patience
        )
