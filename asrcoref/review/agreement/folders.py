"""Each reviewer has a folder of corrections, and is named after it. A settlement's folder lists them."""

import os
from collections.abc import Sequence
from pathlib import Path

from asrcoref.core.errors import AsrcorefError, InputError
from asrcoref.files.plain import path_from, write_whole
from asrcoref.files.tables import read_table, table_writer
from asrcoref.review.corrections.file import check_version

REVIEWERS = "reviewers.tsv"
FORMAT_VERSION = 1
_COLUMNS = ("folder", "format_version")


def reviewer_names(folders: Sequence[Path]) -> list[str]:
    """Each folder's own name, if that tells them apart. One that is missing or named twice is refused."""
    for number, folder in enumerate(folders):
        if not folder.is_dir():
            raise InputError(folder, "no such folder of corrections. Check the path.")
        if any(map(folder.samefile, folders[:number])):
            raise InputError(folder, "this folder is named twice. Name each reviewer's own folder, once.")
    names = [folder.absolute().name for folder in folders]
    return names if len(set(names)) == len(names) else [*map(str, folders)]


def settled_in(folder: Path, given: Sequence[Path] = ()) -> dict[str, Path]:
    """By name, the reviewers whose work a folder settles: those given, or else those that it lists."""
    folders = list(given) or _listed(folder)
    if len(folders) == 1:
        raise AsrcorefError("settling is between reviewers. Give --settle once for each one's folder.")
    names = reviewer_names(folders)
    if own := next((own for own in folders if own.resolve() == folder.resolve()), None):
        raise InputError(own, "a reviewer's work must stay as it is. Give --corrections a new folder.")
    if len({own.absolute().name for own in folders}) < len(folders):
        # A choice names its reviewer, so the name must not depend on where a command is run.
        top = os.path.commonpath([own.resolve() for own in folders])
        names = [own.resolve().relative_to(top).as_posix() for own in folders]
    return dict(zip(names, folders, strict=True))


def list_reviewers(folder: Path, reviewers: Sequence[Path]) -> None:
    """Every later command then knows that the folder is a settlement."""
    with write_whole(folder / REVIEWERS) as file:
        write = table_writer(file, _COLUMNS)
        for own in reviewers:
            write((path_from(folder.resolve(), own.resolve()), FORMAT_VERSION))


def _listed(folder: Path) -> list[Path]:
    file, folders = folder / REVIEWERS, []
    for line, cells in read_table(file, _COLUMNS) if file.exists() else ():
        check_version(file, line, cells["format_version"], FORMAT_VERSION)
        if not (own := (folder / cells["folder"]).resolve()).is_dir():
            remedy = "Correct the path, or delete this file to take the settlement as it stands."
            raise InputError(
                file, f"there is no folder {own} to check the settlement against. {remedy}", line
            )
        folders.append(own)
    return folders
