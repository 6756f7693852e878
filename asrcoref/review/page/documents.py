"""The documents that a server has open, and the progress of them all, kept in step with their files."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from asrcoref.core.errors import AsrcorefError
from asrcoref.review.agreement.folders import list_reviewers
from asrcoref.review.corrections.folder import corrections_file, files_of
from asrcoref.review.corrections.locks import clear_after_kills
from asrcoref.review.page import views
from asrcoref.review.page.audio import find_audio
from asrcoref.review.page.trail import Trail
from asrcoref.review.queue.document import DocumentReview
from asrcoref.review.queue.files import ReviewCorpus, RunFiles, Stamp, file_stamp

log = logging.getLogger(__name__)

OPEN_DOCUMENTS = 8
# The first page waits for the documents that hold so many words, or for so many documents.
FIRST_WORDS, FIRST_DOCUMENTS = 5_000, 50
OVERVIEWS_AT_ONCE = 50
# The other documents are read only when the reviewer has done nothing for so many seconds.
_PAUSE = 0.5


@dataclass(frozen=True, slots=True)
class _Surveyed:
    serial: int
    stamp: list[Stamp]
    """Of its corrections files, from before they were read."""
    overview: dict[str, Any]


def _files_of(corpus: ReviewCorpus, name: str) -> list[Path]:
    """Its own corrections, and then those of the reviewers whose work they settle."""
    return [corrections_file(corpus.folder, name), *files_of(corpus.reviewers, name).values()]


def _stamp_of(files: Sequence[Path]) -> list[Stamp]:
    return list(map(file_stamp, files))


class OpenDocuments:
    def __init__(self, files: RunFiles, patterns: Sequence[str] = ()) -> None:
        self._files, self._patterns = files, patterns
        self._lock, self._serials = threading.RLock(), count(1)
        self._last_used = 0.0
        self._load()
        clear_after_kills(self._corpus.folder)
        if reviewers := self._corpus.reviewers:
            list_reviewers(self._corpus.folder, list(reviewers.values()))
            for name, (own, *theirs) in zip(self.names, self._sources, strict=True):
                if not own.exists() and any(file.exists() for file in theirs):
                    self._corpus.open(name).follow()
        words = 0
        for number in range(min(len(self.names), FIRST_DOCUMENTS)):
            stamp = _stamp_of(self._sources[number])
            with self.review(number) as review:
                self._keep(number, stamp, views.overview(review))
                if (words := words + len(review.patch.editor.words)) >= FIRST_WORDS:
                    break

    def _load(self) -> None:
        self._corpus = corpus = ReviewCorpus(self._files, self._patterns)
        self.names, self.run = corpus.names, secrets.token_hex(8)
        """A document's number holds for as long as `run` stays the same."""
        self.audio = find_audio(self._files, corpus.recordings, corpus.names)
        self._sources = [_files_of(corpus, name) for name in corpus.names]
        self.trail = Trail([own for own, *_ in self._sources], self._files.reviewer)
        self._open: dict[int, DocumentReview] = {}
        self._surveyed: dict[int, _Surveyed] = {}

    @contextmanager
    def _current(self) -> Iterator[None]:
        with self._lock:
            if self._corpus.is_outdated:
                self._load()
            yield

    @contextmanager
    def review(self, number: int) -> Iterator[DocumentReview]:
        """The document as its files have it now, for one request at a time. It may raise `IndexError`."""
        with self._current():
            review = self._open.pop(number, None) or self._corpus.open(self.names[number])
            self._open[number] = review
            if len(self._open) > OPEN_DOCUMENTS:
                del self._open[next(iter(self._open))]
            try:
                review.follow()
                with review.held():
                    yield review
            finally:
                self._last_used = time.monotonic()

    def last_step(self, tab: str, is_undone: bool) -> dict[str, Any]:
        """The document in which the next undo, or redo, lies, and what it would take."""
        with self._current():
            found = self.trail.last(tab, is_undone)
            return {"name": self.names[found[0]], "what": views.describe(found[1])} if found else {}

    def progress(self, run: str = "", since: int = 0) -> dict[str, Any]:
        """The overviews that are newer than a page's. A page of another `run` starts again."""
        with self._current():
            since, behind = since * (run == self.run), set(self._behind())
            for number in behind & self._open.keys():
                self._keep(number, *self._survey(self._corpus, number, self._open[number]))
            news = sorted((s.serial, number) for number, s in self._surveyed.items() if s.serial > since)
            sent = news[:OVERVIEWS_AT_ONCE]
            return {
                "run": self.run,
                "names": None if run == self.run else self.names,
                "reviewer": self._files.reviewer,
                "overviews": {number: self._surveyed[number].overview for _, number in sent},
                "since": sent[-1][0] if sent else since,
                "hasMore": len(news) > len(sent),
                "unread": len(behind - self._open.keys()) + len(news) - len(sent),
            }

    @property
    def is_settlement(self) -> bool:
        return bool(self._corpus.reviewers)

    @property
    def doubtful(self) -> int | None:
        """The places that are left to check, once every document has been read."""
        if len(self._surveyed) < len(self.names):
            return None
        return sum(not is_done for s in self._surveyed.values() for _, _, is_done, *_ in s.overview["places"])

    def survey(self, stop: threading.Event) -> None:
        """Read the documents whose overview is missing or out of date, until told to stop."""
        while not stop.wait(_PAUSE):
            with self._lock:
                corpus, behind = self._corpus, list(self._behind())
            for number in behind:
                while time.monotonic() - self._last_used < _PAUSE and not stop.is_set():
                    stop.wait(_PAUSE / 5)
                if stop.is_set() or corpus.is_outdated:
                    break
                found = self._survey(corpus, number)
                with self._lock:
                    if corpus is self._corpus and not corpus.is_outdated:
                        self._keep(number, *found)

    def close(self) -> None:
        """Wait for the edit that is being written, and let no other begin."""
        with suppress(KeyboardInterrupt):
            self._lock.acquire()

    def _behind(self) -> Iterator[int]:
        for number, files in enumerate(self._sources):
            if number not in self._surveyed or self._surveyed[number].stamp != _stamp_of(files):
                yield number

    @staticmethod
    def _survey(
        corpus: ReviewCorpus, number: int, review: DocumentReview | None = None
    ) -> tuple[list[Stamp], dict[str, Any]]:
        """One document that cannot be read does not stop the review of the others."""
        name = corpus.names[number]
        stamp = _stamp_of(_files_of(corpus, name))
        try:
            (review := review or corpus.open(name)).follow()
            with review.held():
                return stamp, views.overview(review)
        except (AsrcorefError, OSError) as error:
            if not corpus.is_outdated:
                log.warning("%s", error)
            return stamp, {"name": name, "error": str(error), "places": (), "stale": ()}

    def _keep(self, number: int, stamp: list[Stamp], overview: dict[str, Any]) -> None:
        self._surveyed[number] = _Surveyed(next(self._serials), stamp, overview)
