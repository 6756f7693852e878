"""The settings of parsing."""

from asrcoref.corpus.syntax.parser import DEFAULT_MODEL
from asrcoref.files.settings import Device, ModelName, Section


class ReparseSettings(Section):
    model: ModelName = DEFAULT_MODEL
    device: Device = "auto"
