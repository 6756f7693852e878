"""Replay a folder of corrections on a corpus."""

import os
from pathlib import Path

from asrcoref.core.errors import InputError, StrPath
from asrcoref.corpus.files import as_file, corpus_name
from asrcoref.corpus.language import language_of
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.strict import UniqueIds
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.formats.corpora import Corpus, at_least_one
from asrcoref.formats.corpora.corefud.reader import named_documents, survey
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.formats.transcripts import write_transcript
from asrcoref.pipeline.driver import Configured, Subject, drive
from asrcoref.projection.ledger import ledger_by_document, ledger_writer
from asrcoref.review.agreement.folders import settled_in
from asrcoref.review.corrections.folder import SUFFIX, corrections_file, files_of
from asrcoref.review.corrections.transcript import is_corrected, transcript_file, transcript_of
from asrcoref.review.gold.apply import CorrectionSummary
from asrcoref.review.gold.stage import CORRECT, ReviewersFiles


def apply_corrections(
    silver: Corpus,
    corrections: StrPath,
    output: StrPath,
    *,
    silver_ledger: StrPath | None = None,
    ledger: StrPath | None = None,
    language: str | None = None,
    transcripts: StrPath | None = None,
) -> CorrectionSummary:
    """Replay a folder of corrections, a document at a time. `ledger` gets `silver_ledger`, kept true.

    The folder `transcripts` gets the corrected transcript of each document.
    """
    folder, summary = Path(corrections), CorrectionSummary()
    if not folder.is_dir():
        raise InputError(folder, "no such folder of corrections. Check the path.")
    if ledger and not silver_ledger:
        raise InputError(
            ledger, "it is made from the silver file's ledger. Give that too, with --silver-ledger."
        )
    reviewers, unused = settled_in(folder), set(folder.glob(f"*{SUFFIX}"))
    refuse_overwriting([output, ledger], [silver_ledger, *unused])
    rows, unique = ledger_by_document(silver_ledger), UniqueIds()
    with as_file(silver, output, ledger) as source, Drafts() as drafts:
        writer, record = CorefudWriter(drafts.open(as_path(output))), ledger_writer(drafts.open(ledger))
        subjects = (
            Subject(
                name,
                {
                    "document": own,
                    "corrections": corrections_file(folder, name),
                    "ledger": rows.get(name, ()),
                    "reviewers": ReviewersFiles(files_of(reviewers, name)),
                },
            )
            for name, own in at_least_one(named_documents(source), source)
        )
        # Ids that were local to a document (GUM) are not so in the standard dialect.
        has_local_ids = "GRP" in survey(source)[0]
        for done in drive([Configured(CORRECT, language=language_of(source, language))], subjects):
            unused.discard(done["corrections"])
            writer.write(unique(done["document"]) if has_local_ids else done["document"])
            if transcripts:
                file = transcript_file(as_path(transcripts), done.name)
                if file.exists() and not is_corrected(file):
                    raise InputError(file, "corrections may rest on this transcript. Name another folder.")
                write_transcript(transcript_of(done["document"]), drafts.path(file))
            if done.name in rows:
                rows[done.name] = list(done["ledger"])
            summary.documents += 1
            summary.corrections += done.facts["applied"]
            summary.gold += [done.name] * is_gold(done["document"])
            summary.problems += (os.path.join(folder, message) for message in done.facts["stale"])  # noqa: PTH118
            summary.warnings += (
                f"{done.name}: {link} is removed, for it lost an end." for link in done.facts["cut_links"]
            )
        for own in rows.values():
            for row in own:
                record(row)
    summary.problems += (
        f"{file}: its document is not in {corpus_name(silver)}, so none of it applies."
        for file in sorted(unused)
    )
    return summary
