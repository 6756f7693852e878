"""Where each document lies in a CorefUD file, so that one can be read, or known unchanged, alone."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from asrcoref.core.conllu.brackets import ID_FIELDS
from asrcoref.core.conllu.reading import without_faults
from asrcoref.core.document import Document, Sentence
from asrcoref.core.errors import InputError
from asrcoref.formats.corpora.corefud.reader import document_name, scan_lines

_BLOCK = 1 << 20
_BOM = rb"(?:\xef\xbb\xbf)?"
_COMMENT_OR_BLANK = rb"(?:%s(?:#.*+|[ \t]*+)\n)" % _BOM
_COMMENTS = re.compile(_COMMENT_OR_BLANK + rb"*+")
# A blank line, if the comments that follow it start a document.
_BREAK = re.compile(rb"\n[ \t]*+\n(?=%s*?%s#[ \t]*newdoc[\s=])" % (_COMMENT_OR_BLANK, _BOM))
# These two start with their literal, which makes the search fast, and then look back at what precedes it.
_DECLARATION = re.compile(r"#(?<![^\n\ufeff]#)[ \t]*global\.Entity[ \t]*=(.*)")
_ENTITY = re.compile(r"Entity=(?<=[\t|]Entity=)([^\t\n]*+)(?!\t)")
_OPENER = re.compile(r"\(([^()|\s]+)")


@dataclass(frozen=True)
class Slice:
    """One document of a file."""

    path: Path
    id: str
    """In NFC. A document with none is named after the file."""
    line: int
    start: int
    stop: int
    declaration: str | None
    """The `global.Entity` that it inherits from an earlier document."""
    digest: str
    recording: str | None = None

    @property
    def size(self) -> int:
        return self.stop - self.start

    def read(self, nfc: bool = True) -> Document:
        with self.path.open("rb") as file:
            file.seek(self.start)
            content = _header(self.declaration) + file.read(self.stop - self.start)
        if hashlib.sha256(content).hexdigest() != self.digest:
            raise InputError(self.path, "it changed while it was being read. Run the command again.")
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")
        lines = enumerate((line.removesuffix("\n") for line in text), self.line - bool(self.declaration))
        (document,) = without_faults(scan_lines(lines, self.path, nfc), self.path)
        return replace(document, id=self.id)


def _header(declaration: str | None) -> bytes:
    return f"# global.Entity = {declaration}\n".encode() if declaration else b""


def index_corefud(path: Path, with_entities: bool = True) -> Iterator[tuple[Slice, set[str]]]:
    """Each document, with the ids of its entities. The file must be UTF-8, as `survey` checks."""
    line, start, declared = 1, 0, None
    for number, content in enumerate(_documents(path), 1):
        searchable = _with_line_feeds(content)
        text, head = searchable.decode(), _COMMENTS.match(searchable)
        assert head
        first = Sentence((), comments=tuple(head[0].decode().replace("\ufeff", "").split("\n")))
        name, stop = document_name(first.get("newdoc id"), path, number), start + len(content)
        inherited = None if first.get("global.Entity") else declared
        declared = [declared, *map(str.strip, _DECLARATION.findall(text))][-1]
        digest = hashlib.sha256(_header(inherited) + content).hexdigest()
        entities = _entities(text, declared or "") if with_entities else set()
        yield Slice(path, name, line, start, stop, inherited, digest, first.get("recording")), entities
        line, start = line + text.count("\n"), stop


def _documents(path: Path) -> Iterator[bytes]:
    """Each ends with the blank line after its last sentence. Searching is far quicker than reading lines."""
    rest = b""
    with path.open("rb") as file:
        while block := file.read(max(_BLOCK, len(rest))):
            rest, start = rest + block, 0
            searchable = _with_line_feeds(rest)
            for found in _BREAK.finditer(searchable):
                if not _COMMENTS.fullmatch(searchable, start, found.end()):
                    yield rest[start : found.end()]
                    start = found.end()
            rest = rest[start:]
    if not _COMMENTS.fullmatch(_with_line_feeds(rest) + b"\n"):
        yield rest


def _with_line_feeds(content: bytes) -> bytes:
    """Every byte keeps its place."""
    return content.replace(b"\r\n", b" \n").replace(b"\r", b"\n") if b"\r" in content else content


def _entities(text: str, declaration: str) -> set[str]:
    place = next((place for place, name in enumerate(declaration.split("-")) if name in ID_FIELDS), 0)
    openers = (opener.split("-") for opener in _OPENER.findall(" ".join(_ENTITY.findall(text))))
    return {cells[min(place, len(cells) - 1)].partition("[")[0] for cells in openers}
