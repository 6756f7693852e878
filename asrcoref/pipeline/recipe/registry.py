"""The stages that a recipe applies to each document, after its corrections and before validation."""

import re
from collections.abc import Callable

from asrcoref.core.document import Document
from asrcoref.core.errors import ArgumentError
from asrcoref.pipeline.stages import predict, reparse
from asrcoref.pipeline.stages.added import added_stage
from asrcoref.pipeline.stages.document_stage import DocumentStage
from asrcoref.runtime.plugins import load_plugins

# In the order in which they run. Those that are added follow.
_OWN = (reparse.STAGE, predict.STAGE)
# A recipe's other keys, and the other names in a store, a run's steps and a release's provenance.
_TAKEN = frozenset(
    "format_version language work source transcribe project corrections split release slurm "
    "task train test tokenise correct adopt validate withdraw report write trial "
    "gtm_trial baseline notes locks asrcoref convert".split()
)

_added: dict[str, DocumentStage] = {}


def register_stage(name: str, function: Callable[..., Document], *, version: str = "1") -> None:
    """Let a recipe that has the section `[name]` apply `function` to each document that it builds.

    The function takes a `Document` and returns one. Its further parameters are the section's keys, with
    their types and defaults. Results are kept until a setting, the document or `version` changes.
    """
    if not callable(function):
        raise ArgumentError.expected("a function from a Document to a Document", function)
    if not re.fullmatch("[a-z][a-z0-9_-]*", name) or name in {*_TAKEN, *(stage.name for stage in _OWN)}:
        raise ArgumentError(f"'{name}' cannot name a stage. Choose a word in lower case that is not taken.")
    _added[name] = added_stage(name, function, str(version))


def document_stages() -> list[DocumentStage]:
    load_plugins()
    return [*_OWN, *_added.values()]
