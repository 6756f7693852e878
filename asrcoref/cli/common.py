"""The options and exit statuses that commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from asrcoref.display.terminal import say

DATA_FAILED = 1
USAGE_ERROR = 2

InputCorpus = Annotated[Path, typer.Argument(metavar="IN", help="A CorefUD file.")]
OutputCorpus = Annotated[Path, typer.Option("--output", "-o", help="The CorefUD file to write.")]
LanguageCode = Annotated[
    str | None, typer.Option("--language", help="A code such as fr or en. By default the corpus's own.")
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Threads = Annotated[
    int | None, typer.Option(min=1, help="CPU threads. All the cores by default, and never more.")
]
SharedRecordings = Annotated[
    bool, typer.Option("--allow-shared-recordings", help="Let a recording have documents in two splits.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def given(**options: Any) -> dict[str, Any]:
    """Those that the user gave."""
    return {name: value for name, value in options.items() if value is not None}


@contextmanager
def failing_on(kind: type[Exception]) -> Iterator[None]:
    """For an error that says the data failed a check, where others mean wrong usage."""
    try:
        yield
    except kind as error:
        say(f"error: {error}")
        raise typer.Exit(DATA_FAILED) from None


def fail_if(has_failed: object) -> None:
    if has_failed:
        raise typer.Exit(DATA_FAILED)


Manifest = Annotated[
    Path | None, typer.Option(help="A CSV with document and recording, and maybe start and end.")
]
