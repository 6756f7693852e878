"""The table that says which recording holds each document, where, and in which split it goes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from asrcoref.core.errors import InputError, StrPath
from asrcoref.files.tables import read_table
from asrcoref.formats.times import parse_seconds


@dataclass(frozen=True, slots=True)
class ManifestRow:
    recording: str
    start: float | None
    end: float | None
    split: str
    line: int


def read_manifest(
    path: StrPath, required: Sequence[str] = ("document", "recording")
) -> dict[str, ManifestRow]:
    """The rows by document id, in NFC."""
    rows: dict[str, ManifestRow] = {}
    for line, cells in read_table(path, required):
        document = unicodedata.normalize("NFC", cells["document"])
        if not document:
            raise InputError(path, "the document is missing. Fill it in, or remove the row.", line)
        if document in rows:
            message = f"{document} is already on line {rows[document].line}. Keep one row for it."
            raise InputError(path, message, line)
        start, end = (_time(path, line, column, cells.get(column, "")) for column in ("start", "end"))
        if start is not None and end is not None and end <= start:
            raise InputError(path, f"the end ({end:g} s) must come after the start ({start:g} s).", line)
        rows[document] = ManifestRow(cells.get("recording", ""), start, end, cells.get("split", ""), line)
    return rows


def _time(path: StrPath, line: int, column: str, text: str) -> float | None:
    if not text:
        return None
    if re.fullmatch(r"[1-9]\d?,\d{3}", text):
        remedy = f"Write {text.replace(',', '')} or {text.replace(',', '.')}"
        raise InputError(path, f"the comma in the {column} '{text}' is ambiguous. {remedy}.", line)
    # French spreadsheets group thousands with a space.
    seconds = parse_seconds(re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", text))
    if seconds is None:
        raise InputError(path, f"the {column} '{text}' is not a time. Write 83.5 (seconds) or 1:23.5.", line)
    return seconds
