"""Where each document's rows lie in a large ledger, so that a review opens at once."""

import csv
import mmap
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from asrcoref.core.errors import InputError
from asrcoref.files.tables import FORMULA
from asrcoref.projection.ledger import LedgerRow, ledger_by_document, read_ledger

# About 15,000 words, which take a tenth of a second to read.
SMALL_BYTES = 1 << 20
_START = b"document\t"
_ROWS_OF_ONE_DOCUMENT = re.compile(rb"([^\t\n]*+)\t.*+(?:\n\1\t.*+)*+\n?")


def list_rows(ledger: Path) -> Callable[[str], list[LedgerRow]]:
    """A function from a document's name to its rows."""
    is_large = ledger.is_file() and ledger.stat().st_size > SMALL_BYTES
    # A spreadsheet may have changed its delimiter, or the order of its columns.
    if not (is_large and _bytes(ledger, range(len(_START))) == _START):
        rows = ledger_by_document(ledger)
        return lambda name: rows.get(name, [])
    spans: dict[str, list[range]] = {}
    with ledger.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        header = data.readline()
        for match in _ROWS_OF_ONE_DOCUMENT.finditer(data, len(header)):
            name = "".join(next(csv.reader([match[1].decode(errors="replace")], delimiter="\t"))).strip()
            name = name.removeprefix("'") if FORMULA.match(name) else name
            spans.setdefault(unicodedata.normalize("NFC", name), []).append(range(*match.span()))
    return lambda name: [row for span in spans.get(name, ()) for row in _rows(ledger, header, span)]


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
