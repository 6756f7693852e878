"""Who uses a store: the runs that are under way, and what each recipe rested on when it last ran."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import Timeout

from asrcoref.core.errors import InputError
from asrcoref.files.plain import path_from
from asrcoref.pipeline.engine.store import Store

_NOTE = "usage"


@contextmanager
def running(store: Store) -> Iterator[None]:
    """Any number of runs may be under way. One that starts while the store is pruned waits."""
    own = store.lock(f"run-{secrets.token_hex(8)}")
    with store.lock("prune"):
        own.acquire()
    try:
        yield
    finally:
        own.release()
        with suppress(OSError):
            Path(own.lock_file).unlink()


@contextmanager
def alone(store: Store) -> Iterator[None]:
    """No run is under way, and none starts, until the block ends."""
    with store.lock("prune"):
        for other in store.root.glob("locks/run-*"):
            try:
                with store.lock(other.name).acquire(blocking=False):
                    pass
            except Timeout:
                raise InputError(
                    store.root.parent, "a run is using this folder. Wait until it ends."
                ) from None
        yield


def record_usage(store: Store, recipe: Path, used: Iterable[Path]) -> None:
    """Paths start from the work folder, so that it can be moved together with its recipe."""
    folder = store.root.parent
    name = path_from(folder.resolve(), recipe.resolve())
    paths = sorted(path.relative_to(folder).as_posix() for path in used)
    with store.lock(_NOTE):
        if (known := store.recall(_NOTE) or {}).get(name) != paths:
            store.remember(_NOTE, known | {name: paths})


def recorded_usage(store: Store) -> dict[Path, set[Path]]:
    """By recipe, for those whose files are still there."""
    folder = store.root.parent
    known = {
        (folder.resolve() / name).resolve(): paths for name, paths in (store.recall(_NOTE) or {}).items()
    }
    return {recipe: {folder / path for path in paths} for recipe, paths in known.items() if recipe.exists()}
