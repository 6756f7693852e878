"""The settings of parsing."""

from pydantic import Field

from asrcoref.corpus.syntax.parser import DEFAULT_MODEL
from asrcoref.files.settings import Device, ModelName, Section


class ReparseSettings(Section):
    model: ModelName = Field(
        default=DEFAULT_MODEL,
        description="A Stanza package, a folder, or `small` for the rough French model that ships here.",
    )
    device: Device = "auto"
