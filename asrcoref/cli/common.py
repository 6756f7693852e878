"""What the commands share: options, messages and progress, all on stderr."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

DATA_FAILED = 1
USAGE_ERROR = 2

Source = Annotated[Path, typer.Argument(metavar="IN", help="A CorefUD file.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The CorefUD file to write.")]
LanguageCode = Annotated[str, typer.Option("--language", help="A code such as fr or en.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Threads = Annotated[
    int | None, typer.Option(min=1, help="CPU threads. All the cores by default, and never more.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def printable(text: str) -> str:
    """Users' text must not drive the terminal, or start a line of its own."""
    return re.sub("[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def progress_bar() -> "Progress":
    """It shows only on a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    return Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


@contextmanager
def share_bar(description: str) -> Iterator[Callable[[float], None]]:
    """For work that tells what share of it is done."""
    with progress_bar() as bar:
        task = bar.add_task(description, total=1)
        yield lambda share: bar.update(task, completed=share)
