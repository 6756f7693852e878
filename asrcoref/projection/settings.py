"""The settings of aligning and of projecting."""

from typing import Literal

from pydantic import Field

from asrcoref.files.settings import Section
from asrcoref.projection.alignment.aligner import MIN_MATCH


class AlignSettings(Section):
    min_match: float = Field(default=MIN_MATCH, ge=0, le=1)


class ProjectSettings(Section):
    policy: Literal["repair", "published"] = "repair"
    min_match: float = Field(default=MIN_MATCH, ge=0, le=1)
    drop_unmatched: bool = False
    min_confidence: float = Field(default=0.0, ge=0, le=1)
