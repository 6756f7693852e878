"""Which file, of audio or a transcript, is the recording of which document."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from asrcoref.errors import InputError, StrPath
from asrcoref.formats.files import as_path
from asrcoref.formats.manifest import ManifestRow, read_manifest
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.tables import read_table
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS


class NoRecordingError(InputError):
    pass


class Stretch(NamedTuple):
    file: Path
    start: float | None = None
    end: float | None = None


class Catalogue:
    """A file, or those under a folder whose suffix is one of `suffixes`, the best of which comes first."""

    def __init__(
        self,
        path: StrPath,
        suffixes: Sequence[str],
        *,
        manifest: StrPath | None = None,
        patterns: StrPath | None = None,
        ignored: Iterable[StrPath] = (),
    ) -> None:
        self.path, self._manifest, self._patterns_file = as_path(path), manifest, patterns
        self._rows = read_manifest(manifest) if manifest else {}
        self._patterns = _read_patterns(patterns) if patterns else []
        self._files = (
            _files_in(self.path, suffixes, ignored)
            if self.path.is_dir()
            else {nfc(self.path.stem): [self.path]}
        )

    def files(self) -> list[Path]:
        """The best file of each name in each folder."""
        best = {(file.parent, file.stem): file for files in self._files.values() for file in reversed(files)}
        return sorted(best.values())

    def find(self, document: str) -> Stretch:
        """By the manifest, then by the patterns; with neither, by the start of the document's id."""
        if (row := self._rows.get(document)) and row.recording:
            return Stretch(self._by_row(row), row.start, row.end)
        if self._patterns_file:
            return Stretch(self._by_pattern(document), *((row.start, row.end) if row else ()))
        if self._manifest:
            message = (
                "its row names no recording. Fill it in." if row else "no row names this document. Add one."
            )
            raise NoRecordingError(self._manifest, message, row.line if row else None)
        return Stretch(self._by_prefix(document))

    def _by_row(self, row: ManifestRow) -> Path:
        assert self._manifest
        if not (file := self.named(row.recording)):
            message = f"{self.path} has no file for '{row.recording}'. Check the name."
            raise NoRecordingError(self._manifest, message, row.line)
        return file

    def _by_pattern(self, document: str) -> Path:
        assert self._patterns_file
        matches = ((pattern.fullmatch(document), template) for pattern, template in self._patterns)
        names = [match.expand(template) for match, template in matches if match]
        if file := next(filter(None, map(self.named, names)), None):
            return file
        if names:
            raise NoRecordingError(self.path, f"no file is named {' or '.join(names)}.")
        raise NoRecordingError(self._patterns_file, "no pattern matches this document.")

    def _by_prefix(self, document: str) -> Path:
        if not self.path.is_dir():
            return self.path
        for end in reversed([match.start() for match in re.finditer(r"[-_.]|$", document)]):
            if files := self._files.get(document[:end]):
                return _only(files)
        raise NoRecordingError(
            self.path, "no file's name begins this document's id. Rename one, or give a manifest."
        )

    def named(self, name: str) -> Path | None:
        """A name may be that of the audio, or of one of several transcripts, and may have a subfolder."""
        name = nfc(name).replace("\\", "/")
        stems = (name, Path(name).name, Path(name).stem)
        if not (files := next((self._files[stem] for stem in stems if stem in self._files), None)):
            return None
        named = [file for file in files if f"/{nfc(file.as_posix())}".endswith(f"/{name}")]
        if not named and "/" in name:
            wanted = "/" + Path(name).with_name(nfc(files[0].stem)).as_posix()
            named = [file for file in files if f"/{nfc(file.with_suffix('').as_posix())}".endswith(wanted)]
        return _only(named or files)


def _only(files: list[Path]) -> Path:
    if other := next((file for file in files if file.parent != files[0].parent), None):
        raise InputError(files[0], f"{other} has the same name. Name the folder in a manifest.")
    return files[0]


def _files_in(folder: Path, suffixes: Sequence[str], ignored: Iterable[StrPath]) -> dict[str, list[Path]]:
    """The files of each stem: those nearest the top first, and among them the best format."""
    outside = {Path(path).resolve() for path in ignored} - {folder.resolve(), *folder.resolve().parents}
    files = (file for file in folder.rglob("*") if file.suffix.lower() in suffixes and file.is_file())
    found: dict[str, list[Path]] = {}
    for file in sorted(files, key=lambda file: (len(file.parts), suffixes.index(file.suffix.lower()), file)):
        if not file.name.startswith(".") and outside.isdisjoint((real := file.resolve(), *real.parents)):
            found.setdefault(nfc(file.stem), []).append(file)
    # whisper.cpp and whisper-timestamped add their suffixes to the audio's: `name.mp3.words.json`.
    for stem, own in list(found.items()):
        found.setdefault(
            re.sub(r"(?i)(\.(wav|mp3|m4a|flac|ogg|opus|mp4))?(\.words)?$", "", stem, count=1), own
        )
    if not found:
        raise InputError(
            folder, f"no file here has a name that ends in {', '.join(suffixes)}. Check the path."
        )
    return found


def _read_patterns(path: StrPath) -> list[tuple[re.Pattern[str], str]]:
    patterns = []
    for line, cells in read_table(path, ("document", "recording")):
        try:
            pattern = re.compile(nfc(cells["document"]))
            pattern.sub(cells["recording"], "")
        except (re.error, IndexError) as error:
            remedy = r"Write a regular expression such as talk-(\d+), and a name such as tape_\1"
            raise InputError(path, f"not a pattern ({error}). {remedy}.", line) from None
        patterns.append((pattern, cells["recording"]))
    return patterns


def nfc(name: str) -> str:
    # macOS decomposes the accents in file names.
    return unicodedata.normalize("NFC", name)


def has_audio(path: Path) -> bool:
    return any(file.suffix.lower() in AUDIO_SUFFIXES for file in (path, *path.rglob("*")))


def recording_suffixes(is_audio: bool) -> Sequence[str]:
    return AUDIO_SUFFIXES if is_audio else TRANSCRIPT_FORMATS.suffixes()
