"""Which file, of audio or a transcript, is the recording of which document."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.errors import InputError, StrPath
from asrcoref.files.plain import as_path, name_as_text
from asrcoref.files.tables import read_table
from asrcoref.formats.manifest import ManifestRow, read_manifest
from asrcoref.formats.suffixes import AUDIO_SUFFIXES, is_audio
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, bundle_in, may_be_transcript
from asrcoref.formats.transcripts.bundle import recording_name, some_names

log = logging.getLogger(__name__)


class NoRecordingError(InputError):
    pass


class RecordingPlace(NamedTuple):
    file: Path
    part: str | None = None
    """Which recording, if the file holds several."""


class Stretch(NamedTuple):
    file: Path
    start: float | None = None
    end: float | None = None
    part: str | None = None

    @property
    def place(self) -> RecordingPlace:
        return RecordingPlace(self.file, self.part)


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
        self._ranked = _files_in(self.path, suffixes, ignored) if self.path.is_dir() else [self.path]
        self._files: dict[str, list[Path]] = {}
        for file in self._ranked:
            for stem in {nfc(file.stem), recording_stem(file)}:
                self._files.setdefault(stem, []).append(file)
        self._held: dict[Path, tuple[str, ...]] = {}

    def files(self) -> list[Path]:
        """The best file of each recording."""
        return sorted(own[0] for own in self.groups())

    def groups(self) -> list[list[Path]]:
        """The files of each recording, the best first. They share a folder and a `recording_stem`."""
        groups: dict[tuple[Path, str], list[Path]] = {}
        for file in self._ranked:
            groups.setdefault((file.parent, recording_stem(file)), []).append(file)
        return list(groups.values())

    def places(self) -> list[RecordingPlace]:
        """Each recording of those files."""
        parts = ((file, self._held_in(file)) for file in self.files())
        return [
            RecordingPlace(file, part) for file, names in parts for part in (names if names[1:] else (None,))
        ]

    def names_of(self, place: RecordingPlace) -> list[str]:
        """A file of one recording may give it another name than its own."""
        return [place.part] if place.part else [nfc(place.file.stem), *self._held_in(place.file)[:1]]

    def has_only(self, place: RecordingPlace) -> bool:
        return place.file == self.path and len(self._held_in(place.file) if place.part else ()) <= 1

    def find(self, document: str) -> Stretch:
        """By the manifest, then by the patterns; with neither, by the start of the document's id."""
        if (row := self._rows.get(document)) and row.recording:
            place = self._by_row(row, document)
        elif self._patterns_file:
            place = self._by_pattern(document)
        elif self._manifest:
            message = (
                "its row names no recording. Fill it in." if row else "no row names this document. Add one."
            )
            raise NoRecordingError(self._manifest, message, row.line if row else None)
        else:
            place = self._by_prefix(document)
        return Stretch(place.file, *((row.start, row.end) if row else (None, None)), place.part)

    def _by_row(self, row: ManifestRow, document: str) -> RecordingPlace:
        assert self._manifest
        if not (place := self._by_name(row.recording, document)):
            message = f"{self.path} has no file for '{row.recording}'. Check the name."
            raise NoRecordingError(self._manifest, message, row.line)
        return place

    def _by_pattern(self, document: str) -> RecordingPlace:
        assert self._patterns_file
        matches = ((pattern.fullmatch(document), template) for pattern, template in self._patterns)
        names = [match.expand(template) for match, template in matches if match]
        if place := next(filter(None, (self._by_name(name, document) for name in names)), None):
            return place
        if names:
            raise NoRecordingError(self.path, f"no file is named {' or '.join(names)}.")
        raise NoRecordingError(self._patterns_file, "no pattern matches this document.")

    def _by_name(self, name: str, document: str) -> RecordingPlace | None:
        """The name is a file's, or that of a recording inside one."""
        names = [nfc(name), recording_name(name)]
        if file := self.named(name):
            return self._within(file, [*names, *_prefixes(document)])
        return self._inside_any(names)

    def _by_prefix(self, document: str) -> RecordingPlace:
        prefixes = _prefixes(document)
        if not self.path.is_dir():
            return self._within(self.path, prefixes)
        if files := next(filter(None, map(self._files.get, prefixes)), None):
            return self._within(_only(files), prefixes)
        if place := self._inside_any(prefixes):
            return place
        raise NoRecordingError(
            self.path, "no file's name begins this document's id. Rename one, or give a manifest."
        )

    def _within(self, file: Path, names: Sequence[str]) -> RecordingPlace:
        held = self._held_in(file)
        if len(held) <= 1:
            return RecordingPlace(file)
        if part := next((name for name in names if name in held), None):
            return RecordingPlace(file, part)
        if place := self._inside_any(names):
            return place
        cause = f"none of its recordings ({some_names(held)}) begins this document's id"
        raise NoRecordingError(file, f"{cause}. Name one of them in a manifest.")

    def _inside_any(self, names: Sequence[str]) -> RecordingPlace | None:
        if not (name := next((name for name in names if name in self._holders), None)):
            return None
        first, *others = self._holders[name]
        if others:
            raise InputError(first, f"{others[0]} holds the recording {name} too. Keep it in one file.")
        return RecordingPlace(first, name)

    @cached_property
    def _holders(self) -> dict[str, list[Path]]:
        """It opens every file, so it is made only once a name is not found among theirs."""
        holders: dict[str, list[Path]] = {}
        for file in self.files():
            for name in self._held_in(file, is_search=True):
                holders.setdefault(name, []).append(file)
        return holders

    def _held_in(self, file: Path, is_search: bool = False) -> tuple[str, ...]:
        """The recordings that a file names."""
        if file not in self._held:
            try:
                bundle = None if is_audio(file) else bundle_in(file)
            except InputError as error:
                # A file that a document takes is read again, and the fault is reported then.
                bundle = None
                if is_search:
                    log.warning("%s", error)
            self._held[file] = tuple(bundle.recordings) if bundle else ()
        return self._held[file]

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


def _prefixes(document: str) -> list[str]:
    """The longest first."""
    return [document[: match.start()] for match in re.finditer(r"[-_.]|$", document)][::-1]


def _only(files: list[Path]) -> Path:
    if other := next((file for file in files if file.parent != files[0].parent), None):
        raise InputError(files[0], f"{other} has the same name. Name the folder in a manifest.")
    return files[0]


def recording_stem(file: Path) -> str:
    """whisper.cpp and whisper-timestamped add their suffixes to the audio's: `name.mp3.words.json`."""
    stem = Path(file.stem.removesuffix(".words") or file.stem)
    return nfc(stem.stem if is_audio(stem) else stem.name)


def recording_names(
    places: set[RecordingPlace], folder: Path, stem: Callable[[Path], str] = attrgetter("stem")
) -> dict[RecordingPlace, str]:
    """The recording's own name or its file's stem, or where two share it, the path within the folder."""
    short = {place: nfc(place.part or stem(place.file)) for place in places}
    counts = Counter(short.values())
    return {
        place: short[place]
        if counts[short[place]] == 1
        else nfc((place.file.absolute().relative_to(folder.absolute()) / (place.part or "")).as_posix())
        for place in sorted(places, key=lambda place: (place.file, place.part or ""))
    }


def _files_in(folder: Path, suffixes: Sequence[str], ignored: Iterable[StrPath]) -> list[Path]:
    """Those nearest the top first, and among them the best format. What asrcoref built is left out."""
    built = (marker.parent.parent for marker in folder.rglob("store/format_version"))
    released = (marker.parent for marker in folder.rglob("release.json"))
    outside = {Path(path).resolve() for path in (*ignored, *built, *released)}
    outside -= {folder.resolve(), *folder.resolve().parents}
    named = (file for file in folder.rglob("[!.]*") if file.suffix.lower() in suffixes and file.is_file())
    inside = (file for file in named if outside.isdisjoint((real := file.resolve(), *real.parents)))
    if not (files := list(filter(may_be_transcript, inside))):
        raise InputError(
            folder, f"no file here has a name that ends in {', '.join(suffixes)}. Check the path."
        )
    return sorted(files, key=lambda file: (len(file.parts), suffixes.index(file.suffix.lower()), file))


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
    # macOS decomposes the accents in file names, and old archives have names that are not UTF-8.
    return unicodedata.normalize("NFC", name_as_text(name))


def has_audio(path: Path) -> bool:
    return any(map(is_audio, (path, *path.rglob("*"))))


def recording_suffixes(of_audio: bool) -> Sequence[str]:
    return AUDIO_SUFFIXES if of_audio else TRANSCRIPT_FORMATS.suffixes()


def any_suffixes() -> Sequence[str]:
    return [*TRANSCRIPT_FORMATS.suffixes(), *AUDIO_SUFFIXES]
