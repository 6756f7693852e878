"""Pair the words of a document, or of a whole corpus, with those of the transcripts."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.errors import InputError, MismatchError, StrPath
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.files import as_file
from asrcoref.corpus.language import language_of
from asrcoref.files.drafts import Drafts
from asrcoref.files.tables import table_writer
from asrcoref.formats.corpora import Corpus, as_document
from asrcoref.projection.alignment.aligner import Alignment, error_rates_of
from asrcoref.projection.alignment.pairs import COLUMNS, word_pairs
from asrcoref.projection.alignment.wer import ErrorRate
from asrcoref.projection.bounds import aligned_between, found_between
from asrcoref.projection.settings import AlignSettings
from asrcoref.projection.transcripts import Transcripts, recording_for, source_documents_in


@without_garbage_collection()
def align(
    document: Corpus,
    transcript: Transcript | StrPath,
    *,
    language: str | None = None,
    start: float | None = None,
    end: float | None = None,
    rttm: StrPath | None = None,
) -> Alignment:
    """Find one document in the transcript, between two times if they are given, and pair their words."""
    source = as_document(document)
    recording = recording_for(source, transcript, language_of(source, language), rttm)
    return aligned_between(source, recording, start, end)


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
    language: str | None,
    settings: AlignSettings,
    rttm: Path | None = None,
) -> AlignmentSummary:
    """`output` gets each pair of words."""
    summary = AlignmentSummary()
    with as_file(human, output) as source, Drafts() as drafts:
        write, finder = (
            table_writer(drafts.open(output), COLUMNS),
            Transcripts(transcripts, manifest, language_of(source, language), [source], [output], rttm),
        )
        for document in source_documents_in(source):
            try:
                pairing = finder.find(document.id or "")
                alignment, recording = (
                    found_between(document, *pairing, settings.min_match),
                    pairing.recording.name,
                )
            except (InputError, MismatchError) as error:
                summary.failures[document.id or ""] = str(error)
                continue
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
