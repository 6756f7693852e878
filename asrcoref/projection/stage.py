"""The stage `project`, which moves one document's annotation onto its transcript, and `withdraw`."""

from collections.abc import Callable
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from asrcoref.core.annotated import UNMATCHED_KEY
from asrcoref.core.document import Document
from asrcoref.core.errors import InputError, MismatchError, StrPath
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.stage import Made, Stage
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.language import language_of
from asrcoref.corpus.recordings import NoRecordingError
from asrcoref.corpus.status import with_language
from asrcoref.corpus.strict import Conventions
from asrcoref.formats.corpora import Corpus, as_document
from asrcoref.projection.alignment.aligner import Alignment, error_rates_of
from asrcoref.projection.bounds import found_between
from asrcoref.projection.filtering import filtered
from asrcoref.projection.ledger import Fate, Rows, dropped
from asrcoref.projection.project import Policy, Projection, project_aligned, refused
from asrcoref.projection.settings import ProjectSettings
from asrcoref.projection.transcripts import Pairing, recording_for

_REASONS: dict[type, str] = {MismatchError: "document-not-found", NoRecordingError: "no-transcript"}


@without_garbage_collection()
def project(
    document: Corpus,
    transcript: Transcript | StrPath,
    *,
    language: str | None = None,
    start: float | None = None,
    end: float | None = None,
    rttm: StrPath | None = None,
    **options: Any,
) -> Projection:
    """Move one document's annotation onto the transcript, between two times if they are given.

    The `options` are `policy`, `min_match`, `min_confidence` and `drop_unmatched`, as for the command.
    Raises `MismatchError` if the document is not found there.
    """
    source, settings = as_document(document), ProjectSettings.given(**options)
    pairing = Pairing(recording_for(source, transcript, language_of(source, language), rttm), start, end)
    return _projected(source, pairing, settings)[0]


def _projected(source: Document, pairing: Pairing, settings: ProjectSettings) -> tuple[Projection, Alignment]:
    alignment, recording = found_between(source, *pairing, settings.min_match), pairing.recording
    rules = Policy(settings.policy), settings.drop_unmatched, settings.min_confidence
    projection = project_aligned(source, alignment, recording.language, recording.name, *rules)
    document, ledger = filtered(projection.document, projection.ledger)
    if document is not projection.document:
        projection = replace(projection, document=document, ledger=tuple(ledger), word_links=())
    return replace(
        projection, document=with_language(projection.document, recording.language.code)
    ), alignment


@without_garbage_collection()
def _project(
    human: Document,
    alike: Conventions,
    settings: ProjectSettings,
    language: str,
    transcript: Callable[[], Pairing] | None = None,
) -> Made:
    """A document that is refused, or that has no transcript, still gets its ledger."""
    if not transcript:
        return _refusal(human, "no-transcript", "")
    try:
        projection, alignment = _projected(human, transcript(), settings)
    except (InputError, MismatchError) as error:
        return _refusal(human, _REASONS.get(type(error), "unreadable-transcript"), str(error))
    made = {
        "ledger": projection.ledger,
        "dropped_sentences": projection.dropped_sentences,
        "unmatched": [(own.id, own.get(UNMATCHED_KEY), own.text) for own in projection.unmatched],
    }
    if not projection.document.sentences:
        failure = "every one of its sentences was dropped. The ledger says why."
        return made | {"reason": "no-sentence-left", "failure": failure}
    raw, normalised = map(astuple, error_rates_of(alignment))
    made |= {"word_errors": raw, "normalised_word_errors": normalised}
    # They spare the report a second alignment.
    pairs = projection.word_links and {"links": projection.word_links, "rates": [raw, normalised]}
    return made | {"document": alike.apply(projection.document), "pairs": pairs or None}


def _refusal(human: Document, reason: str, failure: str) -> Made:
    return {"ledger": tuple(refused(human, reason)), "reason": reason, "failure": failure}


def _withdraw(ledger: Rows, lost: Path) -> Made:
    """Drop the mentions of a document that failed after it was annotated, so that the ledger stays true."""
    return {
        "ledger": [row if row.fate == Fate.DROPPED else dropped(row, "document-failed") for row in ledger]
    }


PROJECT = Stage("project", "6", _project, gives=("document", "ledger", "pairs"), section="project")
WITHDRAW = Stage("withdraw", "1", _withdraw, gives=("ledger",))
