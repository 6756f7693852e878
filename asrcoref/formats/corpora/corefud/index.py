"""Where each document lies in a CorefUD file, so that one can be read, or known unchanged, alone."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from asrcoref.core.conllu.brackets import ID_FIELDS
from asrcoref.core.conllu.reading import without_faults
from asrcoref.core.document import Document, Sentence, comment_key
from asrcoref.core.errors import InputError
from asrcoref.formats.corpora.corefud.reader import document_name, scan_lines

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


@dataclass
class _Found:
    line: int
    start: int
    declaration: str | None
    name: str = ""
    lines: list[str] = field(default_factory=list)
    entities: set[str] = field(default_factory=set)


def index_corefud(path: Path, with_entities: bool = True) -> Iterator[tuple[Slice, set[str]]]:
    """Each document, with the ids of its entities. The file must be UTF-8, as `survey` checks."""
    for number, found in enumerate(_documents(path, with_entities), 1):
        content = "".join(found.lines).encode()
        name = document_name(found.name, path, number)
        digest = hashlib.sha256(_header(found.declaration) + content).hexdigest()
        stop = found.start + len(content)
        comments = takewhile(lambda line: line[0] not in "0123456789", found.lines)
        recording = Sentence((), comments=tuple(line.lstrip("\ufeff") for line in comments)).get("recording")
        text = Slice(path, name, found.line, found.start, stop, found.declaration, digest, recording)
        yield text, found.entities


def _documents(path: Path, with_entities: bool) -> Iterator[_Found]:
    found, declared, id_field = _Found(1, 0, None), None, 0
    body = 0  # The lines of `found` up to the blank one after its last sentence.
    in_sentence = False
    with path.open(encoding="utf-8", newline="") as file:
        for raw in file:
            if in_sentence and not with_entities and raw[0] in "123456789":
                found.lines.append(raw)
                continue
            line = raw.lstrip("\ufeff")
            if not line.strip():
                body, in_sentence = len(found.lines) + 1 if in_sentence else body, False
            elif line[0] != "#" or in_sentence:
                in_sentence = True
                if with_entities and "Entity=" in line:
                    for opener in _OPENER.findall(line[line.rindex("Entity=") :]):
                        cells = opener.split("-")
                        found.entities.add(cells[min(id_field, len(cells) - 1)].partition("[")[0])
            elif (key := comment_key(line)).partition(" ")[0] == "newdoc":
                if body:
                    found.lines, comments = found.lines[:body], found.lines[body:]
                    yield found
                    start = found.start + len("".join(found.lines).encode())
                    is_own = any(comment_key(c.lstrip("\ufeff")) == "global.Entity" for c in comments)
                    found, body = (
                        _Found(found.line + body, start, None if is_own else declared, "", comments),
                        0,
                    )
                found.name = line.partition("=")[2].strip() if key == "newdoc id" else found.name
            elif key == "global.Entity":
                declared = line.partition("=")[2].strip()
                id_field = next((i for i, name in enumerate(declared.split("-")) if name in ID_FIELDS), 0)
                found.declaration = found.declaration if body else None
            found.lines.append(raw)
    if body or in_sentence:
        yield found
