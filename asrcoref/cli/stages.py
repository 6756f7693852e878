"""The commands that run one stage."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer

import asrcoref
from asrcoref.cli.common import (
    DATA_FAILED,
    AsJson,
    InputCorpus,
    LanguageCode,
    Manifest,
    OutputCorpus,
    SharedRecordings,
    Threads,
    fail_if,
    failing_on,
)
from asrcoref.cli.settings import AlignOptions, ProjectOptions, ReparseOptions, TranscribeOptions
from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.errors import AsrcorefError
from asrcoref.display.progress import name_bar, share_bar
from asrcoref.display.terminal import count, say

Human = Annotated[Path, typer.Argument(help="The annotated human transcripts, in CorefUD.")]
TranscriptFiles = Annotated[Path, typer.Argument(help="A transcript, or a folder of them.")]
Rttm = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE_OR_DIR", help="A diariser's RTTM, whose speakers replace the transcripts' own."
    ),
]


def convert(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Corpus files, or folders of them.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="Its suffix names the format: .conllu, .conll, .jsonlines, .jsonl, .tsv, .eaf or .json.",
        ),
    ],
    source_format: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FORMAT",
            help="corefud, conll2012, jsonlines, ua, ancor, ancor-tei or webanno. For a file with both, "
            "jsonlines-gold or jsonlines-predicted.",
        ),
    ] = None,
    target_format: Annotated[
        str | None,
        typer.Option(
            "--to", metavar="FORMAT", help="corefud, conll2012, jsonlines, webanno, datasets, eaf or chains."
        ),
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="A code such as fr, to be stated in the output.")
    ] = None,
) -> None:
    """Write a corpus in another format, and count what that format cannot hold."""

    summary = asrcoref.convert(
        inputs, output, source_format=source_format, target_format=target_format, language=language
    )
    documents, mentions = summary.statistics.documents, summary.statistics.mentions
    read = f"{count(documents, 'document')} with {count(mentions, 'mention')}"
    say(f"{output}: {read}, converted to {summary.format}.")


def transcribe(
    audio: Annotated[list[Path], typer.Argument(help="Audio files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for STEM.json.")],
    settings: TranscribeOptions,
    language: Annotated[str, typer.Option(help="A code such as fr or en.")] = DEFAULT_LANGUAGE,
    threads: Threads = None,
    force: Annotated[bool, typer.Option("--force", help="Replace transcripts that exist.")] = False,
) -> None:
    """Transcribe audio with Whisper. Finished files are skipped."""
    from asrcoref.display.transcription import follow_transcription
    from asrcoref.pipeline.commands.transcribe import find_audio, transcribe_files

    files = find_audio(audio)
    failed = follow_transcription(
        files, lambda advance: transcribe_files(files, output, settings, language, threads, force, advance)
    )
    fail_if(failed)


def align(
    human: Human,
    transcripts: TranscriptFiles,
    settings: AlignOptions,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A TSV file for the word pairs.")
    ] = None,
    manifest: Manifest = None,
    language: LanguageCode = None,
    rttm: Rttm = None,
    as_json: AsJson = False,
) -> None:
    """Pair the words of two transcripts, and print each document's word error rates."""
    from asrcoref.display.projection import print_alignments
    from asrcoref.projection.align import align_corpus

    summary = align_corpus(human, transcripts, output, manifest, language, settings, rttm)
    print_alignments(summary, as_json)
    fail_if(summary.failures)


def project_annotations(
    human: Human,
    transcripts: TranscriptFiles,
    output: OutputCorpus,
    settings: ProjectOptions,
    ledger: Annotated[
        Path | None,
        typer.Option(
            help="A TSV file for the fate of each source mention. It is NAME.ledger.tsv by default."
        ),
    ] = None,
    manifest: Manifest = None,
    language: LanguageCode = None,
    unmatched: Annotated[
        Path | None, typer.Option(help="A TSV file for the sentences with no human counterpart.")
    ] = None,
    rttm: Rttm = None,
) -> None:
    """Move the annotation of human transcripts onto ASR transcripts."""
    from asrcoref.display.projection import tell_projection

    with name_bar("Projecting") as show:
        summary = asrcoref.project_annotations(
            human,
            transcripts,
            output,
            ledger=ledger,
            manifest=manifest,
            unmatched=unmatched,
            language=language,
            rttm=rttm,
            on_document=show,
            **dict(settings),
        )
    tell_projection(summary, output, settings)
    fail_if(summary.failures)


def filter_sentences(
    source: InputCorpus,
    output: OutputCorpus,
    ledger: Annotated[Path | None, typer.Option(help="The projection's ledger, to bring up to date.")] = None,
    as_json: AsJson = False,
) -> None:
    """Drop the sentences with invalid annotation, and list them with the reasons."""
    from asrcoref.display.problems import print_filtered

    summary = asrcoref.filter_corpus(source, output, ledger=ledger)
    print_filtered(summary, output, as_json)
    fail_if(not summary.is_written)


def reparse(
    source: InputCorpus,
    output: OutputCorpus,
    settings: ReparseOptions,
    language: LanguageCode = None,
    threads: Threads = None,
) -> None:
    """Add lemmas, tags and trees with Stanza. Words and mentions stay as they are."""
    from asrcoref.pipeline.commands.syntax import reparse_corpus

    with share_bar("Parsing") as advance:
        sentences = reparse_corpus(source, output, settings, language, threads, advance)
    say(f"{output}: {count(sentences, 'sentence')} parsed.")


def move_heads(source: InputCorpus, output: OutputCorpus) -> None:
    """Put each mention's head where the tree says, with udapi."""
    from asrcoref.corpus.syntax.heads import UnparsedError
    from asrcoref.pipeline.commands.syntax import move_corpus_heads

    try:
        moved = move_corpus_heads(source, output)
    except UnparsedError as error:
        say(f"error: {source}:{error.line}: {error}")
        raise typer.Exit(DATA_FAILED) from None
    say(f"{output}: {count(moved, 'head')} moved.")


def split(
    source: InputCorpus,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for SPLIT.conllu.")],
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[VALUE]...", help="Further values of --like or --ratio.")
    ] = None,
    like: Annotated[
        list[str] | None, typer.Option(metavar="SPLIT.conllu...", help="Follow another corpus's splits.")
    ] = None,
    manifest: Annotated[Path | None, typer.Option(help="A CSV with document and split.")] = None,
    ratio: Annotated[
        list[str] | None, typer.Option(metavar="SHARE...", help="80 10 10, or train=0.9 dev=0.1.")
    ] = None,
    seed: Annotated[int, typer.Option(help="For --ratio.")] = 0,
    by_recording: Annotated[
        bool, typer.Option("--by-recording", help="Count recordings in --ratio, as is the default.")
    ] = False,
    allow_shared_recordings: SharedRecordings = False,
) -> None:
    """Divide a corpus into splits, document by document."""
    from asrcoref.corpus.leaks import LeakError
    from asrcoref.corpus.splits import UNASSIGNED

    if more and not (like or ratio):
        raise AsrcorefError("give one of --like SPLIT.conllu..., --manifest CSV and --ratio SHARE...")
    with failing_on(LeakError):
        written = asrcoref.split_corpus(
            source,
            output,
            like=[*like, *(more or ())] if like else (),
            manifest=manifest,
            ratio=_shares([*ratio, *(more or ())]) if ratio else (),
            seed=seed,
            by_recording=by_recording or None,
            allow_shared_recordings=allow_shared_recordings,
        )
    for name, documents in written.items():
        say(f"{output / name}.conllu: {count(len(documents), 'document')}.")
    for name in written.get(UNASSIGNED, ()):
        say(f"error: {name} is in no split. Add it to one.")
    fail_if(UNASSIGNED in written)


def _shares(values: list[str]) -> dict[str, float]:
    from asrcoref.corpus.splits import USUAL_SPLITS

    parts = [part.rpartition("=") for value in values for part in re.split(r"[\s,:/]+", value) if part]
    try:
        shares = {name or USUAL_SPLITS[index]: float(share) for index, (name, _, share) in enumerate(parts)}
    except (ValueError, IndexError):
        shares = {}
    if len(parts) == 1 and 0 < (share := shares.get("train", 0)) < 1:
        return {"train": share, "dev": 1 - share}
    if (
        len(shares) != len(parts)
        or len(shares) < 2
        or min(shares.values()) < 0
        or not 0 < sum(shares.values()) < math.inf
    ):
        raise AsrcorefError(f"'{' '.join(values)}' is not a ratio. Write 80 10 10, or train=0.9 dev=0.1.")
    return shares
