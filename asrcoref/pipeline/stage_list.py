"""The stages, in the order in which a recipe runs them."""

import re
from collections.abc import Callable

from asrcoref.core.document import Document
from asrcoref.core.errors import ArgumentError
from asrcoref.core.stage import Stage
from asrcoref.corpus.adopt import ADOPT
from asrcoref.corpus.syntax.stage import MOVE_HEADS, REPARSE
from asrcoref.pipeline.added import added_stage
from asrcoref.projection.stage import WITHDRAW
from asrcoref.release.stage import VALIDATE
from asrcoref.resolvers.stage import CHAINS, LINK_SPEAKERS, PREDICT, TOKENISE
from asrcoref.review.gold.stage import CORRECT
from asrcoref.review.report.stage import PROJECT_FOR_REPORT, REPORT
from asrcoref.runtime.plugins import load_plugins
from asrcoref.speech.speakers.stage import DIARIZE
from asrcoref.speech.stage import TRANSCRIBE

TO_TRANSCRIPTS = [TRANSCRIBE, DIARIZE]
TO_SILVER = [PROJECT_FOR_REPORT, TOKENISE, PREDICT, LINK_SPEAKERS]
FROM_SILVER = [
    CORRECT,
    REPARSE,
    MOVE_HEADS,
]
"""Stages from outside the package follow these."""
CHECKS = [ADOPT, VALIDATE]
ACCOUNTS = [WITHDRAW, REPORT, CHAINS]
"""They describe each document as it ends, whether it has failed or not."""

# A recipe's other keys, and the other names in a store, a run's steps and a release's provenance.
_TAKEN = frozenset(
    "format_version language work source corrections split release slurm task train test "
    "write trial gtm_trial baseline notes locks asrcoref convert".split()
)
_added: dict[str, Stage] = {}


def register_stage(name: str, function: Callable[..., Document], *, version: str = "1") -> None:
    """Let a recipe that has the section `[name]` apply `function` to each document that it builds.

    The function takes a `Document` and returns one. Its further parameters are the section's keys, with
    their types and defaults. Results are kept until a setting, the document or `version` changes.
    """
    if not callable(function):
        raise ArgumentError.expected("a function from a Document to a Document", function)
    own = (stage.name for stage in (*TO_TRANSCRIPTS, *TO_SILVER, *FROM_SILVER, *CHECKS, *ACCOUNTS))
    if not re.fullmatch("[a-z][a-z0-9_-]*", name) or name in {*_TAKEN, *own}:
        raise ArgumentError(f"'{name}' cannot name a stage. Choose a word in lower case that is not taken.")
    _added[name] = added_stage(name, function, str(version))


def added_stages() -> list[Stage]:
    load_plugins()
    return list(_added.values())


def all_stages() -> list[Stage]:
    return [*TO_TRANSCRIPTS, *TO_SILVER, *FROM_SILVER, *added_stages(), *CHECKS, *ACCOUNTS]
