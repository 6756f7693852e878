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
from asrcoref.review.agreement.folders import settled_in
from asrcoref.review.agreement.settling import Team
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.editor import digest
from asrcoref.review.corrections.file import Correction, read_history, reviewer_name, write_corrections
from asrcoref.review.corrections.folder import corrections_file, files_of
from asrcoref.review.corrections.locks import locked
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.undo import last_step, make_again, taken_back, without
from asrcoref.review.gold.status import why_not_gold


class Journal:
    def __init__(
        self, silver: Document, folder: Path, language: str, reviewer: str = "", settle: Sequence[Path] = ()
    ) -> None:
        """`settle` has the folders of the reviewers whose work this one settles, unless it lists them."""
        self.silver, self.reviewer = silver, reviewer_name(reviewer)
        self.name, self.language = silver.id or "", get_language(language)
        self.file = corrections_file(folder, self.name)
        self._theirs = files_of(settled_in(folder, settle), self.name)
        self._team: tuple[str, Team] | None = None
        self._is_unsaved = False
        """Whether the patch follows work of the reviewers that its file lacks."""
        self._patch: Patch | None = None
        self._read: str | None = None
        """The digest of the file that the patch stands for."""
        self._undone: list[Correction] = []
        self._is_held = False

    @property
    def basis(self) -> str:
        """A digest of what positions and ids refer to: the document and its present text."""
        return digest((self._silver_digest, self.patch.editor.wording), 16)

    @cached_property
    def _silver_digest(self) -> str:
        sentences = [
            ([word.form for word in sentence.words], [(m.words, m.entity) for m in sentence.mentions])
            for sentence in self.silver.sentences
        ]
        return digest((self.name, sentences), 16)

    @property
    def revision(self) -> str:
        """It names the document, its text, and its corrections."""
        return f"{self.basis}-{self._read}"

    @property
    def files(self) -> list[Path]:
        return [self.file, *self._theirs.values()]

    @property
    def team(self) -> Team | None:
        """The reviewers whose work it settles, as `patch` last found them."""
        return self._team[1] if self._team else None

    @property
    def is_gold(self) -> bool:
        return not why_not_gold(self.patch, self.team)

    @property
    def patch(self) -> Patch:
        """It is read again if anything else has written the files: an import, an editor, `git pull`."""
        return self._patch if self._is_held and self._read and self._patch else self._refreshed()

    def _refreshed(self) -> Patch:
        if (stamp := self._stamp(self.files)) != self._read or self._patch is None:
            theirs, lines = self._stamp(self.files[1:]), read_history(self.file)
            if self._theirs and not (self._team and self._team[0] == theirs):
                self._team = theirs, Team(self.silver, self.language, self._theirs)
            done = [line for line in lines if not line.is_undone]
            self._patch = Patch(self.silver, self.language, done, earlier=self._patch)
            self._read, self._undone, self._is_unsaved = stamp, without(lines, done), False
        if self.team and (followed := self.team.followed(self._patch)) is not self._patch:
            self._patch, self._is_unsaved = followed, True
        return self._patch

    @contextmanager
    def held(self, patch: Patch | None = None) -> Iterator[Patch]:
        """No change to the files is followed meanwhile, so all that is said of the document fits together."""
        patch, was_held = patch or self.patch, self._is_held
        self._is_held = True
        try:
            yield patch
        finally:
            self._is_held = was_held

    def follow(self) -> None:
        """Write down what the reviewers have done since, so that the file tells the whole settlement."""
        if self._theirs and self.patch and self._is_unsaved:
            with self._locked(None) as patch:
                self._save(patch, (), self._undone, "")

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
        with locked(self.file), self.held(self._refreshed()) as patch:
            if revision is not None and revision != self.revision:
                is_same_text = revision.startswith(f"{self.basis}-") or patch.editor.wording or self.team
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
        # The reviewers' files may have changed meanwhile, so their part of the stamp stays as it was read.
        self._read = self._stamp([self.file]) + (self._team[0] if self._team else "")
        self._patch, self._undone, self._is_unsaved = patch, undone, False

    @staticmethod
    def _stamp(files: Sequence[Path]) -> str:
        """By content, since two writes may share a size and a time, and a restart must not change it."""
        return "".join(file_digest(file)[:16] if file.exists() else "0" for file in files)
