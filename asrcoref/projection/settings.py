"""The settings of aligning and of projecting."""

from typing import Literal

from pydantic import Field

from asrcoref.core.defaults import MIN_MATCH
from asrcoref.files.settings import Section


class AlignSettings(Section):
    min_match: float = Field(
        default=MIN_MATCH, ge=0, le=1, description="The share of a document's words that must be found."
    )


class ProjectSettings(AlignSettings):
    policy: Literal["repair", "published"] = Field(
        default="repair", description="Ours, or the paper's recipe."
    )
    drop_unmatched: bool = Field(default=False, description="Leave out sentences with no human counterpart.")
    min_confidence: float = Field(
        default=0.0, ge=0, le=1, description="Drop the mentions whose confidence is lower, into the ledger."
    )
