"""One writer at a time for each corrections file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import SoftFileLock, Timeout

from asrcoref.core.errors import InputError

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


def clear_dead_locks(folder: Path) -> None:
    """A writer that was killed leaves its lock. Taking a lock breaks it if its holder is dead."""
    for lock in folder.glob("*.corrections.lock"):
        with suppress(InputError), locked(lock, seconds=0.2):
            pass
