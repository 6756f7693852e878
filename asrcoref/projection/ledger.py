"""The ledger: one row for each source mention, with what became of it."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from os import PathLike
from typing import TextIO

from asrcoref.core.errors import ArgumentError, InputError, StrPath
from asrcoref.files.plain import write_whole
from asrcoref.files.tables import read_table, table_writer

FORMAT_VERSION = 1
PREDICTED, SECOND_CHOICE, RELINKED = "predicted", "second-choice", "reviewer-relinked"
"""The reasons of a resolver's mention: `predicted second-choice:0.31:SENTENCE:SPAN`, or `…:0.31:new`."""
DOUBTFUL = 0.97
"""A mention whose confidence is lower is doubtful, in the report as in the review queue."""


class Fate(StrEnum):
    """What became of a source mention: it kept its words, changed them, joined another, or was lost."""

    EXACT = "exact"
    ADJUSTED = "adjusted"
    MERGED = "merged"
    DROPPED = "dropped"


@dataclass(frozen=True, slots=True)
class LedgerRow:
    """What became of one source mention.

    Spans are word ids such as `3-5,8`. A merged mention's target is that of the mention that stayed.
    """

    document: str
    mention: str
    entity: str
    source_sentence: str
    source_span: str
    source_text: str
    target_sentence: str
    target_span: str
    target_text: str
    fate: Fate
    reason: str
    confidence: float


Rows = Sequence[LedgerRow]
Ledger = StrPath | Iterable[LedgerRow]


def dropped(row: LedgerRow, reason: str) -> LedgerRow:
    """For a mention that a later stage removes."""
    lost = replace(row, target_sentence="", target_span="", target_text="")
    return replace(lost, fate=Fate.DROPPED, reason=reason, confidence=0.0)


COLUMNS = tuple(field.name for field in fields(LedgerRow))


def ledger_writer(file: TextIO) -> Callable[[LedgerRow], None]:
    write = table_writer(file, (*COLUMNS, "format_version"))
    # Projection's confidences have two decimals, and a resolver's four.
    return lambda row: write(
        (*(getattr(row, c) for c in COLUMNS[:-1]), f"{row.confidence:.4f}".removesuffix("00"), FORMAT_VERSION)
    )


def read_ledger(path: StrPath) -> Iterator[LedgerRow]:
    """Yield the rows of a ledger: one for each source mention, with what became of it."""
    for line, cells in read_table(path, COLUMNS):
        if (version := cells.get("format_version") or "1") != str(FORMAT_VERSION):
            raise InputError(
                path, f"its format is version '{version}', not one of ours. Upgrade asrcoref.", line
            )
        try:
            fate, confidence = Fate(cells["fate"]), float(cells["confidence"].replace(",", "."))
        except ValueError as error:
            raise InputError(path, f"not a row of a ledger ({error}). Project again.", line) from None
        # Most cells repeat, and a release's whole ledger is held at once.
        texts = {name: sys.intern(cells[name]) for name in COLUMNS if name not in ("fate", "confidence")}
        yield LedgerRow(**texts, fate=fate, confidence=confidence)


def write_ledger(rows: Iterable[LedgerRow], path: StrPath) -> Counter[str]:
    """And count the fates."""
    fates: Counter[str] = Counter()
    with write_whole(path) as file:
        record = ledger_writer(file)
        for row in rows:
            record(row)
            fates[row.fate] += 1
    return fates


def ledger_by_document(
    ledger: Ledger | None, wanted: Callable[[str], bool] = bool
) -> dict[str, list[LedgerRow]]:
    rows: dict[str, list[LedgerRow]] = {}
    for row in read_ledger(ledger) if isinstance(ledger, str | PathLike) else ledger or ():
        if not isinstance(row, LedgerRow):
            raise ArgumentError.expected("a ledger: a path, or LedgerRows", row)
        if wanted(name := unicodedata.normalize("NFC", row.document)):
            rows.setdefault(name, []).append(row)
    return rows
