"""The formats that asrcoref knows, and how a file is matched with one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar, cast

from asrcoref.core.document import Document
from asrcoref.core.errors import ArgumentError
from asrcoref.core.transcript import Transcript
from asrcoref.runtime.plugins import load_plugins


@dataclass(frozen=True)
class TranscriptFormat:
    """A kind of transcript file. `read` turns one into a `Transcript`.

    Where several formats share a suffix, `recognises` looks into a file and says whether it is of this one.
    """

    name: str
    suffixes: Sequence[str]
    read: Callable[[Path], Transcript]
    recognises: Callable[[Path], bool] | None = None
    version: str = "1"
    """Raise it when `read` changes, so that a recipe reads the files again."""


@dataclass(frozen=True)
class CorpusFormat:
    """A kind of annotated file. `read` gives its documents, and `write` saves documents. It may lack one.

    `write` may return what the format could not hold, as a count for each description.
    Where several formats share a suffix, `recognises` looks into a file and says whether it is of this one.
    """

    name: str
    suffixes: Sequence[str]
    read: Callable[[Path], Iterable[Document]] | None = None
    write: Callable[[Iterable[Document], Path], Mapping[str, int] | None] | None = None
    recognises: Callable[[Path], bool] | None = None
    version: str = "1"
    """Raise it when `read` changes, so that a recipe reads the files again."""


FileFormat = TranscriptFormat | CorpusFormat
F = TypeVar("F", bound=FileFormat)

_added: dict[tuple[type, str], FileFormat] = {}


def register_format(file_format: FileFormat) -> None:
    """Let every command, recipe and function take files of this format.

    A second registration under one name replaces the first, so that a notebook's cell can run again.
    """
    if not isinstance(file_format, FileFormat):
        raise ArgumentError.expected("a TranscriptFormat or a CorpusFormat", file_format)
    if not all(suffix.startswith(".") and suffix == suffix.lower() for suffix in file_format.suffixes):
        raise ArgumentError(f"{file_format.name}: its suffixes must be in lower case, in a list: ['.txt'].")
    _added[type(file_format), file_format.name] = file_format


def added_formats() -> list[FileFormat]:
    load_plugins()
    return list(_added.values())


def register_formats(formats: Iterable[FileFormat]) -> None:
    """In a worker, those that the process which started it has added."""
    for file_format in formats:
        register_format(file_format)


class Registry(Generic[F]):
    """Our own formats of one kind, and after them those that were added."""

    def __init__(self, *own: F) -> None:
        self._own = own

    def all(self) -> list[F]:
        return [*self._own, *(cast(F, one) for one in added_formats() if type(one) is type(self._own[0]))]

    def suffixes(self) -> list[str]:
        return list(dict.fromkeys(suffix for known in self.all() for suffix in known.suffixes))

    def named_like(self, path: Path) -> list[F]:
        return [known for known in self.all() if path.suffix.lower() in known.suffixes]

    def identity(self, path: Path) -> list[str]:
        """All that decides how the same bytes are read under this name."""
        return [f"{known.name} {known.version}" for known in self.named_like(path)]

    def of(self, path: Path) -> F | None:
        """The format that recognises the file, or else the first that takes any file with its suffix."""
        readable = [known for known in self.named_like(path) if known.read is not None]
        recognised = (known for known in readable if known.recognises and known.recognises(path))
        return next(recognised, None) or next((known for known in readable if not known.recognises), None)
