"""`align` and `project-annotations`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import (
    AsJson,
    LanguageCode,
    Manifest,
    MinMatch,
    OutputCorpus,
    fail_if,
    given,
    setting,
)
from asrcoref.display.progress import name_bar

Human = Annotated[Path, typer.Argument(help="The annotated human transcripts, in CorefUD.")]
TranscriptFiles = Annotated[Path, typer.Argument(help="A transcript, or a folder of them.")]
Rttm = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE_OR_DIR", help="A diariser's RTTM, whose speakers replace the transcripts' own."
    ),
]


def align(
    human: Human,
    transcripts: TranscriptFiles,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A TSV file for the word pairs.")
    ] = None,
    manifest: Manifest = None,
    language: LanguageCode = "fr",
    min_match: MinMatch = None,
    rttm: Rttm = None,
    as_json: AsJson = False,
) -> None:
    """Pair the words of two transcripts, and print each document's word error rates."""
    from asrcoref.display.projection import print_alignments
    from asrcoref.pipeline.stages.align import align_corpus
    from asrcoref.projection.settings import AlignSettings

    summary = align_corpus(
        human, transcripts, output, manifest, language, AlignSettings.given(min_match=min_match), rttm
    )
    print_alignments(summary, as_json)
    fail_if(summary.failures)


def project_annotations(
    human: Human,
    transcripts: TranscriptFiles,
    output: OutputCorpus,
    ledger: Annotated[
        Path | None, typer.Option(help="A TSV file for the fate of each source mention.")
    ] = None,
    manifest: Manifest = None,
    policy: Annotated[
        Literal["repair", "published"] | None, setting("Ours, or the paper's recipe.", "repair")
    ] = None,
    language: LanguageCode = "fr",
    min_match: MinMatch = None,
    unmatched: Annotated[
        Path | None, typer.Option(help="A TSV file for the sentences with no human counterpart.")
    ] = None,
    min_confidence: Annotated[
        float,
        typer.Option(min=0, max=1, help="Drop the mentions whose confidence is lower, into the ledger."),
    ] = 0.0,
    drop_unmatched: Annotated[
        bool, typer.Option("--drop-unmatched", help="Leave those sentences out.")
    ] = False,
    rttm: Rttm = None,
) -> None:
    """Move the annotation of human transcripts onto ASR transcripts."""
    from asrcoref.display.projection import tell_projection
    from asrcoref.pipeline.stages import project

    with name_bar("Projecting") as show:
        summary = project.project_annotations(
            human,
            transcripts,
            output,
            ledger=ledger,
            manifest=manifest,
            unmatched=unmatched,
            language=language,
            drop_unmatched=drop_unmatched,
            min_confidence=min_confidence,
            rttm=rttm,
            on_document=show,
            **given(policy=policy, min_match=min_match),
        )
    tell_projection(summary, output, is_published=policy == "published", drop_unmatched=drop_unmatched)
    fail_if(summary.failures)
