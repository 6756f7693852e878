"""From the files of a run to the documents that a reviewer works on."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError
from asrcoref.core.memory import without_garbage_collection
from asrcoref.review.corrections.ledger import checked_rows
from asrcoref.review.queue.audio import find_audio
from asrcoref.review.queue.document import DocumentReview
from asrcoref.review.queue.frequencies import MentionFrequencies
from asrcoref.review.queue.index import list_documents, list_rows
from asrcoref.review.queue.settling import disputes_of

# The habits of a corpus's annotators are counted on its first documents, until they hold so many words.
SAMPLE_WORDS = 30_000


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
    settle: Sequence[Path] = ()
    """The folders of the reviewers whose differences are to be settled."""

    def alone(self) -> "RunFiles":
        """Only the corpus and its corrections, for work that needs no queue."""
        return RunFiles(
            self.corpus, corrections=self.corrections, language=self.language, reviewer=self.reviewer
        )

    @property
    def inputs(self) -> list[Path | None]:
        return [self.corpus, *self.human, self.ledger]


Stamp = tuple[int, int, int] | None


def file_stamp(path: Path) -> Stamp:
    """It changes when the file is written."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class ReviewCorpus:
    """The documents whose ids match any of the patterns, or all of them. Each is read when it is opened."""

    @without_garbage_collection()
    def __init__(self, files: RunFiles, patterns: Sequence[str] = ()) -> None:
        if files.corrections is None:
            remedy = "Give --corrections a folder, or give the recipe a [corrections] section"
            raise InputError(files.corpus, f"its corrections have nowhere to go. {remedy}.")
        if files.corrections.exists() and not files.corrections.is_dir():
            raise InputError(files.corrections, "is not a folder. Name a folder for the corrections.")
        self.files, self.folder = files, files.corrections
        self._stamps = self._stamp()
        self._silver = list_documents([files.corpus])
        self.names = _matching(list(self._silver), patterns, files.corpus)
        self._human = list_documents(files.human, nfc=True) if files.human else {}
        if files.human and (name := next((name for name in self.names if name not in self._human), None)):
            raise InputError(files.corpus, f"its document {name} has no human source. Check --human.")
        self._rows = list_rows(files.ledger) if files.ledger else None
        self._audio: dict[str, Path] = {}
        if files.audio:
            recordings = {name: listed.recording for name, listed in self._silver.items()}
            self._audio = find_audio(files.audio, recordings, self.names, files.manifest, files.patterns)

    @property
    def is_outdated(self) -> bool:
        """Whether a run has written its files again."""
        return self._stamp() != self._stamps

    @without_garbage_collection()
    def open(self, name: str) -> DocumentReview:
        files, silver = self.files, self._silver[name].read()
        human = self._human[name].read() if self._human else None
        entries = (
            checked_rows(files.ledger, self._rows(name), human, silver) if files.ledger and self._rows else []
        )
        review = DocumentReview(
            silver, self.folder, files.language, human, entries, self._frequencies, files.reviewer
        )
        review.audio = self._audio.get(name)
        review.disputes = disputes_of(silver, review.language, files.settle)
        if self.is_outdated:
            raise InputError(files.corpus, "it changed while it was being read. Try again.")
        return review

    @cached_property
    def _frequencies(self) -> MentionFrequencies:
        def sample() -> Iterator[Document]:
            words = 0
            for name in self.names if self._human else ():
                yield (document := self._human[name].read())
                if (words := words + sum(len(s.words) for s in document.sentences)) >= SAMPLE_WORDS:
                    return

        return MentionFrequencies(sample())

    def _stamp(self) -> list[Stamp]:
        # A pipe has a new time whenever it is read.
        return [
            file_stamp(path)
            for path in (*self.files.inputs, *self.files.settle)
            if path and not path.is_fifo()
        ]


def _matching(names: Sequence[str], patterns: Sequence[str], corpus: Path) -> list[str]:
    patterns = [unicodedata.normalize("NFC", pattern) for pattern in patterns]

    def matches(name: str, pattern: str) -> bool:
        return name == pattern or fnmatchcase(name, pattern)

    if unknown := next((p for p in patterns if not any(matches(name, p) for name in names)), None):
        raise InputError(corpus, f"it has no document '{unknown}'. Check the id.")
    if not names:
        raise InputError(corpus, "it holds no sentence. Give a CorefUD file.")
    return [name for name in names if not patterns or any(matches(name, pattern) for pattern in patterns)]


@without_garbage_collection()
def open_reviews(files: RunFiles, patterns: Sequence[str] = ()) -> list[DocumentReview]:
    corpus = ReviewCorpus(files, patterns)
    return [corpus.open(name) for name in corpus.names]
