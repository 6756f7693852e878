"""Where each document lies in a corpus and in its ledger, so that a large review opens at once.

A small file is read whole. A large one is only searched for its document ids, and read a document at a time.
"""

import csv
import io
import mmap
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from asrcoref.core.document import Document, Sentence, comment_key
from asrcoref.core.errors import InputError
from asrcoref.corpus.files import as_file
from asrcoref.files.tables import FORMULA
from asrcoref.formats.corpora import corefud, corpus_format
from asrcoref.formats.corpora.corefud.reader import document_name, named_documents, scan_lines, without_faults
from asrcoref.projection.ledger import LedgerRow, ledger_by_document, read_ledger

# About 15,000 words, which take a tenth of a second to read.
SMALL_BYTES = 1 << 20
_ROWS_OF_ONE_DOCUMENT = re.compile(rb"([^\t\n]*+)\t.*+(?:\n\1\t.*+)*+\n?")
_COMMENTS = re.compile(rb"(?:(?:\xef\xbb\xbf)?(?:#.*+|[ \t\r]*+)\n)*+")


@dataclass(frozen=True, slots=True)
class Listed:
    read: Callable[[], Document]
    recording: str | None


def list_documents(files: Sequence[Path], nfc: bool = False) -> dict[str, Listed]:
    """By name, in the order of the files."""
    is_corefud = all(file.is_file() and corpus_format(file) is corefud.FORMAT for file in files)
    if not is_corefud or sum(file.stat().st_size for file in files) <= SMALL_BYTES:
        with as_file(files) as whole:
            documents = dict(named_documents(whole, nfc))
        return {
            name: Listed(partial(documents.__getitem__, name), document.get("recording"))
            for name, document in documents.items()
        }
    listed: dict[str, Listed] = {}
    for file in files:
        for name, line, entry in _search(file, nfc):
            if listed.setdefault(name, entry) is not entry:
                raise InputError(file, f"an earlier document is called {name} too. Rename one.", line)
    return listed


def _search(file: Path, nfc: bool) -> Iterator[tuple[str, int, Listed]]:
    with _mapped(file) as data:
        starts = sorted({0, *(_sentence_start(data, at) for at, _ in _comments(data, "newdoc"))})
        declarations = list(_comments(data, "global.Entity"))[::-1]
        line, declared = 1, ""
        for number, (start, stop) in enumerate(zip(starts, [*starts[1:], len(data)], strict=True), 1):
            while declarations and declarations[-1][0] < start:
                declared = declarations.pop()[1]
            content = data[start:stop]
            head = _COMMENTS.match(content)
            first = Sentence((), comments=tuple(_text(head[0] if head else b"").split("\n")))
            name = document_name(first.get("newdoc id"), file, number)
            read = partial(_read, file, range(start, stop), line, declared, name, nfc)
            yield name, line, Listed(read, first.get("recording"))
            line += content.count(b"\n")


def _comments(data: mmap.mmap, key: str) -> Iterator[tuple[int, str]]:
    """Each comment whose key begins with that word, and where it starts."""
    at = data.find(key.encode(), 0)
    while at >= 0:
        start, stop = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at) % (len(data) + 1)
        line = _text(data[start:stop])
        if line.startswith("#") and comment_key(line).partition(" ")[0] == key:
            yield start, line
        at = data.find(key.encode(), stop)


def _sentence_start(data: mmap.mmap, at: int) -> int:
    """Back over comments and blank lines, to the end of the last word's line."""
    while at and _COMMENTS.fullmatch(data[(before := data.rfind(b"\n", 0, at - 1) + 1) : at]):
        at = before
    return at


def _text(content: bytes) -> str:
    """Bytes that are not UTF-8 are reported when their document is read."""
    return content.decode(errors="replace").replace("\ufeff", "")


def _read(file: Path, span: range, line: int, declared: str, name: str, nfc: bool) -> Document:
    content = _bytes(file, span)
    try:
        rows = [row.removesuffix("\n") for row in io.StringIO(content.decode(), newline=None)]
    except UnicodeDecodeError as error:
        line += content.count(b"\n", 0, error.start)
        raise InputError(file, "this is not UTF-8 text. Save the file as UTF-8.", line) from None
    lines = [(line, declared), *enumerate(rows, line)]
    documents = list(without_faults(scan_lines(lines, file, nfc), file))
    if len(documents) != 1:
        raise InputError(file, f"{name} cannot be read alone. `asrcoref validate` may tell why.", line)
    return replace(documents[0], id=documents[0].id or name)


def list_rows(ledger: Path) -> Callable[[str], list[LedgerRow]]:
    """A function from a document's name to its rows."""
    if not (ledger.is_file() and ledger.stat().st_size > SMALL_BYTES and _is_as_written(ledger)):
        rows = ledger_by_document(ledger)
        return lambda name: rows.get(name, [])
    spans: dict[str, list[range]] = {}
    with _mapped(ledger) as data:
        header = data.readline()
        for match in _ROWS_OF_ONE_DOCUMENT.finditer(data, len(header)):
            name = "".join(next(csv.reader([_text(match[1])], delimiter="\t"))).strip()
            name = name.removeprefix("'") if FORMULA.match(name) else name
            spans.setdefault(unicodedata.normalize("NFC", name), []).append(range(*match.span()))
    return lambda name: [row for span in spans.get(name, ()) for row in _rows(ledger, header, span)]


def _is_as_written(ledger: Path) -> bool:
    """A spreadsheet may have changed its delimiter, or the order of its columns."""
    start = b"document\t"
    return _bytes(ledger, range(len(start))) == start


def _rows(ledger: Path, header: bytes, span: range) -> list[LedgerRow]:
    with TemporaryDirectory() as scratch:
        (part := Path(scratch, "ledger.tsv")).write_bytes(header + _bytes(ledger, span))
        try:
            return list(read_ledger(part))
        except InputError as error:
            skipped = _bytes(ledger, range(len(header), span.start)).count(b"\n")
            raise InputError(ledger, error.message, error.line and error.line + skipped) from None


def _bytes(file: Path, span: range) -> bytes:
    with file.open("rb") as stream:
        stream.seek(span.start)
        return stream.read(len(span))


@contextmanager
def _mapped(file: Path) -> Iterator[mmap.mmap]:
    if not file.stat().st_size:
        raise InputError(file, "it holds no sentence. Give a CorefUD file.")
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data
