"""Convert a corpus from one format into another. Every stage works in CorefUD."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.core.memory import each_uncollected
from asrcoref.corpus.files import IN_MEMORY
from asrcoref.corpus.links import warn_of_removed_links, without_dangling_links
from asrcoref.corpus.statistics import Statistics, statistics
from asrcoref.corpus.status import with_language
from asrcoref.corpus.strict import Conventions, SentenceIds, UniqueIds, standardise, strict_fields
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.formats.corpora import (
    CORPUS_FORMATS,
    Corpus,
    corefud,
    corpus_format,
    corpus_parts,
    eaf,
    files_of,
    format_by_suffix,
    format_named,
)
from asrcoref.formats.corpora.corefud.reader import document_name
from asrcoref.formats.corpora.exports import export
from asrcoref.formats.registry import CorpusFormat
from asrcoref.formats.suffixes import audio_named
from asrcoref.languages import language_code


@dataclass
class ConversionSummary:
    """What `convert` wrote. `losses` counts what the output's format could not hold."""

    format: str
    files: list[Path] = field(default_factory=list)
    statistics: Statistics = field(default_factory=Statistics)
    """Of the documents that were read."""
    losses: dict[str, int] = field(default_factory=dict)


def convert(
    corpus: Corpus,
    output: StrPath,
    *,
    source_format: str | None = None,
    target_format: str | None = None,
    language: str | None = None,
) -> ConversionSummary:
    """Write a corpus in another format. What a format cannot hold is counted, and logged as a warning.

    The input's format is told by its content, and the output's by its suffix, unless they are named.
    A `language` is stated in the output, where its format has a place for that.
    """
    target = format_named(target_format, "write") if target_format else format_by_suffix(as_path(output))
    if not target:
        suffixes = ", ".join(known.suffixes[0] for known in CORPUS_FORMATS.all() if known.write)
        raise InputError(output, f"its suffix names no format. End it in one of {suffixes}, or give --to.")
    parts: list[StrPath | Document] = [
        own
        for part in corpus_parts(corpus)
        for own in ([part] if isinstance(part, Document) else files_of(part))
    ]
    refuse_overwriting([output], [part for part in parts if not isinstance(part, Document)])
    summary = ConversionSummary(target.name)
    conventions = _conventions(parts, source_format)

    def documents() -> Iterator[Document]:
        unique, seen, ids = UniqueIds(), set[str | None](), SentenceIds()
        for document, origin in _read(parts, source_format):
            if document.id in seen:
                raise InputError(
                    origin, f"a second document is named {document.id}. Rename one, or its file."
                )
            seen.add(document.id)
            if target is corefud.FORMAT:
                ids.checked(document, origin)
            summary.statistics += statistics(document)
            document, removed = without_dangling_links(document)
            warn_of_removed_links(document.id or "", removed)
            if language:
                document = with_language(document, language_code(language))
            if target is eaf.FORMAT and origin != IN_MEMORY:
                audio = audio_named(Path(origin).parent, eaf.recording_of(document))
                document = eaf.with_media(document, audio)
            yield conventions.apply(unique(standardise(document)))
        if not parts:
            raise AsrcorefError("there is nothing to convert. Give a corpus.")

    summary.files, summary.losses = export(documents(), Path(output), target)
    return summary


def _format_of(path: StrPath, name: str | None) -> CorpusFormat:
    return format_named(name, "read") if name else corpus_format(path)


def _conventions(parts: Sequence[StrPath | Document], name: str | None) -> Conventions:
    """Other formats are read into the standard fields, with no empty nodes, so only CorefUD has a say."""
    documents = [part for part in parts if isinstance(part, Document)]
    files = Conventions.of(
        part for part in parts if not isinstance(part, Document) and _format_of(part, name) is corefud.FORMAT
    )
    fields = strict_fields(
        [*files.fields, *(own for document in documents for own in document.entity_fields)]
    )
    has_zeros = any(word.is_empty for document in documents for s in document.sentences for word in s.words)
    return Conventions(fields, files.fill_deps or has_zeros)


def _read(parts: Sequence[StrPath | Document], name: str | None) -> Iterator[tuple[Document, StrPath]]:
    for place, part in enumerate(parts, 1):
        if isinstance(part, Document):
            yield replace(part, id=part.id or f"document-{place}"), IN_MEMORY
        elif read := _format_of(part, name).read:
            number = 0
            for number, document in enumerate(each_uncollected(read(Path(part))), 1):
                yield replace(document, id=document_name(document.id, part, number)), part
            if not number:
                raise InputError(part, "it holds no sentence. Check the file, or leave it out.")
