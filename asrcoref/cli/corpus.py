"""`split` and `stats`."""

import json
import math
import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import DATA_FAILED, AsJson, Source, count, say
from asrcoref.errors import AsrcorefError


def split(
    source: Source,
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
        bool, typer.Option("--by-recording", help="With --ratio, keep a recording in one split.")
    ] = False,
) -> None:
    """Divide a corpus into splits, document by document."""
    from asrcoref.corpus import splits

    if sum(map(bool, (like, manifest, ratio))) != 1 or (manifest and more):
        raise AsrcorefError("give one of --like SPLIT.conllu..., --manifest CSV and --ratio SHARE...")
    models = [*like, *(more or ())] if like else []
    if manifest:
        assignment = splits.splits_from_manifest(manifest)
    elif like:
        assignment = splits.splits_like(models)
    else:
        assignment = splits.splits_by_ratio(
            source, _shares([*(ratio or ()), *(more or ())]), seed, by_recording
        )
    written = splits.write_splits(source, assignment, output, models)
    for name, documents in written.items():
        say(f"{output / name}.conllu: {count(len(documents), 'document')}.")
    for stale in sorted(
        file
        for file in output.glob("*.conllu")
        if file.stem not in written and file.stem in (*splits.USUAL_SPLITS, splits.UNASSIGNED)
    ):
        say(f"warning: {stale} is not from this run, and may share documents with it.")
    for name in written.get(splits.UNASSIGNED, ()):
        say(f"error: {name} is in no split. Add it to one.")
    if splits.UNASSIGNED in written:
        raise typer.Exit(DATA_FAILED)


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
    files: Annotated[list[Path], typer.Argument(help="CorefUD files.")],
    as_json: AsJson = False,
    style: Annotated[Literal["text", "markdown", "csv", "json"], typer.Option("--format")] = "text",
) -> None:
    """Count documents, words, entities and mentions, as in the paper's Table 1."""
    from asrcoref.corpus.statistics import TABLE_ROWS, statistics
    from asrcoref.formats.corefud_reader import read_corefud
    from asrcoref.formats.layout import plain_table
    from asrcoref.formats.tables import table_writer

    counted = [statistics(read_corefud(file)) for file in files]
    records = [
        {"file": str(f), **{key: round(getattr(s, key), 1) for key in TABLE_ROWS}}
        for f, s in zip(files, counted, strict=True)
    ]
    if as_json or style == "json":
        print(json.dumps(records, indent=2))
    elif style == "csv":
        write = table_writer(sys.stdout, ["file", *TABLE_ROWS], ",")
        for record in records:
            write(record.values())
    else:
        names = [file.stem for file in files]
        header = ["Statistics", *(names if len(set(names)) == len(names) else map(str, files))]
        rows = [[label, *(s.cell(key) for s in counted)] for key, label in TABLE_ROWS.items()]
        print(plain_table([header, *rows], style))
