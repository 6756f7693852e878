"""The files that chains are written to."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, TextIO

from asrcoref.core.chains import COLUMNS, Chains
from asrcoref.core.errors import StrPath
from asrcoref.files.plain import first_lines, write_whole
from asrcoref.files.tables import BYTE_ORDER_MARK, table_writer
from asrcoref.formats.chains.page import write_page
from asrcoref.formats.chains.playback import address_beside

FORMAT_VERSION = 2
ChainFormat = Literal["json", "csv", "html"]


def write_json(documents: Iterable[Chains], file: TextIO) -> None:
    file.write(f'{{"format_version": {FORMAT_VERSION}, "documents": [')
    for number, document in enumerate(documents):
        file.write(f"{',' * bool(number)}\n{json.dumps(document.to_dict(), ensure_ascii=False)}")
    file.write("\n]}\n")


def holds_chains(path: Path) -> bool:
    """Whether asrcoref wrote it, as JSON or as a table of chains."""
    start = "".join(first_lines(path)[:1])
    return bool(re.match(r'{"format_version": \d+, "documents": \[|document,audio,entity,label,', start))


def write_csv(documents: Iterable[Chains], file: TextIO) -> None:
    file.write(BYTE_ORDER_MARK)
    write = table_writer(file, COLUMNS, ",")
    for document in documents:
        for row in document.rows():
            write(row)


def write_records(
    documents: Iterable[Chains],
    path: StrPath,
    kind: str = "json",
    address_of: Callable[[Chains], str | None] | None = None,
) -> None:
    """`address_of` says where a page finds each audio. By default, a copy may be made beside it."""
    with write_whole(path) as file:
        if kind == "html":
            write_page(documents, file, address_of or (lambda own: address_beside(Path(path), own.audio)))
        else:
            (write_csv if kind == "csv" else write_json)(documents, file)
