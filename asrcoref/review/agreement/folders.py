"""Each reviewer has a folder of corrections, and is named after it."""

from collections.abc import Sequence
from pathlib import Path

from asrcoref.core.errors import InputError


def reviewer_names(folders: Sequence[Path]) -> list[str]:
    """Each folder's own name, if that tells them apart. One that is missing or named twice is refused."""
    for number, folder in enumerate(folders):
        if not folder.is_dir():
            raise InputError(folder, "no such folder of corrections. Check the path.")
        if any(map(folder.samefile, folders[:number])):
            raise InputError(folder, "this folder is named twice. Name each reviewer's own folder, once.")
    names = [folder.absolute().name for folder in folders]
    return names if len(set(names)) == len(names) else [*map(str, folders)]
