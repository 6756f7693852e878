"""Who uses a store: the runs that are under way, and what each recipe rested on when it last ran."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import ReadWriteLock, Timeout

from asrcoref.core.errors import InputError
from asrcoref.files.plain import path_from
from asrcoref.pipeline.engine.store import Store

_NOTE = "usage"


def _lock(store: Store) -> closing[ReadWriteLock]:
    (store.root / "locks").mkdir(parents=True, exist_ok=True)
    return closing(ReadWriteLock(store.root / "locks" / "runs", is_singleton=False))


@contextmanager
def running(store: Store) -> Iterator[None]:
    """Any number of runs may be under way. One that starts while the store is pruned waits."""
    with _lock(store) as lock, lock.read_lock():
        yield


@contextmanager
def alone(store: Store) -> Iterator[None]:
    """No run is under way, and none starts, until the block ends."""
    try:
        with _lock(store) as lock, lock.write_lock(blocking=False):
            yield
    except Timeout:
        raise InputError(store.root.parent, "a run is using this folder. Wait until it ends.") from None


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
