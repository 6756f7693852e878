"""Which transcript serves which document."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asrcoref.alignment.recording import Recording
from asrcoref.errors import AsrcorefError, InputError, StrPath
from asrcoref.formats.manifest import read_manifest
from asrcoref.formats.transcripts import READERS, read_transcript


class NoTranscriptError(InputError):
    pass


class Pairing(NamedTuple):
    recording: Recording
    start: float | None
    end: float | None


class Transcripts:
    """A transcript, or a folder of them. Only the one last used stays in memory."""

    def __init__(
        self,
        path: StrPath,
        manifest: StrPath | None,
        language: str,
        source: StrPath,
        outputs: Sequence[StrPath | None],
    ) -> None:
        self.path, self._language, self._manifest = Path(path), language, manifest
        self._outputs = {Path(output).resolve() for output in outputs if output}
        self._rows = None if manifest is None else read_manifest(manifest)
        self._last: tuple[Path, Recording] | None = None
        if self.path.is_dir():
            self._files = _transcripts_in(self.path, Path(source))
        else:
            self._files = {_nfc(self.path.stem): [self.path]}
            self._load(self.path)

    def find(self, document: str) -> Pairing:
        if self._rows is None:
            return Pairing(self._load(self._by_prefix(document)), None, None)
        assert self._manifest is not None
        if not (row := self._rows.get(document)):
            raise NoTranscriptError(self._manifest, "no row names this document. Add one.")
        name = _nfc(row.recording).replace("\\", "/")
        stems = (name, Path(name).name, Path(name).stem)
        if not (files := next((self._files[stem] for stem in stems if stem in self._files), None)):
            raise NoTranscriptError(
                self._manifest, f"{self.path} has no transcript of '{name}'. Check the name.", row.line
            )
        # The manifest may name the audio, or one of several transcripts, or a subfolder.
        named = [file for file in files if f"/{_nfc(file.as_posix())}".endswith(f"/{name}")]
        if not named and "/" in name:
            wanted = "/" + Path(name).with_name(_nfc(files[0].stem)).as_posix()
            named = [file for file in files if f"/{_nfc(file.with_suffix('').as_posix())}".endswith(wanted)]
        return Pairing(self._load(self._only(named or files)), row.start, row.end)

    def _by_prefix(self, document: str) -> Path:
        if not self.path.is_dir():
            return self.path
        for end in reversed([match.start() for match in re.finditer(r"[-_.]|$", document)]):
            if files := self._files.get(document[:end]):
                return self._only(files)
        raise NoTranscriptError(
            self.path, "no file's name begins this document's id. Rename one, or give --manifest."
        )

    def _only(self, files: list[Path]) -> Path:
        if other := next((file for file in files if file.parent != files[0].parent), None):
            raise NoTranscriptError(files[0], f"{other} has the same name. Name the folder in a manifest.")
        return files[0]

    def _load(self, file: Path) -> Recording:
        if self._last is None or self._last[0] != file:
            if file.resolve() in self._outputs:
                raise AsrcorefError(f"{file}: a transcript would be overwritten. Choose another output.")
            self._last = file, Recording(read_transcript(file), self._language)
        return self._last[1]


def _transcripts_in(folder: Path, source: Path) -> dict[str, list[Path]]:
    """The files of each stem: those nearest the top first, and among them the richest format."""
    order = list(READERS)
    files = (file for file in folder.rglob("*") if file.suffix.lower() in READERS and file.is_file())
    found: dict[str, list[Path]] = {}
    for file in sorted(files, key=lambda file: (len(file.parts), order.index(file.suffix.lower()), file)):
        if not file.name.startswith(".") and not (source.exists() and file.samefile(source)):
            found.setdefault(_nfc(file.stem), []).append(file)
    # whisper.cpp and whisper-timestamped add their suffixes to the audio's: `name.mp3.words.json`.
    for stem, own in list(found.items()):
        found.setdefault(
            re.sub(r"(?i)(\.(wav|mp3|m4a|flac|ogg|opus|mp4))?(\.words)?$", "", stem, count=1), own
        )
    if not found:
        raise InputError(folder, f"no transcript here. Their names must end in {', '.join(READERS)}.")
    return found


def _nfc(name: str) -> str:
    # macOS decomposes the accents in file names.
    return unicodedata.normalize("NFC", name)
