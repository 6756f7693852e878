"""The files of a work folder that people open."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from asrcoref.files.drafts import Drafts, is_protected
from asrcoref.files.plain import concatenate, file_digest, refuse_overwriting
from asrcoref.pipeline.engine.store import Store, Stored, key_of

log = logging.getLogger(__name__)


class Output(NamedTuple):
    """It is written again when what it is `made_from` changes."""

    made_from: object
    write: Callable[[Path], object]


def joined(parts: Sequence[Stored | None], has_header: bool = False) -> Output:
    files = list(filter(None, parts))
    return Output(
        [f.digest for f in files], partial(concatenate, [f.path for f in files], has_header=has_header)
    )


class OutputFolder:
    """Writes files into a folder, and never destroys an input, or one that it did not write as it stands."""

    def __init__(self, folder: Path, store: Store, inputs: Iterable[Path] = ()) -> None:
        self._folder, self._store, self._inputs = folder, store, {path.resolve() for path in inputs}

    def update(
        self, outputs: Mapping[str, Output], plan: Callable[[str, str, str], None], keeps_others: bool = False
    ) -> None:
        """Write those that are out of date, and remove those that are no longer wanted."""
        is_dry = self._store.is_read_only
        refuse_overwriting((self._folder / name for name in outputs), self._inputs)
        with nullcontext() if is_dry else self._store.lock("outputs"):
            stale = {}
            for name, output in outputs.items():
                state = [key_of(output.made_from), signature(self._folder / name)]
                if self._store.recall(["output", name]) != state:
                    plan("write", name, "out of date" if state[1] else "new")
                    stale[name] = output
            if not is_dry:
                self._put_all(stale)
                others = self._store.recall("outputs") if keeps_others else None
                self._keep_only(list(dict.fromkeys([*(others or ()), *outputs])))

    def put(self, name: str, output: Output) -> None:
        self._put_all({name: output})

    def _put_all(self, outputs: Mapping[str, Output]) -> None:
        """Together, so that a full disk never leaves a new corpus beside an old ledger."""
        targets = {self._folder / name: output for name, output in outputs.items()}
        targets = {path: output for path, output in targets.items() if not _is_protected_copy(path, output)}
        with Drafts() as drafts:
            for target, output in targets.items():
                output.write(draft := drafts.path(target, is_locked=True))
                self._store.remember(["written", file_digest(draft)], True)
            for target in targets:
                self._set_aside_if_foreign(target)
        for name, output in outputs.items():
            self._store.remember(["output", name], [key_of(output.made_from), signature(self._folder / name)])

    def _keep_only(self, names: Sequence[str]) -> None:
        """A split that the recipe no longer has would share documents with those that it has."""
        before = self._store.recall("outputs") or []
        for name in set(before) - set(names):
            if (path := self._folder / name).resolve() not in self._inputs:
                self._set_aside_if_foreign(path)
                path.unlink(missing_ok=True)
        if before != list(names):
            self._store.remember("outputs", list(names))

    def _set_aside_if_foreign(self, path: Path) -> None:
        is_ours = path.is_file() and self._store.recall(["written", file_digest(path)])
        if path.exists() and (is_protected(path) or not is_ours):
            names = (path.with_name(f"{path.name}.kept-{number}") for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            log.warning("%s is not as asrcoref wrote it, so it is kept as %s.", path, kept.name)


def _is_protected_copy(path: Path, output: Output) -> bool:
    """To protect a file changes its signature, and must not stop a run that would write the same again."""
    if not is_protected(path):
        return False
    with TemporaryDirectory() as scratch:
        output.write(copy := Path(scratch, path.name))
        return file_digest(copy) == file_digest(path)


def signature(path: Path) -> list[int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
