"""`align` and `project-annotations`."""

import json
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from asrcoref.cli.common import DATA_FAILED, AsJson, LanguageCode, Output, count, printable, progress_bar, say
from asrcoref.errors import AsrcorefError

Human = Annotated[Path, typer.Argument(help="The annotated human transcripts, in CorefUD.")]
Transcripts = Annotated[Path, typer.Argument(help="A transcript, or a folder of them.")]
Manifest = Annotated[
    Path | None, typer.Option(help="A CSV with document and recording, and maybe start and end.")
]
MinMatch = Annotated[
    float, typer.Option(min=0, max=1, help="The share of a document's words that must be found.")
]


def align(
    human: Human,
    transcripts: Transcripts,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A TSV file for the word pairs.")
    ] = None,
    manifest: Manifest = None,
    language: LanguageCode = "fr",
    min_match: MinMatch = 0.3,
    as_json: AsJson = False,
) -> None:
    """Pair the words of two transcripts, and print each document's word error rates."""
    from asrcoref.alignment.pairs import COLUMNS, word_pairs
    from asrcoref.alignment.wer import ErrorRate, error_rates
    from asrcoref.formats.files import write_whole
    from asrcoref.formats.tables import table_writer
    from asrcoref.languages import get_language
    from asrcoref.pipeline.projecting import aligned_documents

    rows, has_failed = [], False
    total_raw = total_normalised = ErrorRate()
    with ExitStack() as stack:
        write = table_writer(stack.enter_context(write_whole(output)), COLUMNS) if output else None
        for document, result in aligned_documents(
            human, transcripts, manifest, language, min_match, [output]
        ):
            if isinstance(result, AsrcorefError):
                say(f"error: {document.id}: {result}")
                has_failed = True
                continue
            recording, alignment = result
            if write:
                for pair in word_pairs(document, alignment):
                    write(pair)
            raw, normalised = error_rates(document, alignment, get_language(language))
            total_raw, total_normalised = total_raw + raw, total_normalised + normalised
            figures = (round(x, 2) for x in (100 * alignment.match_rate, raw.percent, normalised.percent))
            rows.append((document.id, recording, raw.words, *figures))
    header = ("document", "recording", "words", "match_percent", "wer", "normalised_wer")
    if as_json:
        print(json.dumps([dict(zip(header, row, strict=True)) for row in rows], indent=2))
    else:
        show = table_writer(sys.stdout, header)
        for row in rows:
            show(printable(cell) if isinstance(cell, str) else cell for cell in row)
    rates = f"WER {total_raw.percent:.1f}%, normalised {total_normalised.percent:.1f}%"
    say(f"{count(len(rows), 'document')}: {rates}.")
    if has_failed:
        raise typer.Exit(DATA_FAILED)


def project_annotations(
    human: Human,
    transcripts: Transcripts,
    output: Output,
    ledger: Annotated[
        Path | None, typer.Option(help="A TSV file for the fate of each source mention.")
    ] = None,
    manifest: Manifest = None,
    policy: Annotated[
        Literal["repair", "published"], typer.Option(help="Ours, or the paper's recipe.")
    ] = "repair",
    language: LanguageCode = "fr",
    min_match: MinMatch = 0.3,
    unmatched: Annotated[
        Path | None, typer.Option(help="A TSV file for the sentences with no human counterpart.")
    ] = None,
    drop_unmatched: Annotated[
        bool, typer.Option("--drop-unmatched", help="Leave those sentences out.")
    ] = False,
) -> None:
    """Move the annotation of human transcripts onto ASR transcripts."""
    from asrcoref.pipeline import projecting

    with progress_bar() as bar:
        task = bar.add_task("Projecting", total=None)
        summary = projecting.project_annotations(
            human,
            transcripts,
            output,
            ledger=ledger,
            manifest=manifest,
            unmatched=unmatched,
            policy=policy,
            language=language,
            min_match=min_match,
            drop_unmatched=drop_unmatched,
            on_document=lambda name: bar.update(task, description=printable(name)),
        )
    for name, why in summary.failures.items():
        say(f"error: {name}: {why}")
    say(f"{output}: {count(summary.documents, 'document')}, {count(summary.sentences, 'sentence')}.")
    say(describe_fates(summary.fates))
    if policy == "published":
        say(f"{count(summary.dropped_sentences, 'sentence')} dropped for invalid annotation.")
    if summary.unmatched:
        kinds = ", ".join(f"{number} {kind}" for kind, number in sorted(summary.unmatched.items()))
        fate = "left out" if drop_unmatched else "marked `# unmatched`; --drop-unmatched leaves them out"
        say(f"{count(summary.unmatched.total(), 'sentence')} with no human counterpart ({kinds}), {fate}.")
    if summary.failures:
        raise typer.Exit(DATA_FAILED)


def describe_fates(fates: Mapping[Any, int]) -> str:
    from asrcoref.projection.ledger import Fate

    counts = ", ".join(f"{fates.get(fate, 0):,} {fate}" for fate in Fate)
    return f"{count(sum(fates.values()), 'source mention')}: {counts}."
