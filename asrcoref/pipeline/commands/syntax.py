"""Parse a corpus, and move its heads."""

from collections.abc import Callable, Iterator
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.corpus.language import language_of
from asrcoref.corpus.strict import UniqueIds, standardise
from asrcoref.corpus.syntax.settings import ReparseSettings
from asrcoref.corpus.syntax.stage import MOVE_HEADS, REPARSE
from asrcoref.formats.corpora import as_documents, at_least_one, write_corefud
from asrcoref.pipeline.driver import Configured, Subject, drive


def _subjects(source: Path) -> Iterator[Subject]:
    for own in at_least_one(as_documents(source), source):
        yield Subject(own.id or "", {"document": own, "fields": own.entity_fields})


def reparse_corpus(
    source: Path,
    output: Path,
    settings: ReparseSettings,
    language: str | None,
    threads: int | None,
    on_progress: Callable[[float], None],
) -> int:
    """It returns the number of sentences."""
    # Reading it once first finds bad input before a model is downloaded.
    sentences = sum(len(own["document"].sentences) for own in _subjects(source))

    stage = Configured(REPARSE, settings, language_of(source, language), threads)

    def parsed() -> Iterator[Document]:
        count = 0
        for done in drive([stage], _subjects(source)):
            yield done["document"]
            on_progress((count := count + len(done["document"].sentences)) / sentences)

    write_corefud(parsed(), output)
    return sentences


def move_corpus_heads(source: Path, output: Path) -> int:
    """It returns the number of heads that moved."""
    changes, unique = [], UniqueIds()

    def moved() -> Iterator[Document]:
        for done in drive([Configured(MOVE_HEADS)], _subjects(source)):
            # A file with no head field (GUM) gets a new header, and so the standard one.
            yield done["document"] if "head" in done["fields"] else unique(standardise(done["document"]))
            changes.append(done.facts["moved_heads"])

    write_corefud(moved(), output)
    return sum(changes)
