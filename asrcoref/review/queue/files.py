"""From the files of a run to the documents that a reviewer works on."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from asrcoref.corpus.files import as_file
from asrcoref.corpus.recordings import Catalogue
from asrcoref.errors import InputError
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.memory import without_garbage_collection
from asrcoref.projection.ledger import ledger_by_document
from asrcoref.review.corrections.ledger import checked_rows
from asrcoref.review.queue.document import DocumentReview
from asrcoref.review.queue.frequencies import MentionFrequencies

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunFiles:
    """A projected corpus, and what else is known of it."""

    corpus: Path
    human: Sequence[Path] = ()
    ledger: Path | None = None
    corrections: Path | None = None
    audio: Path | None = None
    language: str = "fr"
    manifest: Path | None = None
    patterns: Path | None = None
    """With the manifest, a recipe's way to tell which recording is whose."""
    reviewer: str = ""
    """The name that new corrections carry."""

    def alone(self) -> "RunFiles":
        """Only the corpus and its corrections, for work that needs no queue."""
        return RunFiles(
            self.corpus, corrections=self.corrections, language=self.language, reviewer=self.reviewer
        )

    @property
    def inputs(self) -> list[Path | None]:
        return [self.corpus, *self.human, self.ledger]


@without_garbage_collection()
def open_reviews(files: RunFiles, patterns: Sequence[str] = ()) -> list[DocumentReview]:
    """The documents whose ids match any of the patterns, or all of them."""
    if files.corrections is None:
        remedy = "Give --corrections a folder, or give the recipe a [corrections] section"
        raise InputError(files.corpus, f"its corrections have nowhere to go. {remedy}.")
    if files.corrections.exists() and not files.corrections.is_dir():
        raise InputError(files.corrections, "is not a folder. Name a folder for the corrections.")
    patterns = [unicodedata.normalize("NFC", pattern) for pattern in patterns]

    def matches(name: str, pattern: str) -> bool:
        return name == pattern or fnmatchcase(name, pattern)

    def is_wanted(name: str) -> bool:
        return not patterns or any(matches(name, pattern) for pattern in patterns)

    with as_file(files.corpus) as corpus:
        silver = {name: document for name, document in named_documents(corpus) if is_wanted(name)}
    if unknown := next((p for p in patterns if not any(matches(name, p) for name in silver)), None):
        raise InputError(files.corpus, f"it has no document '{unknown}'. Check the id.")
    if not silver:
        raise InputError(files.corpus, "it holds no sentence. Give a CorefUD file.")
    with as_file(files.human) as sources:
        human = {name: document for name, document in named_documents(sources, nfc=True) if name in silver}
    rows = ledger_by_document(files.ledger, silver.__contains__)
    reviews, frequencies = [], MentionFrequencies(human.values())
    for name, document in silver.items():
        if files.human and name not in human:
            raise InputError(files.corpus, f"its document {name} has no human source. Check --human.")
        source = human.get(name)
        entries = checked_rows(files.ledger, rows.get(name, ()), source, document) if files.ledger else []
        reviews.append(
            DocumentReview(
                document, files.corrections, files.language, source, entries, frequencies, files.reviewer
            )
        )
    _find_audio(reviews, files)
    return reviews


def _find_audio(reviews: Sequence[DocumentReview], files: RunFiles) -> None:
    """A document with no recording can still be reviewed, so that is only a warning."""
    if not files.audio:
        return
    if not files.audio.exists():
        raise InputError(files.audio, "no such file or folder. Check the path.")
    catalogue = Catalogue(files.audio, AUDIO_SUFFIXES, manifest=files.manifest, patterns=files.patterns)
    silent = []
    for review in reviews:
        recording = None if files.manifest or files.patterns else review.silver.sentences[0].get("recording")
        try:
            review.audio = catalogue.find(recording or review.name).file
        except InputError:
            silent.append(review.name)
    if silent:
        log.warning(
            "%s has no recording for %d of the documents: %s.",
            files.audio,
            len(silent),
            ", ".join(silent[:5]),
        )
