"""Annotated corpora. Each format has a module, and whatever a user passes becomes documents here."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TypeVar

from asrcoref.core.document import Document
from asrcoref.core.errors import ArgumentError, AsrcorefError, InputError, StrPath
from asrcoref.core.memory import each_uncollected
from asrcoref.files.plain import as_path, first_lines
from asrcoref.formats.corpora import (
    ancor,
    ancor_tei,
    chains,
    conll2012,
    corefud,
    datasets,
    eaf,
    jsonlines,
    ua,
    webanno,
)
from asrcoref.formats.corpora.assembly import report_losses
from asrcoref.formats.corpora.corefud import dialects
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.formats.corpora.corefud.writer import write_documents
from asrcoref.formats.registry import CorpusFormat, Registry
from asrcoref.formats.suffixes import is_audio

# These are known by their content, whatever their name.
_BY_CONTENT = (
    conll2012.FORMAT,
    jsonlines.FORMAT,
    ua.FORMAT,
    ancor.FORMAT,
    ancor_tei.FORMAT,
    webanno.FORMAT,
    dialects.FORMAT,
)
CORPUS_FORMATS = Registry(
    corefud.FORMAT, *_BY_CONTENT, *jsonlines.SIDES.values(), datasets.FORMAT, eaf.FORMAT, chains.FORMAT
)
FLAT_FORMATS = (conll2012.FORMAT, jsonlines.FORMAT, webanno.FORMAT)
"""They have no heads, no zeros and no discontinuous mentions."""
# In a folder, the content of these files is looked at too.
_OTHER_SUFFIXES = ("conll", ".json", ".jsonl", ".txt")
# The start of a word's line, even if its tabs have become spaces; or a line with its ten columns.
_CONLLU_ROW = re.compile(r"1(-\d+)?\s+\S+\s|([^\t]*\t){9}|#\s*(sent_id|newdoc|global\.Entity)\b")

Corpus = StrPath | Document | Iterable[StrPath | Document]
T = TypeVar("T")
_EXPECTED = "a corpus: a path, a Document, or several of them"


def format_named(name: str, action: str) -> CorpusFormat:
    """`action` is `read` or `write`."""
    able = {known.name: known for known in CORPUS_FORMATS.all() if getattr(known, action)}
    if name not in able:
        raise AsrcorefError(
            f"'{name}' is not a format that asrcoref can {action}. Choose from {', '.join(able)}."
        )
    return able[name]


def _recognised(path: Path) -> CorpusFormat | None:
    if not path.is_file():
        return None
    if (named := CORPUS_FORMATS.of(path)) and named is not corefud.FORMAT:
        return named
    return next((known for known in _BY_CONTENT if known.recognises and known.recognises(path)), None)


def is_corpus(path: StrPath) -> bool:
    """As against a transcript, or audio."""
    return as_path(path).suffix.lower() in corefud.FORMAT.suffixes or bool(_recognised(Path(path)))


def corpus_format(path: StrPath, *, must_be_one: bool = True) -> CorpusFormat:
    """A file that no other format claims is CorefUD, whatever its name, if it looks at all like that."""
    if found := _recognised(file := as_path(path)):
        return found
    lines, is_sound = first_lines(file), is_audio(file)
    # Text in another encoding, and comments alone, are left to the reader, which says more about them.
    is_open = not is_sound and (any("\0" in line for line in lines) or all(line[0] == "#" for line in lines))
    if must_be_one and lines and not is_open and not any(map(_CONLLU_ROW.match, lines)):
        names = ", ".join(known.name for known in CORPUS_FORMATS.all() if known.read)
        is_transcript = any(
            re.search(r"<Trans\b|<ANNOTATION_DOCUMENT|<TEI|<basic-tr|^@Begin|-->|\"segments\"", line)
            for line in lines
        )
        what = "it is audio, so " if is_sound else "it is a transcript, so " * is_transcript
        remedy = f"Give a corpus in one of the formats {names}"
        raise InputError(path, f"{what}it holds no annotation that asrcoref can read. {remedy}.")
    return corefud.FORMAT


def corpus_files(folder: Path) -> list[Path]:
    """The corpora anywhere under a folder."""
    suffixes = {suffix for known in CORPUS_FORMATS.all() if known.read for suffix in known.suffixes}
    named = (
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower().endswith((*suffixes, *_OTHER_SUFFIXES))
    )
    if not (files := [file for file in named if file.is_file() and file.name[0] != "." and is_corpus(file)]):
        raise InputError(folder, "no corpus in this folder. Check the path, or name the files.")
    return files


def files_of(path: StrPath) -> list[Path]:
    """A file, or the corpora under a folder."""
    return corpus_files(Path(path)) if as_path(path).is_dir() else [Path(path)]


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
    corpus: Corpus,
    read: Callable[[StrPath], Iterable[Document]] = read_corefud,
    side: jsonlines.Side | None = None,
) -> Iterator[Document]:
    """One at a time. `read` is for the files that are in CorefUD.

    `side` chooses in a file that has predictions beside the gold.
    """
    for part in corpus_parts(corpus):
        if isinstance(part, Document):
            yield part
        elif (found := corpus_format(part)) is jsonlines.FORMAT:
            yield from each_uncollected(jsonlines.read_jsonlines(Path(part), side))
        elif found is not corefud.FORMAT and found.read:
            yield from each_uncollected(found.read(Path(part)))
        else:
            yield from read(part)


def at_least_one(documents: Iterable[T], path: StrPath) -> Iterator[T]:
    """An empty input is a mistake, and must not take the place of a good output."""
    remaining = iter(documents)
    if (first := next(remaining, None)) is None:
        raise InputError(path, "it holds no sentence. Give a CorefUD file.")
    yield first
    yield from remaining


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


def format_by_suffix(path: Path) -> CorpusFormat | None:
    return next((known for known in CORPUS_FORMATS.named_like(path) if known.write), None)


def write_corpus(
    documents: Iterable[Document], path: Path, chosen: CorpusFormat | None = None
) -> dict[str, int]:
    """By default in the format that the suffix names, or else in CorefUD. It returns what was not held."""
    write = (chosen or format_by_suffix(path) or corefud.FORMAT).write
    assert write
    return report_losses(write(documents, path) or {}, path.name)
