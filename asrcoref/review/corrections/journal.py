"""One document's corrections, kept in step with their file, which several people may write."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.files.plain import file_digest
from asrcoref.languages import get_language
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.apply import corrections_file
from asrcoref.review.corrections.editor import digest
from asrcoref.review.corrections.file import Correction, read_history, reviewer_name, write_corrections
from asrcoref.review.corrections.locks import locked
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.undo import last_step, make_again, taken_back, without


class Journal:
    def __init__(self, silver: Document, folder: Path, language: str, reviewer: str = "") -> None:
        self.silver, self.reviewer = silver, reviewer_name(reviewer)
        self.name, self.language = silver.id or "", get_language(language)
        self.file = corrections_file(folder, self.name)
        self._patch: Patch | None = None
        self._read: str | None = None
        """The digest of the file that the patch stands for."""
        self._undone: list[Correction] = []

    @cached_property
    def basis(self) -> str:
        """A digest of what positions and ids refer to: the document and its text."""
        sentences = [
            ([word.form for word in sentence.words], [(m.words, m.entity) for m in sentence.mentions])
            for sentence in self.silver.sentences
        ]
        return digest((self.name, sentences), 16)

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

    def lines_of(self, step: str) -> list[Correction]:
        """Those that a step of the review page wrote, undid or redid, whatever number it was given."""
        lines = (*self.patch.corrections, *self._undone)
        return [line for line in lines if step and f"{line.step}-".startswith(f"{step}-")]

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
        with self._locked(revision) as patch:
            if not (lines := last_step(patch.corrections, self.reviewer, step)):
                raise EditError("you have nothing to undo in this document")
            check(lines[-1])
            undone = [replace(line, reviewer=self.reviewer, step=step, is_undone=True) for line in lines]
            self._save(taken_back(patch, lines), (), self._undone + undone, step)
            return undone

    def redo(self, revision: str, step: str, check: Callable[[Correction], None]) -> list[Correction]:
        with self._locked(revision) as patch:
            if not (lines := last_step(self._undone, self.reviewer, step)):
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
        signed = {id(line): replace(line, reviewer=self.reviewer, step=step) for line in new}
        patch.corrections = [signed.get(id(line), line) for line in patch.corrections]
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
