"""The report of a projected corpus, from its files."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError, StrPath
from asrcoref.corpus.files import as_file
from asrcoref.corpus.language import language_of
from asrcoref.files.plain import refuse_overwriting
from asrcoref.formats.corpora import Corpus
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.projection.ledger import Ledger, LedgerRow, ledger_by_document
from asrcoref.review.corrections.ledger import checked_rows
from asrcoref.review.report.html import write_report
from asrcoref.review.report.section import report_section


def report(
    corpus: Corpus,
    human: Corpus,
    ledger: Ledger,
    output: StrPath,
    *,
    title: str | None = None,
    language: str | None = None,
) -> None:
    """Write the HTML report of a projected corpus, from its human source and its ledger."""
    ledger_file = ledger if isinstance(ledger, str | PathLike) else None
    refuse_overwriting([output], [ledger_file])
    with as_file(corpus, output) as projected, as_file(human, output) as source:
        language = language_of([projected, source], language)
        sections = _sections(
            projected, source, ledger_by_document(ledger), ledger_file or "the ledger", language
        )
        write_report(
            sections, output, title or (Path(corpus).stem if isinstance(corpus, str | PathLike) else "Report")
        )


def _sections(
    corpus: Path, human: Path, rows: Mapping[str, Sequence[LedgerRow]], ledger: StrPath, language: str
) -> Iterator[dict[str, Any]]:
    # The two files are usually in one order, and then only one document waits here.
    projected, waiting = named_documents(corpus), dict[str, Document]()
    for name, source in named_documents(human, nfc=True):
        own = rows.get(name, [])
        while name not in waiting and (pair := next(projected, None)):
            waiting[pair[0]] = pair[1]
            if own and not any(row.target_sentence for row in own):
                break
        document = waiting.pop(name, None)
        if document or own:
            checked_rows(ledger, own, source, document)
            yield report_section(source, document, own, language)
    if stray := next(chain(waiting, (name for name, _ in projected)), None):
        raise InputError(corpus, f"its document {stray} has no human source. Check --human.")
