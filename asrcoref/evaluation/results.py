"""What the scorer of any kind of experiment gives: tables, records, and the models' own output."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.files.markup import Style
from asrcoref.files.plain import write_whole

FORMAT_VERSION = 1
TEXT = "results.txt"

Writer = Callable[[Path], object]


class Run(NamedTuple):
    """A trial that has ended."""

    folder: Path
    """It holds the output on each test set, under that set's number."""
    facts: dict[str, Any]
    model: str | None
    """The model's folder within the work folder, if it is kept."""


class Scorer(ABC):
    """It scores nothing until a file is written, for most runs find the files up to date."""

    @abstractmethod
    def tables(self, style: Style) -> dict[str, str]:
        """By their titles."""

    @abstractmethod
    def records(self) -> list[dict[str, Any]]: ...

    @abstractmethod
    def own_files(self) -> dict[str, Writer]:
        """Predictions and plots, by their path in the work folder."""

    def files(self) -> dict[str, Writer]:
        return {
            TEXT: partial(self._write_tables, "text", ""),
            "results.md": partial(self._write_tables, "markdown", "## "),
            "results.tex": partial(self._write_tables, "latex", "% "),
            "results.json": self._write_records,
            **self.own_files(),
        }

    def _write_tables(self, style: Style, mark: str, path: Path) -> None:
        titled = (f"{mark}{title}\n\n{table}" for title, table in self.tables(style).items())
        with write_whole(path) as file:
            print(*titled, sep="\n\n", file=file)

    def _write_records(self, path: Path) -> None:
        content = {"format_version": FORMAT_VERSION, "results": self.records()}
        with write_whole(path) as file:
            print(json.dumps(content, indent=1, ensure_ascii=False), file=file)


def slug(name: str) -> str:
    return re.sub(r"[^\w+]+", "-", name.lower()).strip("-")


def file_names(names: Iterable[str]) -> list[str]:
    """The slug of each. One that is taken gets a number, as `Hum` does after `Hum.`."""
    slugs = [slug(name) or "set" for name in names]
    found: list[str] = []
    for own in slugs:
        numbered = (name for number in count(2) if (name := f"{own}-{number}") not in (*slugs, *found))
        found.append(next(numbered) if own in found else own)
    return found
