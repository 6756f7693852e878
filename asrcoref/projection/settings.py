"""The settings of aligning and of projecting."""

from typing import Annotated, Literal

from pydantic import Field

from asrcoref.core.defaults import MIN_MATCH
from asrcoref.files.settings import Section

_MinMatch = Annotated[
    float, Field(ge=0, le=1, description="The share of a document's words that must be found.")
]


class AlignSettings(Section):
    min_match: _MinMatch = MIN_MATCH


class ProjectSettings(Section):
    """A release records them in this order."""

    policy: Literal["repair", "published"] = Field(
        default="repair", description="Ours, or the paper's recipe."
    )
    min_match: _MinMatch = MIN_MATCH
    drop_unmatched: bool = Field(default=False, description="Leave out sentences with no human counterpart.")
    min_confidence: float = Field(
        default=0.0, ge=0, le=1, description="Drop the mentions whose confidence is lower, into the ledger."
    )
