"""`convert`, `split` and `stats`."""

import math
import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import AsJson, InputCorpus, fail_if, given, setting
from asrcoref.core.errors import AsrcorefError
from asrcoref.display.terminal import count, say


def convert(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Corpus files, or folders of them.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="Its suffix names the format: .conllu, .conll, .jsonlines, .jsonl, .eaf or .json.",
        ),
    ],
    source_format: Annotated[
        str | None,
        typer.Option("--from", metavar="FORMAT", help="corefud, conll2012, jsonlines, ua or ancor."),
    ] = None,
    target_format: Annotated[
        str | None,
        typer.Option(
            "--to", metavar="FORMAT", help="corefud, conll2012, jsonlines, datasets, eaf or chains."
        ),
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="A code such as fr, to be stated in the output.")
    ] = None,
) -> None:
    """Write a corpus in another format, and count what that format cannot hold."""
    from asrcoref.pipeline.stages import convert as stage

    summary = stage.convert(
        inputs, output, source_format=source_format, target_format=target_format, language=language
    )
    documents, mentions = summary.statistics.documents, summary.statistics.mentions
    read = f"{count(documents, 'document')} with {count(mentions, 'mention')}"
    say(f"{output}: {read}, converted to {summary.format}.")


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
    seed: Annotated[int | None, setting("For --ratio.", 0)] = None,
    by_recording: Annotated[
        bool, typer.Option("--by-recording", help="With --ratio, keep a recording in one split.")
    ] = False,
    recording_key: Annotated[
        Literal["name", "file"] | None,
        setting("Draw by the recording's name, or by its file's as a recipe does.", "name"),
    ] = None,
    recordings: Annotated[Path | None, typer.Option(help="Their folder, for --recording-key file.")] = None,
) -> None:
    """Divide a corpus into splits, document by document."""
    from asrcoref.corpus.splits import UNASSIGNED
    from asrcoref.pipeline.stages.split import split_corpus

    if more and not (like or ratio):
        raise AsrcorefError("give one of --like SPLIT.conllu..., --manifest CSV and --ratio SHARE...")
    written = split_corpus(
        source,
        output,
        like=[*like, *(more or ())] if like else (),
        manifest=manifest,
        ratio=_shares([*ratio, *(more or ())]) if ratio else (),
        by_recording=by_recording,
        recordings=recordings,
        **given(seed=seed, recording_key=recording_key),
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


def stats(
    files: Annotated[list[Path], typer.Argument(help="CorefUD files, or folders of them.")],
    as_json: AsJson = False,
    style: Annotated[Literal["text", "markdown", "csv", "json"], typer.Option("--format")] = "text",
) -> None:
    """Count documents, words, entities and mentions, as in the paper's Table 1."""
    from asrcoref.corpus.statistics import statistics
    from asrcoref.display.corpus import print_statistics
    from asrcoref.formats.corpora import files_of

    files = [file for path in files for file in files_of(path)]
    print_statistics(files, list(map(statistics, files)), "json" if as_json else style)
