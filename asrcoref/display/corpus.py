"""A corpus's counts, and what changed between two versions of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from asrcoref.core.errors import printable
from asrcoref.corpus.statistics import TABLE_ROWS, Statistics
from asrcoref.display.terminal import count, print_json, print_rows, say
from asrcoref.files.markup import plain_table

if TYPE_CHECKING:
    from asrcoref.release.changes import Change


def print_statistics(
    files: Sequence[Path], counted: Sequence[Statistics], style: Literal["text", "markdown", "csv", "json"]
) -> None:
    records = [
        {"file": str(file), **{key: round(getattr(own, key), 1) for key in TABLE_ROWS}}
        for file, own in zip(files, counted, strict=True)
    ]
    if style == "json":
        print_json(records)
    elif style == "csv":
        print_rows(["file", *TABLE_ROWS], (record.values() for record in records))
    else:
        names = [file.stem for file in files]
        header = ["Statistics", *(names if len(set(names)) == len(names) else map(str, files))]
        rows = [[label, *(own.cell(key) for own in counted)] for key, label in TABLE_ROWS.items()]
        print(plain_table([header, *rows], style))


def print_changes(changes: "Sequence[Change]", as_json: bool, brief: bool) -> None:
    if as_json:
        print_json(list(map(asdict, changes)))
    for document, group in groupby([] if as_json else changes, lambda change: change.document):
        own = list(group)
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in Counter(c.kind for c in own).items())
        print(printable(f"{document or 'The release'}: {kinds}"))
        for change in () if brief else own:
            place = f"{change.sentence}:{change.span}  " if change.span else ""
            print(
                printable(f"  {change.kind:<17} {place}{' → '.join(filter(None, (change.old, change.new)))}")
            )
    documents = {change.document for change in changes} - {""}
    say(
        f"{count(len(changes), 'change')}, in {count(len(documents), 'document')}."
        if changes
        else "No change."
    )
