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
    "formats.corpora.corefud.reader": ["read_corefud"],
    "formats.corpora": ["write_corefud"],
    "formats.transcripts": ["read_transcript", "write_transcript"],
    "asr.transcriber": ["Transcriber"],
    "alignment.aligner": ["Alignment"],
    "alignment.words": ["Link"],
    "projection.ledger": ["Fate", "LedgerRow", "read_ledger"],
    "projection.project": ["Projection"],
    "stages.project": ["ProjectionSummary", "project", "project_annotations"],
    "stages.align": ["align"],
    "stages.filter": ["FilterSummary", "filter_corpus"],
    "syntax.parser": ["Parser"],
    "syntax.heads": ["move_heads"],
    "stages.validate": ["validate"],
    "corpus.statistics": ["Statistics", "statistics"],
    "recipe.run": ["run_recipe", "RunSummary"],
    "engine.work": ["Step"],
    "release.reading": ["verify_release"],
    "release.diff": ["diff_releases"],
    "release.changes": ["Change"],
    "evaluation.scorer": ["score"],
    "evaluation.scores": ["Metric", "Scores"],
    "evaluation.aligned": ["AlignedScores", "score_aligned"],
    "evaluation.significance": ["Comparison", "Difference", "Estimate", "compare"],
    "evaluation.analysis": ["ErrorAnalysis", "ErrorCase", "Place", "analyse_errors"],
    "display.tables": ["error_table", "score_table"],
    "resolvers.training": ["train"],
    "resolvers.resolver": ["Resolver"],
    "stages.correct": ["CorrectionSummary", "apply_corrections"],
    "stages.derive": ["derive_corrections"],
    "stages.agreement": ["Agreement", "agreement"],
    "stages.report": ["report"],
    "resolvers.gtm.examples": ["Choice", "GtmExample"],
    "resolvers.gtm.files": ["read_gtm", "write_gtm"],
    "resolvers.gtm.extraction": ["Extraction"],
    "stages.extract": ["extract_gtm"],
    "resolvers.gtm.training": ["train_gtm"],
    "resolvers.gtm.resolver": ["GtmResolver"],
    "resolvers.gtm.scores": ["GtmScores", "compare_gtm", "score_gtm"],
    "stages.convert": ["ConversionSummary", "convert"],
    "stages.split": ["split_corpus"],
    "stages.release": ["make_release"],
    "experiment.run": ["run_experiment"],
    "recipe.registry": ["register_stage"],
    "formats.registry": ["register_format", "CorpusFormat", "TranscriptFormat"],
}

__all__ = [
    "Agreement",
    "AlignedScores",
    "Alignment",
    "AsrcorefError",
    "Bridge",
    "Change",
    "Choice",
    "Comparison",
    "ConversionSummary",
    "CorpusFormat",
    "CorrectionSummary",
    "Difference",
    "Document",
    "ErrorAnalysis",
    "ErrorCase",
    "Estimate",
    "Extraction",
    "Fate",
    "FilterSummary",
    "GtmExample",
    "GtmResolver",
    "GtmScores",
    "InputError",
    "LedgerRow",
    "Link",
    "Mention",
    "Metric",
    "MismatchError",
    "MultiwordToken",
    "Parser",
    "Place",
    "Problem",
    "Projection",
    "ProjectionSummary",
    "Resolver",
    "RunSummary",
    "Scores",
    "Segment",
    "Sentence",
    "Statistics",
    "Step",
    "TimedWord",
    "Transcriber",
    "Transcript",
    "TranscriptFormat",
    "Word",
    "agreement",
    "align",
    "analyse_errors",
    "apply_corrections",
    "compare",
    "compare_gtm",
    "convert",
    "derive_corrections",
    "diff_releases",
    "error_table",
    "extract_gtm",
    "filter_corpus",
    "make_release",
    "move_heads",
    "project",
    "project_annotations",
    "read_corefud",
    "read_gtm",
    "read_ledger",
    "read_transcript",
    "register_format",
    "register_stage",
    "report",
    "run_experiment",
    "run_recipe",
    "score",
    "score_aligned",
    "score_gtm",
    "score_table",
    "split_corpus",
    "statistics",
    "train",
    "train_gtm",
    "validate",
    "verify_release",
    "write_corefud",
    "write_gtm",
    "write_transcript",
]

if TYPE_CHECKING:
    from asrcoref.alignment.aligner import Alignment
    from asrcoref.alignment.words import Link
    from asrcoref.asr.transcriber import Transcriber
    from asrcoref.corpus.statistics import Statistics, statistics
    from asrcoref.display.tables import error_table, score_table
    from asrcoref.document import Bridge, Document, Mention, MultiwordToken, Sentence, Word
    from asrcoref.engine.work import Step
    from asrcoref.errors import AsrcorefError, InputError, MismatchError, Problem
    from asrcoref.evaluation.aligned import AlignedScores, score_aligned
    from asrcoref.evaluation.analysis import ErrorAnalysis, ErrorCase, Place, analyse_errors
    from asrcoref.evaluation.scorer import score
    from asrcoref.evaluation.scores import Metric, Scores
    from asrcoref.evaluation.significance import Comparison, Difference, Estimate, compare
    from asrcoref.experiment.run import run_experiment
    from asrcoref.formats.corpora import write_corefud
    from asrcoref.formats.corpora.corefud.reader import read_corefud
    from asrcoref.formats.registry import CorpusFormat, TranscriptFormat, register_format
    from asrcoref.formats.transcripts import read_transcript, write_transcript
    from asrcoref.projection.ledger import Fate, LedgerRow, read_ledger
    from asrcoref.projection.project import Projection
    from asrcoref.recipe.registry import register_stage
    from asrcoref.recipe.run import RunSummary, run_recipe
    from asrcoref.release.changes import Change
    from asrcoref.release.diff import diff_releases
    from asrcoref.release.reading import verify_release
    from asrcoref.resolvers.gtm.examples import Choice, GtmExample
    from asrcoref.resolvers.gtm.extraction import Extraction
    from asrcoref.resolvers.gtm.files import read_gtm, write_gtm
    from asrcoref.resolvers.gtm.resolver import GtmResolver
    from asrcoref.resolvers.gtm.scores import GtmScores, compare_gtm, score_gtm
    from asrcoref.resolvers.gtm.training import train_gtm
    from asrcoref.resolvers.resolver import Resolver
    from asrcoref.resolvers.training import train
    from asrcoref.stages.agreement import Agreement, agreement
    from asrcoref.stages.align import align
    from asrcoref.stages.convert import ConversionSummary, convert
    from asrcoref.stages.correct import CorrectionSummary, apply_corrections
    from asrcoref.stages.derive import derive_corrections
    from asrcoref.stages.extract import extract_gtm
    from asrcoref.stages.filter import FilterSummary, filter_corpus
    from asrcoref.stages.project import ProjectionSummary, project, project_annotations
    from asrcoref.stages.release import make_release
    from asrcoref.stages.report import report
    from asrcoref.stages.split import split_corpus
    from asrcoref.stages.validate import validate
    from asrcoref.syntax.heads import move_heads
    from asrcoref.syntax.parser import Parser
    from asrcoref.transcript import Segment, TimedWord, Transcript
else:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
