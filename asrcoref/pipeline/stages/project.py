"""Move the annotation of human transcripts onto ASR transcripts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.core.document import Document
from asrcoref.core.errors import ArgumentError, AsrcorefError, InputError, MismatchError, StrPath
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.files import as_file
from asrcoref.corpus.recordings import NoRecordingError
from asrcoref.corpus.strict import Conventions, SentenceIds
from asrcoref.corpus.validation.coreference import check_links, check_mentions
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import as_path, write_json
from asrcoref.files.tables import table_writer
from asrcoref.formats.corpora import Corpus, as_document, write_corefud
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, read_transcript
from asrcoref.formats.transcripts.rttm import Diarised, with_speakers
from asrcoref.languages import get_language
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.stages.align import Transcripts, aligned_documents, recording_for
from asrcoref.pipeline.stages.entries import LEDGER, SECTION, TEXT
from asrcoref.pipeline.stages.filter import filter_corpus
from asrcoref.pipeline.stages.sources import SourceDocument
from asrcoref.projection.alignment.aligner import Alignment, error_rates_of
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.bounds import aligned_between
from asrcoref.projection.ledger import Fate, ledger_writer, read_ledger, write_ledger
from asrcoref.projection.project import Policy, Projection, project_aligned, refused
from asrcoref.projection.sentences import UNMATCHED_KEY
from asrcoref.projection.settings import ProjectSettings
from asrcoref.review.report.section import report_section

_DEFAULT = ProjectSettings()


@without_garbage_collection()
def project(
    document: Corpus,
    transcript: Transcript | StrPath,
    *,
    policy: Policy | str = _DEFAULT.policy,
    language: str = "fr",
    start: float | None = None,
    end: float | None = None,
    min_match: float = _DEFAULT.min_match,
    drop_unmatched: bool = _DEFAULT.drop_unmatched,
    rttm: StrPath | None = None,
    min_confidence: float = _DEFAULT.min_confidence,
) -> Projection:
    """Move one document's annotation onto the transcript.

    Raises `MismatchError` if a smaller share of its words than `min_match` is found there.
    A mention whose confidence is below `min_confidence` is dropped, and the ledger says so.
    """
    source = as_document(document)
    recording = recording_for(source, transcript, language, rttm)
    alignment = aligned_between(source, recording, start, end, min_match)
    return _project(alignment, recording.name, policy, drop_unmatched, min_confidence)


def _project(
    alignment: Alignment, recording: str, policy: Policy | str, drop_unmatched: bool, min_confidence: float
) -> Projection:
    if not 0 <= min_confidence <= 1:
        raise ArgumentError.expected("a confidence from 0 to 1", min_confidence)
    document, language = alignment.document, get_language(alignment.language)
    return project_aligned(
        document, alignment, language, recording, Policy(policy), drop_unmatched, min_confidence
    )


def _reason(error: AsrcorefError) -> str:
    """The ledger's reason for the mentions of a document that was not projected."""
    reasons: dict[type, str] = {MismatchError: "document-not-found", NoRecordingError: "no-transcript"}
    return reasons.get(type(error), "unreadable-transcript")


_ALL_DROPPED = "every one of its sentences was dropped. The ledger says why."


@dataclass
class ProjectionSummary:
    """What `project_annotations` wrote: how many documents and sentences, and the mentions by their fate."""

    documents: int = 0
    sentences: int = 0
    dropped_sentences: int = 0
    fates: Counter[Fate] = field(default_factory=Counter)
    unmatched: Counter[str] = field(default_factory=Counter)
    """Sentences with no human counterpart, by kind."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why each document that is not in the output was left out."""

    def _add(self, name: str, projection: Projection) -> None:
        self.sentences += len(projection.document.sentences)
        self.dropped_sentences += projection.dropped_sentences
        self.unmatched.update(sentence.get(UNMATCHED_KEY) or "" for sentence in projection.unmatched)
        if projection.document.sentences:
            self.documents += 1
        else:
            self.failures[name] = _ALL_DROPPED


def project_annotations(
    human: Corpus,
    transcripts: Transcript | StrPath,
    output: StrPath,
    *,
    ledger: StrPath | None = None,
    manifest: StrPath | None = None,
    unmatched: StrPath | None = None,
    policy: Policy | str = _DEFAULT.policy,
    language: str = "fr",
    min_match: float = _DEFAULT.min_match,
    drop_unmatched: bool = _DEFAULT.drop_unmatched,
    rttm: StrPath | None = None,
    on_document: Callable[[str], None] | None = None,
    min_confidence: float = _DEFAULT.min_confidence,
) -> ProjectionSummary:
    """Project a corpus into a file, a document at a time. One that fails is reported, and the rest go on.

    `unmatched` names a TSV file in which to list the sentences that have no human counterpart.
    `rttm` names a diariser's file, or a folder of them, whose speakers replace the transcripts' own.
    """
    policy, outputs, summary = Policy(policy), (output, ledger, unmatched), ProjectionSummary()
    with as_file(human, *outputs) as source, Drafts() as drafts:
        corpus_file, ledger_file, unmatched_file = map(drafts.open, (as_path(output), ledger, unmatched))
        conventions, finder = (
            Conventions.of([source]),
            Transcripts(transcripts, manifest, language, [source], outputs, rttm),
        )
        writer, record, ids = CorefudWriter(corpus_file), ledger_writer(ledger_file), SentenceIds()
        list_unmatched = table_writer(unmatched_file, ("document", "sentence", "kind", "text"))
        for document, result in aligned_documents(source, finder, min_match):
            name = document.id or ""
            if isinstance(result, AsrcorefError):
                summary.failures[name] = str(result)
                rows = tuple(refused(document, _reason(result)))
            else:
                recording, alignment = result
                projection = _project(alignment, recording, policy, drop_unmatched, min_confidence)
                writer.write(conventions.apply(ids.checked(projection.document, source)))
                summary._add(name, projection)
                rows = projection.ledger
                for sentence in projection.unmatched:
                    list_unmatched((name, sentence.id, sentence.get(UNMATCHED_KEY), sentence.text))
            for row in rows:
                summary.fates[row.fate] += 1
                record(row)
            if on_document:
                on_document(name)
        if not summary.documents:
            drafts.spare_existing()
    return summary


class Heard(NamedTuple):
    """A recording's transcript in a recipe, and the times that hold a document."""

    transcript: Stored | None = None
    recording: str = ""
    times: tuple[float | None, float | None] = (None, None)
    part: str | None = None
    """Which recording, if the file holds several."""
    speakers: Diarised | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        return self._asdict() | {
            "formats": self.transcript and TRANSCRIPT_FORMATS.identity(self.transcript.path)
        }


@without_garbage_collection()
def _run(
    folder: Path,
    document: SourceDocument,
    transcript: Stored | None,
    recording: str,
    times: tuple[float | None, float | None],
    part: str | None,
    speakers: Diarised | None,
    formats: object,
    language: str,
    policy: str,
    min_match: float,
    drop_unmatched: bool,
    min_confidence: float,
) -> Facts:
    """Project and filter. A document that is refused still gets its ledger, and a `reason`."""
    source = document.read()
    if transcript is None:
        return _refuse(folder, source, "no-transcript", "")
    try:
        said = replace(read_transcript(transcript.path, recording=part), name=recording)
        heard = Recording(with_speakers(said, speakers) if speakers else said, language)
        alignment = aligned_between(source, heard, *times, min_match)
    except (InputError, MismatchError) as error:
        return _refuse(folder, source, _reason(error), str(error))
    projection = _project(alignment, recording, policy, drop_unmatched, min_confidence)
    fates, kept = write_ledger(projection.ledger, folder / LEDGER), len(projection.document.sentences)
    write_corefud(projected := document.conformed(projection.document), folder / TEXT)
    rates = error_rates_of(alignment)
    if any(problem.severity == "error" for problem in (*check_mentions(projected), *check_links(projected))):
        unfiltered = (folder / TEXT).rename(folder / "unfiltered")
        kept = filter_corpus(unfiltered, folder / TEXT, ledger=folder / LEDGER).sentences
        fates = Counter(row.fate for row in read_ledger(folder / LEDGER))
    elif kept:
        # The report's view of it, while the two texts and their alignment are at hand.
        section = report_section(source, projected, projection.ledger, language, projection.word_links, rates)
        write_json(section, folder / SECTION)
    if not kept:
        return {"fates": fates, "reason": "no-sentence-left", "failure": _ALL_DROPPED}
    raw, normalised = map(astuple, rates)
    return {"fates": fates, "word_errors": raw, "normalised_word_errors": normalised}


def _refuse(folder: Path, source: Document, reason: str, failure: str) -> Facts:
    fates = write_ledger(refused(source, reason), folder / LEDGER)
    return {"fates": fates, "reason": reason, "failure": failure}


STAGE = Stage("project", "4", _run)


def task(document: SourceDocument, heard: Heard, language: str, settings: ProjectSettings) -> Task:
    arguments = {"document": document, **heard.arguments, "language": language, **settings.model_dump()}
    return Task(STAGE, document.text.id, arguments)
