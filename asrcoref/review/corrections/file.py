"""The corrections file: a table with a line for each thing that a reviewer did, in order."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from asrcoref.errors import InputError
from asrcoref.formats.files import write_whole
from asrcoref.formats.tables import read_table, table_writer
from asrcoref.review.corrections.anchors import Anchor

FORMAT_VERSION = 1
COLUMNS = ("action", "words", "target", "detail", "format_version")
_WITHDRAWN = "withdrawn "


class Action(StrEnum):
    ADD = "add"
    DELETE = "delete"
    MOVE = "move"
    HEAD = "head"
    LINK = "link"
    UNLINK = "unlink"
    MERGE = "merge"
    SPLIT = "split"
    JOIN = "join"
    ACCEPT = "accept"
    SIGN_OFF = "sign-off"

    @property
    def needs_target(self) -> bool:
        return self in (Action.MOVE, Action.HEAD, Action.LINK, Action.MERGE)

    @property
    def is_edit(self) -> bool:
        return self not in (Action.ACCEPT, Action.SIGN_OFF)


@dataclass(frozen=True, slots=True)
class Correction:
    action: Action
    words: Anchor | None = None
    target: Anchor | None = None
    detail: str = ""
    """The fingerprint of what was accepted or signed off, or the ledger's id of a restored mention."""
    is_withdrawn: bool = False
    line: int = field(default=0, compare=False)


def read_corrections(path: Path) -> list[Correction]:
    """Nothing, if there is no such file."""
    if not path.exists():
        return []
    return [_correction(path, line, cells) for line, cells in read_table(path, COLUMNS)]


def write_corrections(corrections: Iterable[Correction], path: Path) -> None:
    with write_whole(path) as file:
        write = table_writer(file, COLUMNS)
        for c in corrections:
            anchors = (str(anchor or "") for anchor in (c.words, c.target))
            write((_WITHDRAWN * c.is_withdrawn + c.action, *anchors, c.detail, FORMAT_VERSION))


def check_version(path: Path, line: int, version: str, ours: int) -> None:
    if not version:
        raise InputError(path, f"the format_version is missing. Write {ours} there.", line)
    # A spreadsheet may show the number with decimals.
    if not re.fullmatch(rf"{ours}([.,]0*)?", version):
        raise InputError(path, f"its format is version '{version}', not one of ours. Upgrade asrcoref.", line)


def _correction(path: Path, line: int, cells: dict[str, str]) -> Correction:
    name = " ".join(cells["action"].lower().split())
    if name.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        raise InputError(path, "a merge conflict. Delete its marker lines, and keep both sides.", line)
    check_version(path, line, cells["format_version"], FORMAT_VERSION)
    try:
        action = Action(name.removeprefix(_WITHDRAWN))
    except ValueError:
        raise InputError(
            path, f"'{name}' is not an action. Write one of {', '.join(Action)}.", line
        ) from None

    def anchor(column: str, is_needed: bool) -> Anchor | None:
        if not cells[column] and not is_needed:
            return None
        try:
            return Anchor.parse(unicodedata.normalize("NFC", cells[column]))
        except ValueError:
            message = f"the column '{column}' must mark words in their context, as in `voit [le chat] qui`."
            raise InputError(path, message, line) from None

    words, target = anchor("words", action != Action.SIGN_OFF), anchor("target", action.needs_target)
    return Correction(action, words, target, cells["detail"], name.startswith(_WITHDRAWN), line)
