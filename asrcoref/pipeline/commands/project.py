"""Project a whole corpus into one file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from asrcoref.core.errors import StrPath
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.files import as_file
from asrcoref.corpus.language import language_of
from asrcoref.corpus.strict import Conventions, SentenceIds
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import as_path, first_lines, refuse_overwriting
from asrcoref.files.tables import table_writer
from asrcoref.formats.corpora import Corpus
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.pipeline.driver import Configured, Subject, drive
from asrcoref.projection.ledger import COLUMNS, Fate, ledger_writer
from asrcoref.projection.settings import ProjectSettings
from asrcoref.projection.stage import PROJECT
from asrcoref.projection.transcripts import Transcripts, source_documents_in


@dataclass
class ProjectionSummary:
    """What `project_annotations` wrote: how many documents and sentences, and the mentions by their fate."""

    documents: int = 0
    sentences: int = 0
    dropped_sentences: int = 0
    fates: Counter[Fate] = field(default_factory=Counter)
    unmatched: Counter[str] = field(default_factory=Counter)
    """Sentences with no human counterpart, by kind."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why each document that is not in the output was left out."""
    ledger: Path | None = None


def project_annotations(
    human: Corpus,
    transcripts: Transcript | StrPath,
    output: StrPath,
    *,
    ledger: StrPath | None = None,
    manifest: StrPath | None = None,
    unmatched: StrPath | None = None,
    language: str | None = None,
    rttm: StrPath | None = None,
    on_document: Callable[[str], None] | None = None,
    **options: Any,
) -> ProjectionSummary:
    """Project a corpus into a file, a document at a time. One that fails is reported, and the rest go on.

    The ledger of `NAME.conllu` is `NAME.ledger.tsv`, unless `ledger` names another file.
    `unmatched` names a TSV file in which to list the sentences that have no human counterpart.
    `rttm` names a diariser's file, or a folder of them, whose speakers replace the transcripts' own.
    The `options` are those of `project`.
    """
    settings = ProjectSettings.given(**options)
    ledger = ledger or _ledger_beside(as_path(output))
    outputs, summary = (
        (output, ledger, unmatched),
        ProjectionSummary(ledger=as_path(ledger) if ledger else None),
    )
    with as_file(human, *outputs) as source, Drafts() as drafts:
        corpus_file, ledger_file, unmatched_file = map(drafts.open, (as_path(output), ledger, unmatched))
        alike, language = Conventions.of([source]), language_of(source, language)
        finder = Transcripts(transcripts, manifest, language, [source], outputs, rttm)
        writer, record, ids = CorefudWriter(corpus_file), ledger_writer(ledger_file), SentenceIds()
        list_unmatched = table_writer(unmatched_file, ("document", "sentence", "kind", "text"))
        subjects = (
            Subject(
                name := own.id or "", {"human": own, "alike": alike, "transcript": partial(finder.find, name)}
            )
            for own in source_documents_in(source)
        )
        for done in drive([Configured(PROJECT, settings, language)], subjects):
            if done.failure:
                summary.failures[done.name] = str(done.failure)
            else:
                writer.write(ids.checked(done["document"], source))
                summary.documents += 1
                summary.sentences += len(done["document"].sentences)
            summary.dropped_sentences += done.facts.get("dropped_sentences", 0)
            for sentence, kind, text in done.facts.get("unmatched", ()):
                summary.unmatched[kind] += 1
                list_unmatched((done.name, sentence, kind, text))
            for row in done["ledger"]:
                summary.fates[row.fate] += 1
                record(row)
            if on_document:
                on_document(done.name)
        if not summary.documents:
            drafts.spare_existing()
    return summary


def _ledger_beside(output: Path) -> Path | None:
    """A pipe or a device has no place beside it."""
    if output.parent == Path("/dev") or (output.exists() and not output.is_file()):
        return None
    ledger = output.with_suffix(".ledger.tsv")
    refuse_overwriting(
        [ledger], is_ours=lambda path: all(own in "".join(first_lines(path)[:1]) for own in COLUMNS)
    )
    return ledger
