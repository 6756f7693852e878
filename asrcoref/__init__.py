"""Move coreference annotation from human transcripts onto ASR transcripts, as valid CorefUD.

The names below are the public API. Each is imported when it is first used, so that
`import asrcoref` costs nothing and the core never loads torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from asrcoref.version import __version__ as __version__

_MODULES = {
    "document": ["Bridge", "Document", "Mention", "MultiwordToken", "Sentence", "Word"],
    "transcript": ["Segment", "TimedWord", "Transcript"],
    "errors": ["AsrcorefError", "InputError", "MismatchError", "Problem"],
    "formats.corefud_reader": ["read_corefud"],
    "formats.corefud_writer": ["write_corefud"],
    "formats.transcripts": ["read_transcript"],
    "formats.transcripts.whisper_json": ["write_transcript"],
    "asr.transcriber": ["Transcriber"],
    "alignment.aligner": ["Alignment"],
    "alignment.words": ["Link"],
    "projection.ledger": ["Fate", "LedgerRow", "read_ledger"],
    "projection.project": ["Projection"],
    "pipeline.projecting": ["ProjectionSummary", "align", "project", "project_annotations"],
    "pipeline.filtering": ["FilterSummary", "filter_corpus"],
    "syntax.parser": ["Parser"],
    "syntax.heads": ["move_heads"],
    "validation.validator": ["validate"],
    "corpus.statistics": ["Statistics", "statistics"],
}

__all__ = [
    "Alignment",
    "AsrcorefError",
    "Bridge",
    "Document",
    "Fate",
    "FilterSummary",
    "InputError",
    "LedgerRow",
    "Link",
    "Mention",
    "MismatchError",
    "MultiwordToken",
    "Parser",
    "Problem",
    "Projection",
    "ProjectionSummary",
    "Segment",
    "Sentence",
    "Statistics",
    "TimedWord",
    "Transcriber",
    "Transcript",
    "Word",
    "align",
    "filter_corpus",
    "move_heads",
    "project",
    "project_annotations",
    "read_corefud",
    "read_ledger",
    "read_transcript",
    "statistics",
    "validate",
    "write_corefud",
    "write_transcript",
]

if TYPE_CHECKING:
    from asrcoref.alignment.aligner import Alignment
    from asrcoref.alignment.words import Link
    from asrcoref.asr.transcriber import Transcriber
    from asrcoref.corpus.statistics import Statistics, statistics
    from asrcoref.document import Bridge, Document, Mention, MultiwordToken, Sentence, Word
    from asrcoref.errors import AsrcorefError, InputError, MismatchError, Problem
    from asrcoref.formats.corefud_reader import read_corefud
    from asrcoref.formats.corefud_writer import write_corefud
    from asrcoref.formats.transcripts import read_transcript
    from asrcoref.formats.transcripts.whisper_json import write_transcript
    from asrcoref.pipeline.filtering import FilterSummary, filter_corpus
    from asrcoref.pipeline.projecting import ProjectionSummary, align, project, project_annotations
    from asrcoref.projection.ledger import Fate, LedgerRow, read_ledger
    from asrcoref.projection.project import Projection
    from asrcoref.syntax.heads import move_heads
    from asrcoref.syntax.parser import Parser
    from asrcoref.transcript import Segment, TimedWord, Transcript
    from asrcoref.validation.validator import validate
else:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
