"""Read CorefUD, one document at a time."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from asrcoref.core.conllu.reading import MALFORMED as MALFORMED
from asrcoref.core.conllu.reading import Scanned, parse_lines, without_faults
from asrcoref.core.document import Document, comment_key
from asrcoref.core.errors import InputError, StrPath
from asrcoref.files.plain import name_as_text, read_lines

_EMPTY_NODE = re.compile(r"\d+\.\d+\t")


def read_corefud(path: StrPath, *, nfc: bool = False) -> Iterator[Document]:
    """Yield the documents of a file. Annotation that cannot be read whole raises `InputError`.

    The text is kept as it is, unless `nfc` asks for the Unicode form that CoNLL-U prescribes.
    """
    return read_despite(path, frozenset(), nfc)


def read_despite(path: StrPath, tolerated: frozenset[str], nfc: bool = False) -> Iterator[Document]:
    """For a caller that has no use for the annotation that the `tolerated` faults spoil."""
    return without_faults(scan(path, nfc), path, tolerated)


def named_documents(path: StrPath, nfc: bool = False) -> Iterator[tuple[str, Document]]:
    """Each document with its `document_name`, which becomes its id if it has none."""
    seen: dict[str, int] = {}
    for number, document in enumerate(read_corefud(path, nfc=nfc), 1):
        name, line = document_name(document.id, path, number), document.sentences[0].lines.start
        if name in seen:
            raise InputError(path, f"the document {name} is already on line {seen[name]}. Rename one.", line)
        seen[name] = line
        yield name, replace(document, id=document.id or name)


def document_name(given: str | None, path: StrPath, number: int) -> str:
    """Its id in NFC. A document that has none is named after its file, and its place there from 1."""
    name = given or Path(path).stem + (f"-{number}" if number > 1 else "")
    return unicodedata.normalize("NFC", name_as_text(name))


def scan(path: StrPath, nfc: bool = False) -> Scanned[Document]:
    """Yield each document, less the annotation that cannot be read, with the faults that were met."""
    return scan_lines(read_lines(path), path, nfc)


def scan_lines(lines: Iterable[tuple[int, str]], path: StrPath, nfc: bool = False) -> Scanned[Document]:
    if nfc:
        lines = ((number, unicodedata.normalize("NFC", line)) for number, line in lines)
    return parse_lines(lines, path, Document)


def survey(path: StrPath) -> tuple[list[str], bool]:
    """What must be alike throughout a file: its entity fields, and whether it has empty nodes."""
    fields: dict[str, None] = {}
    has_empty_nodes = False
    for _, line in read_lines(path):
        if line.startswith("#") and comment_key(line) == "global.Entity":
            fields |= dict.fromkeys(line.partition("=")[2].strip().split("-"))
        has_empty_nodes = has_empty_nodes or bool(_EMPTY_NODE.match(line))
    return list(fields), has_empty_nodes
