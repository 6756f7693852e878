"""The settings of prediction."""

from pydantic import Field

from asrcoref.files.settings import Device, Section
from asrcoref.formats.chains.writers import ChainFormat
from asrcoref.resolvers.installed import ModelFolder


class PredictSettings(Section):
    model: ModelFolder = Field(description="An installed model, such as fr-spoken, or a model's folder.")
    device: Device = "auto"
    singletons: bool = Field(default=True, description="Keep the entities that are mentioned only once.")
    formats: list[ChainFormat] = Field(default=["json"], min_length=1)
