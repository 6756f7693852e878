"""Drop the sentences whose annotation is invalid, and keep the ledger true."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from asrcoref.core.document import Document, Sentence
from asrcoref.core.errors import InputError, Problem, StrPath
from asrcoref.corpus.files import as_file
from asrcoref.corpus.recordings import nfc
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.strict import UniqueIds
from asrcoref.corpus.validation.coreference import check_links, check_mentions
from asrcoref.corpus.validation.filtering import HEADER_FAULTS, filter_document
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.formats.corpora import Corpus, write_corefud
from asrcoref.formats.corpora.corefud.reader import MALFORMED, scan
from asrcoref.projection.ledger import LedgerRow, Rows, dropped, read_ledger, write_ledger

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DroppedSentence:
    document: str | None
    sentence: Sentence
    problems: tuple[Problem, ...]


@dataclass(repr=False)
class FilterSummary:
    """What `filter_corpus` kept and dropped."""

    sentences: int = 0
    """Those that were kept."""
    dropped: list[DroppedSentence] = field(default_factory=list)
    removed_links: list[str] = field(default_factory=list)
    renamed_documents: list[str] = field(default_factory=list)
    """Documents whose entity ids got a prefix, for an earlier document had used them."""
    is_written: bool = True
    """An output that exists is not replaced by one with no sentence."""

    def __repr__(self) -> str:
        return f"<FilterSummary: {self.sentences:,} sentences kept, {len(self.dropped):,} dropped>"


def filter_corpus(source: Corpus, output: StrPath, *, ledger: StrPath | None = None) -> FilterSummary:
    """Write the sentences whose annotation is valid. In a `ledger`, the others' mentions become `dropped`."""
    refuse_overwriting([output], [ledger])
    rows = list(read_ledger(ledger)) if ledger else []
    summary = FilterSummary()
    with as_file(source, output, ledger) as file, Drafts() as drafts:
        write_corefud(_filtered(file, summary), drafts.path(as_path(output)))
        if not summary.sentences:
            drafts.spare_existing()
        if ledger:
            write_ledger(_without(rows, summary.dropped), drafts.path(ledger))
    summary.is_written = not drafts.is_abandoned
    return summary


def filtered(document: Document, ledger: Rows) -> tuple[Document, Rows]:
    """One document less its invalid sentences, with its ledger. A valid one comes back as it is."""
    if all(problem.severity != "error" for problem in (*check_mentions(document), *check_links(document))):
        return document, ledger
    # A fault is placed in its sentence by its line, so the document has to be a file first.
    with as_file(document) as file:
        kept = next(_filtered(file, summary := FilterSummary()))
    return kept, list(_without(ledger, summary.dropped))


def _without(rows: Rows, sentences: list[DroppedSentence]) -> Iterator[LedgerRow]:
    gone = {(nfc(own.document or ""), own.sentence.id) for own in sentences}
    return (dropped(r, "filtered") if (nfc(r.document), r.target_sentence) in gone else r for r in rows)


def _filtered(source: StrPath, summary: FilterSummary) -> Iterator[Document]:
    unique = UniqueIds()
    for document, faults in scan(source):
        if fault := next((fault for fault in faults if fault.code in HEADER_FAULTS), None):
            raise InputError(
                source,
                f"{fault.code}: {fault.message}. No sentence is at fault: mend the header.",
                fault.line,
            )
        result = filter_document(document, faults)
        if result.dropped and is_gold(document):
            log.warning("%s has lost sentences since it was signed off, so it is silver again.", document.id)
        for sentence, problems in result.dropped:
            summary.dropped.append(
                DroppedSentence(document.id, sentence, tuple(replace(p, file=str(source)) for p in problems))
            )
        summary.sentences += len(result.document.sentences)
        summary.removed_links += sorted(map(str, result.removed_links))
        kept = result.document if "GRP" in document.entity_fields else unique(result.document)
        if kept is not result.document:
            summary.renamed_documents.append(document.id or "")
        yield kept
    if (
        not summary.sentences
        and (faults := [p for own in summary.dropped for p in own.problems])
        and all(p.code == MALFORMED for p in faults)
    ):
        raise InputError(
            source, f"no sentence of it is CoNLL-U: {faults[0].message}. Check the file.", faults[0].line
        )
