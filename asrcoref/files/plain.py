"""Text in, with line numbers; files out, whole or not at all."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from asrcoref.core.errors import ArgumentError, InputError, StrPath
from asrcoref.files.drafts import NAME_BYTES, Drafts

MAX_LINE_CHARACTERS = 20_000_000
_MAX_NAME_CHARACTERS = 255
_HEAD_CHARACTERS = 1 << 16


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError.expected("a path", path)
    if max(map(len, Path(path).parts), default=0) > _MAX_NAME_CHARACTERS:
        raise ArgumentError(
            "expected a path, and got a text. `Transcript.from_text` makes a transcript of one."
        )
    return Path(path)


def name_as_text(name: str) -> str:
    """A file's name, fit to stand in a corpus. A byte that is not UTF-8 becomes, say, `%E9`."""
    return name.encode("utf-8", NAME_BYTES).decode()


def path_from(folder: Path, path: Path) -> str:
    """Relative, with slashes. A path on another of Windows' drives can only be given whole."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return path.as_posix()


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Each line of a UTF-8 file with its number, whatever its line ends, and without a BOM."""
    number = 0
    try:
        with as_path(path).open(encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_LINE_CHARACTERS:
                    message = f"a line of over {MAX_LINE_CHARACTERS:,} characters. Break it into lines."
                    raise InputError(path, message, number)
                if "\0" in line:
                    message = "this is not UTF-8 text: it holds NUL bytes. Save the file as UTF-8."
                    raise InputError(path, message, number)
                yield number, line.removesuffix("\n")
    except UnicodeDecodeError as error:
        line_number = number + error.object.count(b"\n", 0, error.start) + 1
        message = f"this is not UTF-8 text (byte 0x{error.object[error.start]:02x}). Save the file as UTF-8."
        raise InputError(path, message, line_number) from None
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror}). Check the path.") from None


def first_lines(path: Path) -> list[str]:
    """Those at the start of a file that are not blank, to tell its format by. A pipe shows none."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return [line.strip() for line in file.read(_HEAD_CHARACTERS).split("\n") if line.strip()]


@contextmanager
def write_whole(path: StrPath) -> Iterator[TextIO]:
    """Write to a draft that takes the file's name only once the block has succeeded."""
    with Drafts() as drafts:
        yield drafts.open(as_path(path))


def write_json(value: object, path: Path) -> None:
    with write_whole(path) as file:
        file.write(json.dumps(value))


def concatenate(parts: Iterable[Path], path: Path, has_header: bool = False) -> None:
    """Join files of ours. Of tables, only the first keeps its header."""
    with write_whole(path) as file:
        for number, part in enumerate(parts):
            with part.open("rb") as source:
                if has_header and number:
                    source.readline()
                shutil.copyfileobj(source, file.buffer)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_overwriting(
    outputs: Iterable[StrPath | None],
    inputs: Iterable[StrPath | None] = (),
    is_ours: Callable[[Path], bool] | None = None,
) -> None:
    """Stop before an output replaces an input, another output, or someone's work.

    `is_ours` is for outputs that the user did not name. It says whether the command wrote what is there.
    """
    taken = {as_path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if (target := as_path(path).resolve()) in taken and (target.is_file() or not target.exists()):
            raise InputError(path, "it is named twice, and would be overwritten. Choose another output.")
        if is_ours and target.is_file() and target.stat().st_size and not is_ours(as_path(path)):
            raise InputError(path, "it may hold someone's work, and would be overwritten. Move it first.")
        taken.add(target)
