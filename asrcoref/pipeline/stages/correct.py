"""Replay corrections on silver documents, and keep the ledger true."""

import logging
import os
from pathlib import Path

from asrcoref.core.errors import InputError, StrPath
from asrcoref.corpus.files import as_file, corpus_name
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.strict import UniqueIds
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.formats.corpora import Corpus, write_corefud
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.stages.entries import LEDGER, TEXT, read_text
from asrcoref.projection.ledger import ledger_by_document, ledger_writer, read_ledger, write_ledger
from asrcoref.review.corrections.apply import SUFFIX, CorrectionSummary, correct, corrections_file

log = logging.getLogger(__name__)


def apply_corrections(
    silver: Corpus,
    corrections: StrPath,
    output: StrPath,
    *,
    silver_ledger: StrPath | None = None,
    ledger: StrPath | None = None,
    language: str = "fr",
) -> CorrectionSummary:
    """Replay a folder of corrections, a document at a time. `ledger` gets `silver_ledger`, kept true."""
    folder, summary = Path(corrections), CorrectionSummary()
    if not folder.is_dir():
        raise InputError(folder, "no such folder of corrections. Check the path.")
    if ledger and not silver_ledger:
        raise InputError(
            ledger, "it is made from the silver file's ledger. Give that too, with --silver-ledger."
        )
    unused = set(folder.glob(f"*{SUFFIX}"))
    refuse_overwriting([output, ledger], [silver_ledger, *unused])
    rows, unique = ledger_by_document(silver_ledger), UniqueIds()
    with as_file(silver, output, ledger) as source, Drafts() as drafts:
        writer, record = CorefudWriter(drafts.open(as_path(output))), ledger_writer(drafts.open(ledger))
        for name, document in named_documents(source):
            unused.discard(file := corrections_file(folder, name))
            result = correct(document, file, language, rows.get(name, ()))
            # Ids that were local to a document (GUM) are not so in the standard dialect.
            writer.write(unique(result.document) if "GRP" in document.entity_fields else result.document)
            if name in rows:
                rows[name] = list(result.ledger)
            summary.documents += 1
            summary.corrections += result.applied
            summary.gold += [name] * is_gold(result.document)
            summary.problems += (os.path.join(folder, message) for message in result.stale)  # noqa: PTH118
            summary.warnings += (
                f"{name}: {link} is removed, for it lost an end." for link in result.removed_links
            )
        if not summary.documents:
            raise InputError(source, "it holds no sentence. Give a CorefUD file.")
        for own in rows.values():
            for row in own:
                record(row)
    summary.problems += (
        f"{file}: its document is not in {corpus_name(silver)}, so none of it applies."
        for file in sorted(unused)
    )
    return summary


def _run(folder: Path, document: Stored, ledger: Stored, corrections: Stored, language: str) -> Facts:
    result = correct(read_text(document), corrections.path, language, list(read_ledger(ledger.path)))
    write_corefud(result.document, folder / TEXT)
    for link in result.removed_links:
        log.warning("%s: %s is removed, for it lost an end.", result.document.id, link)
    fates = write_ledger(result.ledger, folder / LEDGER)
    return {"fates": fates, "applied": result.applied, "stale": result.stale}


STAGE = Stage("correct", "2", _run)


def task(
    name: str, document: Stored | None, ledger: Stored | None, corrections: Stored, language: str
) -> Task:
    arguments = {"document": document, "ledger": ledger, "corrections": corrections, "language": language}
    return Task(STAGE, name, arguments)
