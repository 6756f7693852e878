"""Find the transcript of each document, made ready for alignment."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.recordings import Catalogue, RecordingPlace
from asrcoref.corpus.strict import UniqueIds
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.formats.corpora import at_least_one
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.manifest import read_manifest
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, as_transcript, open_transcript, transcript_in
from asrcoref.formats.transcripts.bundle import Bundle
from asrcoref.formats.transcripts.cleaning import cleaned
from asrcoref.formats.transcripts.rttm import RttmFiles, with_speakers
from asrcoref.languages.detection import check_transcript
from asrcoref.projection.alignment.recording import Recording


def recording_for(
    document: Document, given: Transcript | StrPath, language: str, rttm: StrPath | None
) -> Recording:
    """Of a file with several recordings, the document's own."""
    if isinstance(given, str | os.PathLike) and as_path(given).is_dir():
        raise InputError(given, "it is a folder. Give the transcript of this document.")
    return Transcripts(given, None, language, rttm=rttm).find(document.id or "").recording


class Pairing(NamedTuple):
    """The transcript that holds a document, and the times between which to look."""

    recording: Recording
    start: float | None = None
    end: float | None = None


class Transcripts:
    """A transcript, or a folder of them. Only the one last used stays in memory."""

    def __init__(
        self,
        given: Transcript | StrPath,
        manifest: StrPath | None,
        language: str,
        ignored: Sequence[StrPath] = (),
        outputs: Sequence[StrPath | None] = (),
        rttm: StrPath | None = None,
    ) -> None:
        self._rttm = RttmFiles(rttm) if rttm else None
        refuse_overwriting(outputs, [manifest, *(self._rttm.files if self._rttm else ())])
        self._language = language
        self._outputs = {Path(output).resolve() for output in outputs if output}
        self._place: RecordingPlace | None = None
        self._opened: tuple[Path, Transcript | Bundle] | None = None
        self._catalogue: Catalogue | None = None
        if isinstance(given, str | os.PathLike):
            self._catalogue = Catalogue(
                given, TRANSCRIPT_FORMATS.suffixes(), manifest=manifest, ignored=ignored
            )
            # One file serves every document, so a fault in it stops the command.
            if not (file := self._catalogue.path).is_dir():
                content = self._open(file)
                if not isinstance(content, Bundle) or len(content.recordings) <= 1:
                    self._load(RecordingPlace(file))
        else:
            transcript = cleaned(as_transcript(given))
            self._recording = self._prepared(transcript, [transcript.name], is_only_recording=True)
            self._rows = read_manifest(manifest) if manifest else {}

    def find(self, document: str) -> Pairing:
        if not self._catalogue:
            row = self._rows.get(document)
            return Pairing(self._recording, row.start, row.end) if row else Pairing(self._recording)
        stretch = self._catalogue.find(document)
        return Pairing(self._load(stretch.place), stretch.start, stretch.end)

    def _open(self, file: Path) -> Transcript | Bundle:
        if not self._opened or self._opened[0] != file:
            if file.resolve() in self._outputs:
                raise AsrcorefError(f"{file}: a transcript would be overwritten. Choose another output.")
            self._opened = file, open_transcript(file)
        return self._opened[1]

    def _load(self, place: RecordingPlace) -> Recording:
        assert self._catalogue
        if self._place != place:
            transcript = transcript_in(place.file, self._open(place.file), place.part)
            names = self._catalogue.names_of(place) if self._rttm else []
            self._recording = self._prepared(transcript, names, self._catalogue.has_only(place))
            self._place = place
        return self._recording

    def _prepared(self, transcript: Transcript, names: Sequence[str], is_only_recording: bool) -> Recording:
        check_transcript(transcript, self._language)
        if self._rttm:
            transcript = with_speakers(transcript, self._rttm.find(names, is_only_recording))
        return Recording(transcript, self._language)


def source_documents_in(human: Path) -> Iterator[Document]:
    """Each with a name, and with entity ids that are unique in the file."""
    named = at_least_one(named_documents(human, nfc=True), human)
    return map(UniqueIds(), (replace(document, id=name) for name, document in named))
