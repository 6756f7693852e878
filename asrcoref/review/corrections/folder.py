"""A folder of corrections, which has a file for each document."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from asrcoref.review.corrections.editor import digest

SUFFIX = ".corrections.tsv"
_MAX_NAME = 120
# A hidden file, a name that reads as an option, or one that Windows keeps for a device.
_AWKWARD = re.compile(r"[.\-]|(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


def corrections_file(folder: Path, document_id: str) -> Path:
    """Where a document's corrections are, if it has any. The name is safe on any file system."""
    document_id = unicodedata.normalize("NFC", document_id)
    name = quote(document_id, safe="") or "%"
    if _AWKWARD.match(name):
        name = f"%{ord(name[0]):02X}{name[1:]}"
    if len(name) > _MAX_NAME:
        name = f"{name[:_MAX_NAME]}+{digest(document_id)}"
    return folder / (name + SUFFIX)


def files_of(reviewers: Mapping[str, Path], document_id: str) -> dict[str, Path]:
    """From each reviewer's folder, the file that a document has or would have."""
    return {who: corrections_file(folder, document_id) for who, folder in reviewers.items()}
