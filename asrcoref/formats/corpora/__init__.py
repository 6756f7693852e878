"""Annotated corpora. Each format has a module, and whatever a user passes becomes documents here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path

from asrcoref.document import Document
from asrcoref.errors import ArgumentError, StrPath
from asrcoref.formats.corpora import chains, corefud
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.formats.corpora.corefud.writer import write_documents
from asrcoref.formats.files import as_path
from asrcoref.formats.registry import CorpusFormat, Registry

CORPUS_FORMATS = Registry(corefud.FORMAT, chains.FORMAT)

Corpus = StrPath | Document | Iterable[StrPath | Document]
_EXPECTED = "a corpus: a path, a Document, or several of them"


def corpus_format(path: StrPath) -> CorpusFormat:
    """A file that no other format claims is read as CorefUD, whatever its name."""
    return (CORPUS_FORMATS.of(Path(path)) if as_path(path).exists() else None) or corefud.FORMAT


def corpus_parts(corpus: Corpus) -> Iterator[StrPath | Document]:
    """The paths and the documents that were given."""

    def checked(part: object) -> StrPath | Document:
        if not isinstance(part, str | PathLike | Document):
            raise ArgumentError.expected(_EXPECTED, part)
        return part

    # A table or a mapping would pass for the names of files.
    is_keyed = isinstance(corpus, Mapping) or hasattr(corpus, "columns")
    is_several = isinstance(corpus, Iterable) and not isinstance(corpus, str | bytes) and not is_keyed
    return map(checked, corpus) if is_several and isinstance(corpus, Iterable) else iter([checked(corpus)])


def as_documents(
    corpus: Corpus, read: Callable[[StrPath], Iterable[Document]] = read_corefud
) -> Iterator[Document]:
    """One at a time. `read` is for the files that are in CorefUD."""
    for part in corpus_parts(corpus):
        if isinstance(part, Document):
            yield part
        elif (found := corpus_format(part)) is not corefud.FORMAT and found.read:
            yield from found.read(Path(part))
        else:
            yield from read(part)


def as_document(corpus: Corpus) -> Document:
    found = list(islice(as_documents(corpus), 2))
    if len(found) != 1:
        given = str(corpus) if isinstance(corpus, str | PathLike) else "what was given"
        remedy = " Take them one by one, as `read_corefud` yields them." * bool(found)
        raise ArgumentError(
            f"expected one document, and {given} holds {'several' if found else 'none'}.{remedy}"
        )
    return found[0]


def write_corefud(documents: Corpus, path: StrPath) -> None:
    """Write a corpus as CorefUD, a document at a time. The file appears only when it is complete."""
    write_documents(as_documents(documents), path)


def write_corpus(documents: Iterable[Document], path: Path) -> None:
    """In the format that the file's suffix names, or else in CorefUD."""
    writers = (known.write for known in CORPUS_FORMATS.named_like(path) if known.write)
    next(writers, write_documents)(documents, path)
