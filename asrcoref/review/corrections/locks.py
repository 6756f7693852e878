"""One writer at a time for each corrections file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import SoftFileLock, Timeout

from asrcoref.core.errors import InputError
from asrcoref.review.corrections.file import COLUMNS

_SECONDS = 10


@contextmanager
def locked(file: Path, seconds: float = _SECONDS) -> Iterator[None]:
    file.parent.mkdir(parents=True, exist_ok=True)
    # This kind of lock works on a cluster's shared disk, and leaves nothing for version control to see.
    lock = SoftFileLock(file.with_suffix(".lock"), timeout=seconds)
    try:
        with lock:
            yield
    except Timeout:
        message = "another program is writing these corrections. If none is running, delete this file."
        raise InputError(lock.lock_file, message) from None


def clear_after_kills(folder: Path) -> None:
    """A killed writer leaves its lock and its draft. Taking a lock breaks it if its holder is dead."""
    drafts, is_busy = list(folder.glob(".*.part")), False
    for lock in folder.glob("*.corrections.lock"):
        try:
            with locked(lock, seconds=0.2):
                pass
        except InputError:
            is_busy = True
    # A live writer holds its lock for as long as it has a draft.
    for draft in () if is_busy else drafts:
        with suppress(OSError):
            if "\t".join(COLUMNS[:3]).encode().startswith(draft.read_bytes()[:12]):
                draft.unlink()
