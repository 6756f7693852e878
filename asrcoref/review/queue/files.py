"""From the files of a run to the documents that a reviewer works on."""

import unicodedata
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError
from asrcoref.core.memory import without_garbage_collection
from asrcoref.corpus.files import as_file
from asrcoref.corpus.language import language_of
from asrcoref.files.plain import read_lines
from asrcoref.formats.corpora import corefud, corpus_format
from asrcoref.formats.corpora.corefud.index import Slice, index_corefud
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.projection.ledger import PREDICTED, read_ledger
from asrcoref.review.agreement.folders import settled_in
from asrcoref.review.corrections.ledger import checked_rows
from asrcoref.review.queue.document import DocumentReview
from asrcoref.review.queue.frequencies import MentionFrequencies
from asrcoref.review.queue.ledger_index import SMALL_BYTES, list_rows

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
    language: str = ""
    """By default, the corpus's own."""
    manifest: Path | None = None
    patterns: Path | None = None
    """With the manifest, a recipe's way to tell which recording is whose."""
    reviewer: str = ""
    """The name that new corrections carry."""
    settle: Sequence[Path] = ()
    """The folders of the reviewers whose differences are to be settled."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", language_of(self.corpus, self.language))

    def alone(self) -> "RunFiles":
        """Only the corpus and its corrections, for work that needs no queue."""
        return replace(self, human=(), ledger=None, audio=None, manifest=None, patterns=None)

    @property
    def is_predicted(self) -> bool:
        """Whether a resolver made the corpus, which then has no human source."""
        rows = islice(read_ledger(self.ledger), 1) if self.ledger and self.ledger.is_file() else ()
        return any(PREDICTED in row.reason.split() for row in rows)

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
        self.reviewers = settled_in(self.folder, files.settle)
        """Those whose work the folder settles."""
        self._stamps = self._stamp()
        self._silver = _listed([files.corpus])
        self.names = _matching(list(self._silver), patterns, files.corpus)
        self._human = _listed(files.human, nfc=True) if files.human else {}
        if files.human and (name := next((name for name in self.names if name not in self._human), None)):
            raise InputError(files.corpus, f"its document {name} has no human source. Check --human.")
        self._rows = list_rows(files.ledger) if files.ledger else None

    @property
    def recordings(self) -> dict[str, str | None]:
        """The one that each document names."""
        return {
            name: own.recording if isinstance(own, Slice) else own.get("recording")
            for name, own in self._silver.items()
        }

    @property
    def is_outdated(self) -> bool:
        """Whether a run has written its files again."""
        return self._stamp() != self._stamps

    @without_garbage_collection()
    def open(self, name: str) -> DocumentReview:
        files, silver = self.files, _read(self._silver[name])
        human = _read(self._human[name], nfc=True) if self._human else None
        entries = (
            checked_rows(files.ledger, self._rows(name), human, silver) if files.ledger and self._rows else []
        )
        review = DocumentReview(
            silver,
            self.folder,
            files.language,
            human,
            entries,
            self._frequencies,
            files.reviewer,
            list(self.reviewers.values()),
        )
        if self.is_outdated:
            raise InputError(files.corpus, "it changed while it was being read. Try again.")
        return review

    @cached_property
    def _frequencies(self) -> MentionFrequencies:
        def sample() -> Iterator[Document]:
            words = 0
            for name in self.names if self._human else ():
                yield (document := _read(self._human[name], nfc=True))
                if (words := words + sum(len(s.words) for s in document.sentences)) >= SAMPLE_WORDS:
                    return

        return MentionFrequencies(sample())

    def _stamp(self) -> list[Stamp]:
        # A pipe has a new time whenever it is read.
        return [file_stamp(path) for path in self.files.inputs if path and not path.is_fifo()]


def _listed(files: Sequence[Path], nfc: bool = False) -> dict[str, Document | Slice]:
    """By name. A small corpus is read whole, and a large one a document at a time."""
    is_corefud = all(file.is_file() and corpus_format(file) is corefud.FORMAT for file in files)
    if not is_corefud or sum(file.stat().st_size for file in files) <= SMALL_BYTES:
        with as_file(files) as whole:
            return dict(named_documents(whole, nfc))
    listed: dict[str, Document | Slice] = {}
    for file in files:
        try:
            for text, _ in index_corefud(file, with_entities=False):
                if listed.setdefault(text.id, text) is not text:
                    message = f"an earlier document is called {text.id} too. Rename one."
                    raise InputError(file, message, text.line)
        except UnicodeDecodeError:
            deque(read_lines(file), 0)  # It names the line.
    return listed


def _read(listed: Document | Slice, nfc: bool = False) -> Document:
    return listed.read(nfc) if isinstance(listed, Slice) else listed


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
