"""The results of stages, keyed by everything that they were made from.

An entry is the folder `STAGE/KEY`, which appears whole or not at all. It is only ever replaced whole.
Any number of processes, on any machines that see the folder, may read and add entries at once.
"""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from asrcoref.core.errors import InputError
from asrcoref.files.plain import file_digest, write_json, write_whole

FORMAT_VERSION = 1
# A file that changed so lately could change again and keep its time stamps.
_SETTLED_NANOSECONDS = 2_000_000_000

Inputs = Mapping[str, Any]
Facts = dict[str, Any]


def key_of(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Stored:
    """A file and the SHA-256 of its content."""

    path: Path
    digest: str

    @property
    def size(self) -> int:
        return self.path.stat().st_size


@dataclass(frozen=True)
class Entry:
    folder: Path
    files: Mapping[str, tuple[str, int]]
    """The digest and the size of each."""
    facts: Facts
    made_at: int = 0
    """It tells an entry from the one that replaces it."""

    def has(self, name: str) -> bool:
        """What stands in for a result in a dry run has every file."""
        return name in self.files or self.folder == Path()

    def __getitem__(self, name: str) -> Stored:
        return Stored(self.folder / name, self.files[name][0])


@dataclass(frozen=True)
class Store:
    root: Path
    is_read_only: bool = False

    def open(self) -> None:
        marker = self.root / "format_version"
        if marker.exists():
            if (version := marker.read_text(encoding="utf-8").strip()) != str(FORMAT_VERSION):
                raise InputError(marker, f"the store is version '{version}', not ours. Upgrade asrcoref.")
        elif not self.is_read_only:
            with write_whole(marker) as file:
                file.write(f"{FORMAT_VERSION}\n")

    def find(self, stage: str, inputs: Inputs) -> Entry | None:
        """An entry that has lost a file, or part of one, counts as absent."""
        folder = self.root / stage / key_of(inputs)
        try:
            record = json.loads((folder / "entry.json").read_bytes())
            made_at = (folder / "entry.json").stat().st_mtime_ns
            is_whole = all(
                (folder / name).stat().st_size == size for name, (_, size) in record["files"].items()
            )
        except (OSError, ValueError):
            return None
        return Entry(folder, record["files"], record["facts"], made_at) if is_whole else None

    def make(
        self,
        stage: str,
        subject: str,
        inputs: Inputs,
        fill: Callable[[Path], Facts],
        replaces: Entry | None = None,
    ) -> Entry:
        """Have `fill` write the entry's files into a folder, unless another process gets there first.

        The entry that it `replaces` stays until the new one is complete.
        """
        folder = self.root / stage / key_of(inputs)
        with self.lock(folder.name):
            if (entry := self.find(stage, inputs)) and entry != replaces:
                return entry
            draft = folder.with_suffix(".part")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            try:
                facts = fill(draft)
                files = {f.name: (file_digest(f), f.stat().st_size) for f in sorted(draft.iterdir())}
                write_json({"inputs": inputs, "files": files, "facts": facts}, draft / "entry.json")
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        self.remember([stage, subject], inputs)
        return Entry(folder, files, json.loads(json.dumps(facts)))

    def why_absent(self, stage: str, subject: str, inputs: Inputs) -> str:
        if (before := self.recall([stage, subject])) is None:
            return "new"
        changed = [
            name for name in {**before, **inputs} if key_of(before.get(name)) != key_of(inputs.get(name))
        ]
        return f"{', '.join(changed)} changed" if changed else "its result is gone from the store"

    def lock(self, name: str) -> FileLock:
        """The system frees it when its holder dies."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / name)

    def remember(self, name: object, value: object) -> None:
        """Keep a small note, which a later one of the same name replaces."""
        if not self.is_read_only:
            write_json(value, self.root / "notes" / key_of(name))

    def recall(self, name: object) -> Any:
        try:
            return json.loads((self.root / "notes" / key_of(name)).read_bytes())
        except (OSError, ValueError):
            return None


class Digests:
    """The digests of files outside the store. One is read again only if its size or times have changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, list[Any]] = store.recall("digests") or {}
        self._is_saved = True

    def __call__(self, path: Path) -> Stored:
        path = path.absolute()
        try:
            status, now = path.stat(), time.time_ns()
            signature = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
            *before, digest = self._known.get(str(path), [""])
            if before != signature:
                digest = file_digest(path)
                if now - status.st_ctime_ns > _SETTLED_NANOSECONDS:
                    self._known[str(path)], self._is_saved = [*signature, digest], False
        except OSError as error:
            raise InputError(path, f"cannot be read ({error.strerror}). Check the path.") from None
        return Stored(path, digest)

    def save(self) -> None:
        if not self._is_saved:
            self._store.remember("digests", self._known)
            self._is_saved = True

    def of_files(self, files: Path | Iterable[Path]) -> str:
        """Of those in a folder, or in a list."""
        if isinstance(files, Path):
            files = sorted(file for file in files.rglob("*") if file.is_file() and file.name[0] != ".")
        return key_of([self(file).digest for file in files])

    def name_or_content(self, name: str | None) -> str | None:
        """What a model is known by in a key: never a path, which says nothing on another machine."""
        return self.of_files(Path(name)) if name and Path(name).is_absolute() else name
