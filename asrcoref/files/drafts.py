"""How every output reaches the disk: whole, together with the command's other outputs, or not at all."""

import codecs
import io
import logging
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TextIO

from asrcoref.core.errors import InputError, StrPath

log = logging.getLogger(__name__)

NAME_BYTES = "asrcoref.name_bytes"
"""An error handler that writes the byte E9 of a file's name, which is not UTF-8, as `%E9`."""


def _escape_name_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    raw = error.object[error.start : error.end].encode("utf-8", "surrogateescape")
    return "".join(f"%{byte:02X}" for byte in raw), error.end


codecs.register_error(NAME_BYTES, _escape_name_bytes)


@dataclass(frozen=True)
class _Draft:
    name: StrPath
    """The output, as the user gave it."""
    path: Path
    target: Path | int
    """A file to replace, or a descriptor to write to."""
    mode: int


class Drafts:
    """Outputs that take their names when the block ends well. Until then, what is there stays as it is."""

    def __init__(self) -> None:
        self._drafts: list[_Draft] = []
        self._files = ExitStack()
        self.is_abandoned = False

    def __enter__(self) -> Self:
        return self

    def open(self, name: StrPath | None) -> TextIO:
        """A file to write an output's text to. With no name, the text goes nowhere."""
        name = name or os.devnull
        with _reported_as(name):
            raw = _NamedFile(self.path(name), name)
        return self._files.enter_context(io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", NAME_BYTES, ""))

    def path(self, name: StrPath, *, is_locked: bool = False) -> Path:
        """Where to write an output, for a function that takes a path.

        In a folder of ours that `is_locked`, a draft has a fixed name, so that killed runs pile up none.
        """
        target = Path(name)
        if target.is_dir() and not is_locked:
            raise InputError(name, "is a folder. Name a file to write.")
        if target.exists() and not (target.is_file() or is_locked):
            return target  # A pipe or a device holds nothing to lose, and renaming would replace it.
        if is_protected(target):
            raise InputError(name, "it is write-protected. Choose another output, or allow writing to it.")
        if (descriptor := _descriptor(target)) is not None:
            # As with `-o /dev/stdout >> all.conllu`: the shell has chosen where in the file to write.
            os.close((made := tempfile.mkstemp())[0])
            self._drafts.append(_Draft(name, Path(made[1]), descriptor, 0o600))
            return self._drafts[-1].path
        target = target if is_locked else target.resolve()
        draft = target.with_name(f".{target.name if is_locked else secrets.token_hex(8)}.part")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)
            draft.touch(exist_ok=False)
        except OSError as error:
            raise InputError(name, f"cannot be written ({error.strerror}). Choose another place.") from None
        if target.is_file():
            _copy_access(target, draft)
        self._drafts.append(_Draft(name, draft, target, stat.S_IMODE(draft.stat().st_mode)))
        return draft

    def spare_existing(self) -> None:
        """For a run in which no document succeeded: if any output holds something, none is written."""
        names = [os.fspath(draft.name) for draft in self._drafts]
        if any(Path(name).stat().st_size for name in names if Path(name).exists()):
            self.is_abandoned = True
            log.warning("No document succeeded, so nothing is written to %s.", " or ".join(names))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None:
                self._files.close()
                if not self.is_abandoned:
                    self._commit()
            elif isinstance(error, OSError):
                names = {str(draft.path): os.fspath(draft.name) for draft in self._drafts}
                error.filename = names.get(str(error.filename), error.filename)
        finally:
            with suppress(OSError):  # The first fault is the one to report.
                self._files.close()
            for draft in self._drafts:
                draft.path.unlink(missing_ok=True)

    def _commit(self) -> None:
        """A full disk may show only when a file is synced, so all are synced before any is renamed."""
        for draft in self._drafts:
            with _reported_as(draft.name), draft.path.open("rb+") as file:
                if isinstance(draft.target, int):
                    with open(draft.target, "wb", closefd=False) as stream:
                        shutil.copyfileobj(file, stream)
                else:
                    os.fsync(file.fileno())
        for draft in self._drafts:
            if isinstance(draft.target, Path):
                # safetensors puts a file of its own in the draft's place, which only its owner can read.
                with suppress(OSError):
                    draft.path.chmod(draft.mode)
                with _reported_as(draft.name):
                    draft.path.replace(draft.target)


def is_protected(path: Path) -> bool:
    """By its owner's wish, which a rename would pass over, and so would root."""
    return path.is_file() and not path.stat().st_mode & stat.S_IWUSR


def _copy_access(old: Path, new: Path) -> None:
    """As far as the file system and the user's rights allow."""
    status = old.stat()
    for owner in (status.st_uid, -1) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, owner, status.st_gid)
    with suppress(OSError):
        new.chmod(stat.S_IMODE(status.st_mode))


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    if not path.exists():
        return None
    if path.name.isdigit() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return _descriptor(path.parent / path.readlink()) if path.is_symlink() else None


@contextmanager
def _reported_as(name: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(name)) from None


class _NamedFile(io.FileIO):
    """A failed write names no file by itself, and a command may have several open."""

    def __init__(self, path: Path, output: StrPath) -> None:
        super().__init__(path, "w")
        self._output = output

    def write(self, content: Any) -> int:
        with _reported_as(self._output):
            return super().write(content)
