"""Find each document in its transcript, and pair their words."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, MismatchError, StrPath
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.files import as_file
from asrcoref.corpus.recordings import Catalogue, RecordingPlace
from asrcoref.corpus.strict import UniqueIds
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.files.tables import table_writer
from asrcoref.formats.corpora import Corpus, as_document, at_least_one
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.manifest import read_manifest
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, as_transcript, open_transcript, transcript_in
from asrcoref.formats.transcripts.bundle import Bundle
from asrcoref.formats.transcripts.cleaning import cleaned
from asrcoref.formats.transcripts.rttm import RttmFiles, with_speakers
from asrcoref.projection.alignment.aligner import Alignment, align_document, error_rates_of
from asrcoref.projection.alignment.pairs import COLUMNS, word_pairs
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.alignment.wer import ErrorRate
from asrcoref.projection.bounds import aligned_between, warn_of_bounds
from asrcoref.projection.settings import AlignSettings


@without_garbage_collection()
def align(
    document: Corpus,
    transcript: Transcript | StrPath,
    *,
    language: str = "fr",
    start: float | None = None,
    end: float | None = None,
    rttm: StrPath | None = None,
) -> Alignment:
    """Find one document in the transcript, between two times if they are given, and pair their words."""
    source = as_document(document)
    recording = recording_for(source, transcript, language, rttm)
    warn_of_bounds(source, recording, start, end)
    return align_document(source, recording, start, end)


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
        if self._rttm:
            transcript = with_speakers(transcript, self._rttm.find(names, is_only_recording))
        return Recording(transcript, self._language)


def aligned_documents(
    human: Path, transcripts: Transcripts, min_match: float
) -> Iterator[tuple[Document, tuple[str, Alignment] | AsrcorefError]]:
    """Each document, with its recording's name and their alignment, or with why it has none."""
    unique = UniqueIds()
    for name, document in at_least_one(named_documents(human, nfc=True), human):
        document = unique(replace(document, id=name))
        result: tuple[str, Alignment] | AsrcorefError
        try:
            pairing = transcripts.find(name)
            result = pairing.recording.name, aligned_between(document, *pairing, min_match)
        except (InputError, MismatchError) as error:
            result = error
        yield document, result


class AlignedDocument(NamedTuple):
    document: str
    recording: str
    match_rate: float
    raw: ErrorRate
    normalised: ErrorRate


@dataclass
class AlignmentSummary:
    documents: list[AlignedDocument] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)


def align_corpus(
    human: Corpus,
    transcripts: StrPath,
    output: Path | None,
    manifest: Path | None,
    language: str,
    settings: AlignSettings,
    rttm: Path | None = None,
) -> AlignmentSummary:
    """`output` gets each pair of words."""
    summary = AlignmentSummary()
    with as_file(human, output) as source, Drafts() as drafts:
        write, finder = (
            table_writer(drafts.open(output), COLUMNS),
            Transcripts(transcripts, manifest, language, [source], [output], rttm),
        )
        for document, result in aligned_documents(source, finder, settings.min_match):
            if isinstance(result, AsrcorefError):
                summary.failures[document.id or ""] = str(result)
                continue
            recording, alignment = result
            for pair in word_pairs(alignment) if output else ():
                write(pair)
            summary.documents.append(
                AlignedDocument(
                    document.id or "", recording, alignment.match_rate, *error_rates_of(alignment)
                )
            )
        if not summary.documents:
            drafts.spare_existing()
    return summary
