"""All that a release must know of a document. A recipe's jobs find it, so that nothing is read again."""

import re
from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from asrcoref.core.annotated import unannotated
from asrcoref.core.document import Document, Mention
from asrcoref.corpus.leaks import Fingerprint, fingerprint_of_text
from asrcoref.corpus.recordings import nfc
from asrcoref.corpus.statistics import Statistics, statistics
from asrcoref.corpus.status import is_gold
from asrcoref.projection.ledger import Fate, LedgerRow

# The reasons for which a whole document is left out.
NOT_BUILT = ("document-not-found", "no-transcript", "unreadable-transcript", "document-failed")
_Places = dict[tuple[str, str], tuple[str, list[Mention]]]


class Findings(BaseModel):
    recording: str | None
    gold: bool
    statistics: Statistics
    unannotated_words: int
    text: str
    """For the leak check."""
    fates: dict[str, int]
    ledger_fault: str
    """The first thing that its ledger says and the document belies, if there is one."""
    added_mentions: int
    """Those to which no row leads, if it has a ledger."""
    ids: dict[str, list[str]]
    """Those of each kind, which must be unique in a file."""
    conventions: tuple[tuple[str, ...], bool]
    """What must be alike throughout a file: the entity fields, and whether there are DEPS."""
    sways_others: bool
    """Whether it has anything else that could make a valid neighbour in its file invalid."""

    def fingerprint(self, name: str) -> Fingerprint:
        return fingerprint_of_text(name, self.text, self.recording or "")


def examine(document: Document, rows: Sequence[LedgerRow]) -> Findings:
    """`rows` are the document's own in the ledger."""
    sentences, places = document.sentences, _places(document)
    # In a valid document, every sentence has DEPS or none has.
    has_deps = any(word.deps != "_" or word.is_empty for word in sentences[0].words)
    ends_spaced = all(is_spaced for *_, is_spaced in list(sentences[-1].spaced_tokens())[-1:])
    targets = {(nfc(row.target_sentence), row.target_span) for row in rows}
    return Findings(
        recording=document.get("recording"),
        gold=is_gold(document),
        statistics=statistics(document),
        unannotated_words=sum(not own.words[at].is_empty for own in sentences for at in unannotated(own)),
        text=document.text,
        fates=Counter(row.fate.value for row in rows),
        ledger_fault=_ledger_fault(rows, document, places) if rows else "",
        added_mentions=len(places.keys() - targets) if rows else 0,
        ids={"entity": list(document.entities()), "sentence": [own.id for own in sentences if own.id]},
        conventions=(document.entity_fields, has_deps),
        sways_others=not ends_spaced or any(sentence.get("parallel_id") for sentence in sentences),
    )


def _ledger_fault(rows: Sequence[LedgerRow], document: Document, places: _Places) -> str:
    if row := next((row for row in rows if row.reason in NOT_BUILT), None):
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


def _places(document: Document) -> _Places:
    places: _Places = {}
    for sentence, mention in document.mentions():
        place = nfc(sentence.id or ""), sentence.span_of(mention)
        places.setdefault(place, (_bare(sentence.text_of(mention)), []))[1].append(mention)
    return places


def _bare(text: str) -> str:
    return "".join(nfc(text).split())
