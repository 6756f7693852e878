"""CSV and TSV, safe to open in a spreadsheet and readable after one has saved them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TextIO

from asrcoref.core.errors import InputError, StrPath
from asrcoref.files.plain import MAX_LINE_CHARACTERS, read_lines

# A spreadsheet runs a cell that starts so (`-vous` too) as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@]")

BYTE_ORDER_MARK = "\ufeff"
"""Without it at the start of a CSV file, Excel garbles accents."""


def table_writer(
    file: TextIO, header: Sequence[str] | None, delimiter: str = "\t"
) -> Callable[[Iterable[object]], None]:
    """Write the header, if there is one, and return a function that writes one row."""
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")

    def write(row: Iterable[object]) -> None:
        writer.writerow(f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row)

    if header:
        write(header)
    return write


def read_table(
    path: StrPath, required: Sequence[str], *, is_quoted: bool = True, as_written: str | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with its line number.

    The header is the first line that names the required columns, which also settles the delimiter.
    The column `as_written` keeps the spaces round its cells.
    """
    lines = read_lines(path)
    start, delimiter, header = _find_header(path, lines, required)
    # csv takes spaces before a quoted cell, but not after it.
    padding = re.compile(f'(?<=") +(?={re.escape(delimiter)}|$)')
    rows = (padding.sub("", line) + "\n" for _, line in lines)
    quote = '"' if is_quoted else None
    # A cell may hold a whole unpunctuated transcript. The limit is the process's, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    reader = csv.reader(rows, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells = [_unguarded(cell.strip()) for cell in row]
            if any(cells[len(header) :]):
                message = f"more cells than the header has. Quote the values that hold '{delimiter}'."
                raise InputError(path, message, start + reader.line_num)
            if any(cells):
                named = dict(zip(header, cells + [""] * len(header), strict=False))
                spaced = {name: cell for name, cell in zip(header, row, strict=False) if name == as_written}
                yield start + reader.line_num, named | spaced
    except csv.Error as error:
        raise InputError(path, f"not a table ({error}). Check its quotes.", start + reader.line_num) from None


def _find_header(
    path: StrPath, lines: Iterator[tuple[int, str]], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    for number, line in lines:
        for delimiter in ",;\t|":
            header = [cell.strip().strip('"').strip().lower() for cell in line.split(delimiter)]
            if set(required) <= set(header):
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise InputError(path, f"two columns are named '{twice[0]}'. Remove one.", number)
                return number, delimiter, header
    raise InputError(path, f"no header. One line must name the columns {', '.join(required)}.", 1)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
