"""One document under review: its doubts, its queue, and its corrections, kept in step with their file."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.memory import without_garbage_collection
from asrcoref.files.plain import file_digest
from asrcoref.languages import get_language
from asrcoref.review.agreement.differences import Disagreement
from asrcoref.review.corrections.anchors import Anchor, EditError, Positions
from asrcoref.review.corrections.apply import corrections_file
from asrcoref.review.corrections.editor import digest, placed_mentions
from asrcoref.review.corrections.file import Correction, read_history, reviewer_name, write_corrections
from asrcoref.review.corrections.ledger import LocatedRow
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.places import place_of
from asrcoref.review.parallel import ParallelText
from asrcoref.review.queue.doubts import Doubt, find_doubts, urgency
from asrcoref.review.queue.frequencies import MentionFrequencies
from asrcoref.review.queue.locks import locked
from asrcoref.review.queue.settling import Disputes
from asrcoref.review.queue.steps import Author, last_step, make_again, taken_back, without

_KINDS = {"mention": "a mention", "entity": "an entity", "head": "a head", "break": "a sentence break"}


@dataclass(frozen=True, slots=True)
class QueuedSentence:
    """A sentence, as it stands in the queue."""

    index: int
    start: int
    stop: int
    doubts: Sequence[Doubt]
    is_accepted: bool
    stale: int = 0
    """The corrections here that no longer fit. Each is a known error, so it outweighs any doubt."""

    @property
    def urgency(self) -> float:
        return self.stale + urgency(self.doubts, self.stop - self.start)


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
        self.disputes: Disputes | None = None
        self.name, self.language = silver.id or "", get_language(language)
        self.file = corrections_file(folder, self.name)
        self._patch: Patch | None = None
        self._read: str | None = None
        """The digest of the file that the patch stands for."""
        self._undone: list[Correction] = []
        self._places: dict[Anchor, Positions] = {}

    @cached_property
    def parallel(self) -> ParallelText | None:
        return ParallelText(self.human, self.silver, self.language) if self.human else None

    @cached_property
    @without_garbage_collection()
    def doubts(self) -> list[Doubt]:
        """They are those of the silver document, so that the queue keeps its order while it is worked on."""
        if self.disputes:
            return [
                Doubt("difference", d.spans[0], 1, f"The reviewers differ on {_KINDS[d.kind]}")
                for d in self.disputes.differences
            ]
        mentions = [mention.words for mention in placed_mentions(self.silver.sentences)]
        return find_doubts(self.entries, mentions, self.parallel, self.language, self._frequencies)

    @cached_property
    def basis(self) -> str:
        """A digest of what positions and ids refer to: the document, its text, its ledger, its disputes."""
        sentences = [
            ([word.form for word in sentence.words], [(m.words, m.entity) for m in sentence.mentions])
            for sentence in self.silver.sentences
        ]
        rows = [(row.mention, row.entity, row.source_text, target) for row, _, target in self.entries]
        return digest((self.name, sentences, rows, self.disputes), 16)

    @property
    def revision(self) -> str:
        """It names the document, its text, and the corrections that `patch` last gave."""
        return f"{self.basis}-{self._read}"

    @property
    def patch(self) -> Patch:
        """It is read again if anything else has written the file: an import, an editor, `git pull`."""
        if (stamp := self._stamp()) != self._read or self._patch is None:
            lines = read_history(self.file)
            done = [line for line in lines if not line.is_undone]
            self._patch = Patch(self.silver, self.language, done, earlier=self._patch)
            self._read, self._undone = stamp, without(lines, done)
        return self._patch

    @property
    def history(self) -> list[Correction]:
        """The file's lines: the corrections, and then those that are undone."""
        return [*self.patch.corrections, *self._undone]

    def lines_of(self, step: str) -> list[Correction]:
        """Those that a step of the review page wrote, undid or redid."""
        return [line for line in self.history if line.step == step] if step else []

    def open_differences(self) -> list[Disagreement]:
        differences, settled = self.disputes.differences if self.disputes else (), self.patch.settled
        return [each for each in differences if (each.spans[0], each.kind) not in settled]

    def open_questions(self) -> tuple[Counter[int], Counter[int]]:
        """By sentence, the corrections that no longer fit, and the differences that are not settled."""
        patch = self.patch
        spans = (self.place_of(patch.corrections[index].words) for index in patch.stale)
        return (
            Counter(patch.editor.sentence_at(span[0])[0] for span in spans if span),
            Counter(patch.editor.sentence_at(each.position)[0] for each in self.open_differences()),
        )

    def place_of(self, anchor: Anchor | None) -> Positions:
        """Its words, or a word near where they were. Nothing, if even that is unknown."""
        if anchor and anchor not in self._places:
            self._places[anchor] = place_of(anchor, self.patch)
        return self._places[anchor] if anchor else ()

    def places(self) -> list[QueuedSentence]:
        """Every sentence, in the order of the text. One with an open question is not accepted."""
        patch = self.patch
        editor = patch.editor
        doubts: dict[int, list[Doubt]] = {}
        for doubt in self.doubts:
            doubts.setdefault(editor.sentence_at(doubt.words[0])[0], []).append(doubt)
        stale, unsettled = self.open_questions()
        return [
            QueuedSentence(
                index,
                start,
                start + len(sentence.words),
                doubts.get(index, ()),
                patch.is_accepted(index) and index not in stale and index not in unsettled,
                stale.get(index, 0),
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
    def editing(self, revision: str | None = None, step: str = "") -> Iterator[Patch]:
        """The block's corrections are on disk when it ends. If it fails, none of them was made."""
        with self._locked(revision) as patch:
            before = list(patch.corrections)
            yield patch
            if patch.corrections != before:
                undone = [line for line in self._undone if line.reviewer != self.reviewer]
                self._save(patch, without(patch.corrections, before), undone, step)

    def undo(self, revision: str, step: str, check: Callable[[Correction], None]) -> list[Correction]:
        """Take back this reviewer's last step, unless `check` raises on its line. Return its lines."""
        author = Author(self.reviewer, step)
        with self._locked(revision) as patch:
            if not (lines := last_step(patch.corrections, author)):
                raise EditError("you have nothing to undo in this document")
            check(lines[-1])
            undone = [replace(author.signed(line), is_undone=True) for line in lines]
            self._save(taken_back(patch, lines), (), self._undone + undone, step)
            return undone

    def redo(self, revision: str, step: str, check: Callable[[Correction], None]) -> list[Correction]:
        with self._locked(revision) as patch:
            if not (lines := last_step(self._undone, Author(self.reviewer, step))):
                raise EditError("you have nothing to redo in this document")
            check(lines[-1])
            make_again(patch, lines)
            self._save(patch, patch.corrections[-len(lines) :], without(self._undone, lines), step)
            return patch.corrections[-len(lines) :]

    @contextmanager
    def _locked(self, revision: str | None) -> Iterator[Patch]:
        with locked(self.file):
            patch = self.patch
            if revision is not None and revision != self.revision:
                is_same_text = revision.startswith(f"{self.basis}-")
                raise EditError(
                    "the corrections have changed elsewhere. This is how they stand now: look, and try again"
                    if is_same_text
                    else "the server now has another document or text than the one that you saw"
                )
            before = list(patch.corrections)
            try:
                yield patch
            except BaseException:
                if patch.corrections != before:
                    self._read = None
                raise

    def _save(self, patch: Patch, new: Sequence[Correction], undone: list[Correction], step: str) -> None:
        author, fresh = Author(self.reviewer, step), set(map(id, new))
        patch.corrections = [author.signed(line) if id(line) in fresh else line for line in patch.corrections]
        write_corrections([*patch.corrections, *undone], self.file)
        if os.name == "posix":
            # The new file has its name for good only once the folder is on disk too.
            folder = os.open(self.file.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self._patch, self._undone, self._read = patch, undone, self._stamp()

    def _stamp(self) -> str:
        """By content, since two writes may share a size and a time, and a restart must not change it."""
        return file_digest(self.file)[:16] if self.file.exists() else ""


def queue(reviews: Sequence[DocumentReview]) -> list[tuple[DocumentReview, QueuedSentence]]:
    """Every sentence of these documents: the most doubtful first, and those with no doubt in text order."""
    places = ((review, place) for review in reviews for place in review.places())
    return sorted(places, key=lambda item: -item[1].urgency)
