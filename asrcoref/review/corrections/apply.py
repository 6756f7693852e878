"""Gold is silver plus a replayable patch: apply one document's corrections."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from asrcoref.core.document import Document
from asrcoref.core.version import __version__
from asrcoref.corpus.status import vouched_for, with_status
from asrcoref.languages import get_language
from asrcoref.projection.ledger import LedgerRow
from asrcoref.review.corrections.editor import digest
from asrcoref.review.corrections.file import Correction, read_corrections
from asrcoref.review.corrections.ledger import updated
from asrcoref.review.corrections.patch import Patch, editable

SUFFIX = ".corrections.tsv"
_FIRST_RELEASE = "0.1.0"
_MAX_NAME = 120
# A hidden file, a name that reads as an option, or one that Windows keeps for a device.
_AWKWARD = re.compile(r"[.\-]|(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Corrected:
    document: Document
    ledger: tuple[LedgerRow, ...]
    applied: int
    stale: tuple[str, ...]
    """For each correction that no longer fits, and for a sign-off that no longer holds: where, and why."""
    removed_links: tuple[str, ...] = ()
    """Bridge and SplitAnte links that lost an end."""


@dataclass
class CorrectionSummary:
    """What came of applying or deriving corrections. `gold` names the documents that are signed off."""

    documents: int = 0
    corrections: int = 0
    """Those that were applied, or derived."""
    gold: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Each correction that no longer fits, or each document for which none could be derived."""
    warnings: list[str] = field(default_factory=list)


def corrections_file(folder: Path, document_id: str) -> Path:
    """Where a document's corrections are, if it has any. The name is safe on any file system."""
    document_id = unicodedata.normalize("NFC", document_id)
    name = quote(document_id, safe="") or "%"
    if _AWKWARD.match(name):
        name = f"%{ord(name[0]):02X}{name[1:]}"
    if len(name) > _MAX_NAME:
        name = f"{name[:_MAX_NAME]}+{digest(document_id)}"
    return folder / (name + SUFFIX)


def why_lapsed(signature: Correction, has_stale_corrections: bool) -> str:
    why = "some corrections no longer fit" if has_stale_corrections else "the document has changed since"
    if (version := signature.detail.partition(" ")[2] or _FIRST_RELEASE) == __version__:
        return f"{why}, so it is silver. Review it again."
    return (
        f"{why}, so it is silver. It was signed off with asrcoref {version}, and the upgrade to "
        f"{__version__} has changed how documents are projected. Review it again, or apply the "
        "corrections to the silver file that they were made on."
    )


def correct(document: Document, file: Path, language: str, ledger: Sequence[LedgerRow] = ()) -> Corrected:
    """Replay the file's corrections. The result is gold only if it is the very text that was signed off."""
    if not (corrections := read_corrections(file)):
        return Corrected(editable(document), tuple(ledger), 0, ())
    patch = Patch(document, get_language(language), corrections)
    corrected, lost_links = patch.editor.result()
    read = (vouched_for(s) if patch.is_accepted(index) else s for index, s in enumerate(corrected.sentences))
    corrected = replace(corrected, sentences=tuple(read))
    stale = [f"{file.name}:{why}" for why in patch.why_stale()]
    if signature := patch.lapsed_sign_off:
        stale.append(f"{file.name}:{signature.line}: sign-off: {why_lapsed(signature, bool(stale))}")
    return Corrected(
        with_status(corrected, patch.is_gold),
        tuple(updated(ledger, patch, lost_links)),
        patch.applied,
        tuple(stale),
        tuple(sorted(map(str, lost_links))),
    )
