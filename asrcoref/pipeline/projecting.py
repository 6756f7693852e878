"""Alignment and projection, of one document or of a whole file."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from asrcoref.alignment.aligner import Alignment, align_document
from asrcoref.alignment.recording import Recording
from asrcoref.corpus.splits import named_documents
from asrcoref.corpus.strict import UniqueIds, strict_fields
from asrcoref.document import Document
from asrcoref.errors import AsrcorefError, InputError, MismatchError, StrPath
from asrcoref.formats.corefud_reader import survey
from asrcoref.formats.corefud_writer import CorefudWriter
from asrcoref.formats.files import refuse_overwriting, write_whole
from asrcoref.formats.tables import table_writer
from asrcoref.languages import get_language
from asrcoref.memory import without_garbage_collection
from asrcoref.pipeline.catalogue import NoRecordingError
from asrcoref.pipeline.pairing import Pairing, Transcripts
from asrcoref.projection.ledger import Fate, ledger_writer
from asrcoref.projection.project import Policy, Projection, project_aligned, refused
from asrcoref.projection.sentences import UNMATCHED_KEY
from asrcoref.syntax.trees import with_deps
from asrcoref.transcript import Transcript

# On the benchmark, whole documents match a wrong interview up to 21%, and excerpts their own from 37%.
MIN_MATCH = 0.3


@without_garbage_collection()
def align(
    document: Document,
    transcript: Transcript,
    *,
    language: str = "fr",
    start: float | None = None,
    end: float | None = None,
) -> Alignment:
    """Find the document in the transcript, between two times if they are given, and pair their words."""
    return align_document(document, Recording(transcript, language), start, end)


def project(
    document: Document,
    transcript: Transcript,
    *,
    policy: Policy | str = Policy.REPAIR,
    language: str = "fr",
    start: float | None = None,
    end: float | None = None,
    min_match: float = MIN_MATCH,
    drop_unmatched: bool = False,
) -> Projection:
    """Move the document's annotation onto the transcript.

    Raises `MismatchError` if a smaller share of its words than `min_match` is found there.
    """
    alignment = checked_alignment(document, Pairing(Recording(transcript, language), start, end), min_match)
    return project_aligned(
        document, alignment, get_language(language), transcript.name, Policy(policy), drop_unmatched
    )


def checked_alignment(document: Document, pairing: Pairing, min_match: float) -> Alignment:
    alignment = align_document(document, *pairing)
    if not alignment.links or alignment.match_rate < min_match:
        raise MismatchError(
            f"match rate {alignment.match_rate:.0%} with the transcript '{pairing.recording.name}', and "
            f"{min_match:.0%} is needed. Check that it is the right recording, or lower --min-match."
        )
    return alignment


def aligned_documents(
    human: StrPath,
    transcripts: StrPath,
    manifest: StrPath | None,
    language: str,
    min_match: float,
    outputs: Sequence[StrPath | None],
) -> Iterator[tuple[Document, tuple[str, Alignment] | AsrcorefError]]:
    """Each document, with its recording's name and their alignment, or with why it has none.

    It stops with an error if one of the caller's `outputs` would replace an input.
    """
    refuse_overwriting(outputs, [human, manifest])
    finder = Transcripts(transcripts, manifest, language, human, outputs)
    unique, is_empty = UniqueIds(), True
    for name, document in named_documents(human, nfc=True):
        document, is_empty = unique(replace(document, id=name)), False
        try:
            pairing = finder.find(name)
            result: tuple[str, Alignment] | AsrcorefError = (
                pairing.recording.name,
                checked_alignment(document, pairing, min_match),
            )
        except (InputError, MismatchError) as error:
            result = error
        yield document, result
    if is_empty:
        raise InputError(human, "it holds no sentence. Give a CorefUD file.")


@dataclass
class ProjectionSummary:
    documents: int = 0
    sentences: int = 0
    dropped_sentences: int = 0
    fates: Counter[Fate] = field(default_factory=Counter)
    unmatched: Counter[str] = field(default_factory=Counter)
    """Sentences with no human counterpart, by kind."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why each document that is not in the output was left out."""


def project_annotations(
    human: StrPath,
    transcripts: StrPath,
    output: StrPath,
    *,
    ledger: StrPath | None = None,
    manifest: StrPath | None = None,
    unmatched: StrPath | None = None,
    policy: Policy | str = Policy.REPAIR,
    language: str = "fr",
    min_match: float = MIN_MATCH,
    drop_unmatched: bool = False,
    on_document: Callable[[str], None] | None = None,
) -> ProjectionSummary:
    """Project a CorefUD file, a document at a time. One that fails is reported, and the rest are written.

    `unmatched` names a TSV file in which to list the sentences that have no human counterpart.
    """
    policy = Policy(policy)
    outputs = output, ledger, unmatched
    fields, has_empty_nodes = survey(human)
    summary = ProjectionSummary()
    with (
        write_whole(output) as corpus_file,
        write_whole(ledger or os.devnull) as ledger_file,
        write_whole(unmatched or os.devnull) as unmatched_file,
    ):
        writer, record = CorefudWriter(corpus_file), ledger_writer(ledger_file)
        list_unmatched = table_writer(unmatched_file, ("document", "sentence", "kind", "text"))
        for document, result in aligned_documents(human, transcripts, manifest, language, min_match, outputs):
            name = document.id or ""
            if isinstance(result, AsrcorefError):
                summary.failures[name] = str(result)
                rows = tuple(refused(document, refusal(result)))
            else:
                recording, alignment = result
                projection = project_aligned(
                    document, alignment, get_language(language), recording, policy, drop_unmatched
                )
                sentences, rows = projection.document.sentences, projection.ledger
                if has_empty_nodes:
                    sentences = tuple(map(with_deps, sentences))
                writer.write(Document(name, sentences, strict_fields(fields)))
                _count(summary, name, projection)
                for sentence in projection.unmatched:
                    list_unmatched((name, sentence.id, sentence.get(UNMATCHED_KEY), sentence.text))
            for row in rows:
                summary.fates[row.fate] += 1
                record(row)
            if on_document:
                on_document(name)
    return summary


def refusal(error: AsrcorefError) -> str:
    """The ledger's reason for the mentions of a document that was not projected."""
    reasons: dict[type, str] = {MismatchError: "document-not-found", NoRecordingError: "no-transcript"}
    return reasons.get(type(error), "unreadable-transcript")


def _count(summary: ProjectionSummary, name: str, projection: Projection) -> None:
    summary.sentences += len(projection.document.sentences)
    summary.dropped_sentences += projection.dropped_sentences
    summary.unmatched.update(sentence.get(UNMATCHED_KEY) or "" for sentence in projection.unmatched)
    if projection.document.sentences:
        summary.documents += 1
    else:
        summary.failures[name] = "every one of its sentences was dropped. The ledger says why."
