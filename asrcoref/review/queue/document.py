"""One document under review: its doubts, its queue, and its corrections, kept in step with their file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from filelock import SoftFileLock, Timeout

from asrcoref.document import Document
from asrcoref.errors import InputError
from asrcoref.languages import get_language
from asrcoref.memory import without_garbage_collection
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.apply import corrections_file
from asrcoref.review.corrections.editor import placed_mentions
from asrcoref.review.corrections.file import Correction, read_corrections, reviewer_name, write_corrections
from asrcoref.review.corrections.ledger import LocatedRow
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.parallel import ParallelText
from asrcoref.review.queue.doubts import Doubt, find_doubts, urgency
from asrcoref.review.queue.frequencies import MentionFrequencies

_LOCK_SECONDS = 10


@dataclass(frozen=True, slots=True)
class QueuedSentence:
    """A sentence, as it stands in the queue."""

    index: int
    start: int
    stop: int
    doubts: Sequence[Doubt]
    is_accepted: bool

    @property
    def urgency(self) -> float:
        return urgency(self.doubts, self.stop - self.start)


class DocumentReview:
    def __init__(
        self,
        silver: Document,
        folder: Path,
        language: str,
        human: Document | None = None,
        entries: Sequence[LocatedRow] = (),
        frequencies: MentionFrequencies | None = None,
        reviewer: str = "",
    ) -> None:
        self.reviewer = reviewer_name(reviewer)
        self.silver, self.human, self.entries = silver, human, entries
        self._frequencies = frequencies or MentionFrequencies([human] if human else [])
        self.audio: Path | None = None
        self.name, self.language = silver.id or "", get_language(language)
        self.file = corrections_file(folder, self.name)
        self._patch: Patch | None = None
        self._read = self._stamp()
        self._undone: list[list[Correction]] = []

    @cached_property
    def parallel(self) -> ParallelText | None:
        return ParallelText(self.human, self.silver, self.language) if self.human else None

    @cached_property
    @without_garbage_collection()
    def doubts(self) -> list[Doubt]:
        """They are those of the silver document, so that the queue keeps its order while it is worked on."""
        mentions = [mention.words for mention in placed_mentions(self.silver.sentences)]
        return find_doubts(self.entries, mentions, self.parallel, self.language, self._frequencies)

    @property
    def revision(self) -> str:
        """It changes whenever the file does."""
        return repr(self._read)

    @property
    def patch(self) -> Patch:
        """It is read again if anything else has written the file: an import, an editor, `git pull`."""
        if (stamp := self._stamp()) != self._read or self._patch is None:
            self._patch = Patch(self.silver, self.language, read_corrections(self.file))
            if stamp != self._read:
                self._read, self._undone = stamp, []
        return self._patch

    def places(self) -> list[QueuedSentence]:
        """Every sentence, in the order of the text."""
        patch = self.patch
        editor = patch.editor
        doubts: dict[int, list[Doubt]] = {}
        for doubt in self.doubts:
            doubts.setdefault(editor.sentence_at(doubt.words[0])[0], []).append(doubt)
        return [
            QueuedSentence(
                index, start, start + len(sentence.words), doubts.get(index, ()), patch.is_accepted(index)
            )
            for index, (start, sentence) in enumerate(zip(editor.starts, editor.sentences, strict=True))
        ]

    def human_rows(self) -> list[str]:
        """For each sentence, the human text that goes with it."""
        starts = self.patch.editor.starts
        if not self.parallel:
            return [""] * len(starts)
        words = self.parallel.human.words
        cuts = [*self.parallel.human_cuts(starts), len(words)]
        return [" ".join(word.form for word in words[start:stop]) for start, stop in pairwise(cuts)]

    def partner_for(self, lost: str, near: int) -> Positions | None:
        """The nearest mention of the entity to which a dropped mention belonged, by its id in the ledger."""
        entity = next((row.entity for row, _, _ in self.entries if row.mention == lost), None)
        if entity is None:
            raise EditError("the ledger has no such mention")
        patch, kin = self.patch, [entry for entry in self.entries if entry.row.entity == entity]
        origins, names = {entry.target for entry in kin}, {entry.row.mention for entry in kin}
        spans = [span for span, origin in patch.editor.origins.items() if origin in origins]
        spans += [span for span, name in patch.restored.items() if name in names]
        return min(spans, key=lambda span: abs(span[0] - near), default=None)

    @contextmanager
    def editing(self) -> Iterator[Patch]:
        """The block's corrections are on disk when it ends. If it fails, none of them was made."""
        with self._locked() as patch:
            before = list(patch.corrections)
            try:
                yield patch
                if patch.corrections != before:
                    old = set(map(id, before))
                    patch.corrections = [
                        c if id(c) in old else replace(c, reviewer=self.reviewer) for c in patch.corrections
                    ]
                    self._save(patch.corrections)
                    self._undone = []
            except BaseException:
                if patch.corrections != before:
                    self._patch = None
                raise

    def undo(self) -> Correction:
        """Take back the file's last line, whenever it was written."""
        with self._locked() as patch:
            if not patch.corrections:
                raise EditError("there is nothing to undo in this document")
            *kept, last = patch.corrections
            self._save(kept + [replace(last, is_withdrawn=False)] * last.is_withdrawn)
            self._undone.append(patch.corrections)
            self._patch = None
            return last

    def redo(self) -> Correction:
        with self._locked():
            if not self._undone:
                raise EditError("there is nothing to redo in this document")
            self._save(self._undone[-1])
            self._patch = None
            return self._undone.pop()[-1]

    @contextmanager
    def _locked(self) -> Iterator[Patch]:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        # This kind of lock works on a cluster's shared disk, and leaves nothing for version control to see.
        lock = SoftFileLock(self.file.with_suffix(".lock"), timeout=_LOCK_SECONDS)
        try:
            with lock:
                yield self.patch
        except Timeout:
            message = "another program is writing these corrections. If none is running, delete this file."
            raise InputError(lock.lock_file, message) from None

    def _save(self, corrections: list[Correction]) -> None:
        write_corrections(corrections, self.file)
        if os.name == "posix":
            # The new file has its name for good only once the folder is on disk too.
            folder = os.open(self.file.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self._read = self._stamp()

    def _stamp(self) -> tuple[int, int, int] | None:
        if not self.file.exists():
            return None
        status = self.file.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size


def queue(reviews: Sequence[DocumentReview]) -> list[tuple[DocumentReview, QueuedSentence]]:
    """Every sentence of these documents: the most doubtful first, and those with no doubt in text order."""
    places = ((review, place) for review in reviews for place in review.places())
    return sorted(places, key=lambda item: -item[1].urgency)
