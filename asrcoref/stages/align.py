"""Find each document in its transcript, and pair their words."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from asrcoref.alignment.aligner import MIN_MATCH, Alignment, align_document, checked_alignment, error_rates_of
from asrcoref.alignment.pairs import COLUMNS, word_pairs
from asrcoref.alignment.recording import Recording
from asrcoref.alignment.wer import ErrorRate
from asrcoref.corpus.files import as_file
from asrcoref.corpus.recordings import Catalogue
from asrcoref.corpus.strict import UniqueIds
from asrcoref.document import Document
from asrcoref.errors import AsrcorefError, InputError, MismatchError, StrPath
from asrcoref.formats.corpora import Corpus, as_document
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.files import refuse_overwriting, write_whole
from asrcoref.formats.manifest import read_manifest
from asrcoref.formats.settings import Section
from asrcoref.formats.tables import table_writer
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, as_transcript, read_transcript
from asrcoref.memory import without_garbage_collection
from asrcoref.transcript import Transcript


class AlignSettings(Section):
    min_match: float = Field(default=MIN_MATCH, ge=0, le=1)


@without_garbage_collection()
def align(
    document: Corpus,
    transcript: Transcript | StrPath,
    *,
    language: str = "fr",
    start: float | None = None,
    end: float | None = None,
) -> Alignment:
    """Find one document in the transcript, between two times if they are given, and pair their words."""
    return align_document(as_document(document), Recording(as_transcript(transcript), language), start, end)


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
    ) -> None:
        refuse_overwriting(outputs, [manifest])
        self._language = language
        self._outputs = {Path(output).resolve() for output in outputs if output}
        self._file: Path | None = None
        self._catalogue: Catalogue | None = None
        if isinstance(given, str | os.PathLike):
            self._catalogue = Catalogue(
                given, TRANSCRIPT_FORMATS.suffixes(), manifest=manifest, ignored=ignored
            )
            if not Path(given).is_dir():
                self._load(Path(given))
        else:
            self._recording = Recording(as_transcript(given), language)
            self._rows = read_manifest(manifest) if manifest else {}

    def find(self, document: str) -> Pairing:
        if not self._catalogue:
            row = self._rows.get(document)
            return Pairing(self._recording, row.start, row.end) if row else Pairing(self._recording)
        file, start, end = self._catalogue.find(document)
        return Pairing(self._load(file), start, end)

    def _load(self, file: Path) -> Recording:
        if self._file != file:
            if file.resolve() in self._outputs:
                raise AsrcorefError(f"{file}: a transcript would be overwritten. Choose another output.")
            self._file, self._recording = file, Recording(read_transcript(file), self._language)
        return self._recording


def aligned_documents(
    human: Path, transcripts: Transcripts, min_match: float
) -> Iterator[tuple[Document, tuple[str, Alignment] | AsrcorefError]]:
    """Each document, with its recording's name and their alignment, or with why it has none."""
    unique, is_empty = UniqueIds(), True
    for name, document in named_documents(human, nfc=True):
        document, is_empty = unique(replace(document, id=name)), False
        result: tuple[str, Alignment] | AsrcorefError
        try:
            pairing = transcripts.find(name)
            result = pairing.recording.name, checked_alignment(document, *pairing, min_match)
        except (InputError, MismatchError) as error:
            result = error
        yield document, result
    if is_empty:
        raise InputError(human, "it holds no sentence. Give a CorefUD file.")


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
) -> AlignmentSummary:
    """`output` gets each pair of words."""
    summary = AlignmentSummary()
    with as_file(human, output) as source, write_whole(output or os.devnull) as file:
        write, finder = (
            table_writer(file, COLUMNS),
            Transcripts(transcripts, manifest, language, [source], [output]),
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
    return summary
