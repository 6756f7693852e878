"""The settings of prediction."""

from pydantic import Field

from asrcoref.files.settings import Device, Section
from asrcoref.formats.chains.writers import ChainFormat
from asrcoref.resolvers.installed import ModelFolder


class PredictSettings(Section):
    model: ModelFolder
    device: Device = "auto"
    singletons: bool = True
    """Whether the chains have the entities that are mentioned once."""
    formats: list[ChainFormat] = Field(default=["json"], min_length=1)
