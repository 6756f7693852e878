"""Messages on stderr, and results on stdout. Every command imports this, so it stays light."""

import json
import logging
import os
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from itertools import count as count_from
from typing import TYPE_CHECKING

from asrcoref.core.errors import printable

if TYPE_CHECKING:
    from asrcoref.files.markup import Style


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def print_rows(header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ",") -> None:
    """As CSV or TSV."""
    from asrcoref.files.tables import table_writer

    write = table_writer(sys.stdout, header, delimiter)
    for row in rows:
        write(printable(cell) if isinstance(cell, str) else cell for cell in row)


def table_style(output_format: str) -> "Style":
    """Text is coloured on a terminal, unless NO_COLOR is set."""
    if output_format in ("markdown", "latex"):
        return "markdown" if output_format == "markdown" else "latex"
    return "ansi" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else "text"


def distinct(names: Iterable[str]) -> list[str]:
    """A name that repeats gets a number."""
    taken: dict[str, None] = {}
    for name in names:
        choices = chain([name], (f"{name} ({number})" for number in count_from(2)))
        taken[next(choice for choice in choices if choice not in taken)] = None
    return list(taken)
