"""A third person settles the differences between reviewers who corrected a document apart."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError
from asrcoref.languages.profile import Language
from asrcoref.review.agreement.differences import Disagreement, disagreements
from asrcoref.review.agreement.folders import reviewer_names
from asrcoref.review.corrections.apply import corrections_file
from asrcoref.review.corrections.derive import Annotation
from asrcoref.review.corrections.file import Correction, read_corrections, write_corrections
from asrcoref.review.corrections.locks import locked
from asrcoref.review.corrections.patch import Patch

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Disputes:
    """The differences in one document, between the reviewers who have a file for it."""

    reviewers: Sequence[str]
    differences: Sequence[Disagreement]


def _files(folders: Sequence[Path], name: str) -> dict[str, Path]:
    files = (corrections_file(folder, name) for folder in folders)
    return {who: file for who, file in zip(reviewer_names(folders), files, strict=True) if file.exists()}


def disputes_of(silver: Document, language: Language, folders: Sequence[Path]) -> Disputes | None:
    """Nothing, unless two of the reviewers have worked on the document."""
    if len(files := _files(folders, silver.id or "")) < 2:
        return None
    patches = (Patch(silver, language, read_corrections(file)) for file in files.values())
    return Disputes(list(files), disagreements([Annotation.of(patch.editor) for patch in patches]))


def begin_settling(folders: Sequence[Path], names: Sequence[str], own: Path) -> None:
    """Give each document that has no file yet the first reviewer's edits, which hold all that is agreed.

    The work of a reviewer who had a document to themselves is taken whole, with its sign-off.
    """
    if len(folders) < 2:
        raise AsrcorefError("settling is between reviewers. Give --settle once for each one's folder.")
    reviewer_names(folders)
    for folder in folders:
        if folder.resolve() == own.resolve():
            raise InputError(folder, "a reviewer's work must stay as it is. Give --corrections a new folder.")
    for name in names:
        if not (files := _files(folders, name)):
            continue
        (who, first), target = next(iter(files.items())), corrections_file(own, name)
        lines = [
            replace(line, reviewer=line.reviewer or who)
            for line in read_corrections(first)
            if len(files) == 1 or line.action.is_edit
        ]
        with locked(target):
            if not target.exists():
                write_corrections(lines, target)
            elif not _edits(lines) <= _edits(read_corrections(target)):
                log.warning(
                    "%s lacks edits that %s has made, so even those that everyone agrees on may be missing. "
                    "Delete it to settle that document again.",
                    target,
                    who,
                )


def _edits(lines: Sequence[Correction]) -> set[tuple[object, ...]]:
    return {line.content for line in lines if line.action.is_edit}
