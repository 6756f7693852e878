"""Any corpus as one CorefUD file, for the functions that stream files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError, StrPath
from asrcoref.corpus.strict import UniqueIds
from asrcoref.files.plain import refuse_overwriting
from asrcoref.formats.corpora import Corpus, as_documents, corefud, corpus_format, corpus_parts, write_corefud
from asrcoref.formats.corpora.corefud.reader import document_name

IN_MEMORY = "<documents>"
"""What messages call a corpus that is not one file."""


def corpus_name(corpus: Corpus) -> str:
    return str(corpus) if isinstance(corpus, str | PathLike) else IN_MEMORY


@contextmanager
def as_file(corpus: Corpus, *outputs: StrPath | None, as_it_is: bool = False) -> Iterator[Path]:
    """The file itself if it is one, or else a temporary copy. None of the `outputs` may be a file of it.

    In a copy, each document has an id and entity ids are unique, unless it is wanted `as_it_is`.
    """
    parts = corpus_parts(corpus)
    first = list(islice(parts, 2))
    alone = first[0] if len(first) == 1 and not isinstance(first[0], Document) else None
    if alone is not None and corpus_format(alone, must_be_one=not as_it_is) is corefud.FORMAT:
        refuse_overwriting(outputs, [alone])
        yield Path(alone)
        return

    def documents() -> Iterator[Document]:
        for part in chain(first, parts):
            if isinstance(part, Document):
                yield part
                continue
            refuse_overwriting(outputs, [part])
            for number, document in enumerate(as_documents(part), 1):
                yield document if as_it_is else replace(document, id=document_name(document.id, part, number))

    with TemporaryDirectory() as scratch:
        write_corefud(
            documents() if as_it_is else map(UniqueIds(), documents()), copy := Path(scratch, "document")
        )
        try:
            yield copy
        except InputError as error:
            if error.path != copy:
                raise
            raise InputError(alone or IN_MEMORY, error.message) from None
