"""Whether a ledger's rows describe the mentions that a document has."""

import re
from collections.abc import Sequence

from asrcoref.core.document import Document, Mention
from asrcoref.corpus.recordings import nfc
from asrcoref.projection.ledger import Fate, LedgerRow

# The reasons for which a whole document is left out.
_NOT_BUILT = ("document-not-found", "no-transcript", "unreadable-transcript", "document-failed")
_Places = dict[tuple[str, str], tuple[str, list[Mention]]]


def ledger_fault(rows: Sequence[LedgerRow], document: Document) -> str:
    """The first thing that they say and the document belies, if there is one."""
    places = _places(document)
    if row := next((row for row in rows if row.reason in _NOT_BUILT), None):
        return f"it says that the document was left out ({row.reason})"
    if places and not any(row.target_span or row.reason.startswith(("reviewer-", "stage-")) for row in rows):
        # Only a reviewer could have put mentions there, and without restoring any that was dropped.
        said = {row.entity for row in rows}
        if any(mention.entity in said for _, mention in document.mentions()):
            return "it says that every mention was dropped"
    now: dict[str, str] = {}
    before: dict[str, str] = {}
    for row in (row for row in rows if row.target_span):
        text, mentions = places.get((nfc(row.target_sentence), row.target_span), ("", []))
        if not mentions or text != _bare(row.target_text):
            return f"it has “{row.target_text}” in {row.target_sentence}, and the corpus has no such mention"
        if row.fate != Fate.MERGED and len(mentions) == 1:
            # Entities may have been renamed, so only what is linked to what can be compared.
            old, new = re.sub(r"^(d\d+\.)+", "", row.entity), mentions[0].entity
            if (now.setdefault(old, new), before.setdefault(new, old)) != (new, old):
                return f"it has “{row.target_text}” of {row.target_sentence} in another chain than the corpus"
    return ""


def unaccounted(rows: Sequence[LedgerRow], document: Document) -> int:
    """How many of the document's mentions no row leads to."""
    return len(_places(document).keys() - {(nfc(row.target_sentence), row.target_span) for row in rows})


def _places(document: Document) -> _Places:
    places: _Places = {}
    for sentence, mention in document.mentions():
        place = nfc(sentence.id or ""), sentence.span_of(mention)
        places.setdefault(place, (_bare(sentence.text_of(mention)), []))[1].append(mention)
    return places


def _bare(text: str) -> str:
    return "".join(nfc(text).split())
