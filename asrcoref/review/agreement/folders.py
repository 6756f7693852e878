"""Each reviewer has a folder of corrections, and is named after it."""

from collections.abc import Sequence
from pathlib import Path


def reviewer_names(folders: Sequence[Path]) -> list[str]:
    """Each folder's own name, if that tells them apart."""
    for names in ([folder.absolute().name for folder in folders], [*map(str, folders)]):
        if len(set(names)) == len(names):
            return names
    return [f"{folder} ({number})" for number, folder in enumerate(folders, 1)]
