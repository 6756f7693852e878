"""The corrections file: a table with a line for each thing that a reviewer did, in order."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.files.plain import write_whole
from asrcoref.files.tables import read_table, table_writer
from asrcoref.review.corrections.anchors import Anchor

FORMAT_VERSION = 3
COLUMNS = ("action", "words", "target", "detail", "reviewer", "step", "taken_from", "format_version")
_FIRST_COLUMNS = ("action", "words", "target", "detail", "format_version")
_WITHDRAWN, _UNDONE = "withdrawn ", "undone "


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
    REPLACE = "replace"
    SPEAKER = "speaker"
    TYPE = "type"
    ACCEPT = "accept"
    FOLLOW = "follow"
    SETTLE = "settle"
    SIGN_OFF = "sign-off"

    @property
    def needs_target(self) -> bool:
        return self in (Action.MOVE, Action.HEAD, Action.LINK, Action.MERGE)

    @property
    def is_edit(self) -> bool:
        return self not in (Action.ACCEPT, Action.FOLLOW, Action.SETTLE, Action.SIGN_OFF)


@dataclass(frozen=True, slots=True)
class Correction:
    action: Action
    words: Anchor | None = None
    target: Anchor | None = None
    detail: str = ""
    """The new words, speaker or type; the ledger's id of a restored mention; the fingerprint of what was
    accepted, followed or signed off; or the name of a difference and the reviewer for whom it was settled.

    After a sign-off's fingerprint stands the version of asrcoref that made it, unless that was the first.
    After that of a sentence that a sheet accepted stands what later imports need to know.
    """
    is_withdrawn: bool = False
    line: int = field(default=0, compare=False)
    reviewer: str = ""
    """Who made it, or withdrew it. It is empty if they gave no name."""
    step: str = ""
    """The review page's name for the key or click that wrote this line. One undo takes back a whole step."""
    is_undone: bool = False
    taken_from: str = ""
    """In a settlement, the reviewer whose work this line brings in. It is made anew when that changes."""

    @property
    def content(self) -> tuple[object, ...]:
        """What it asks for, whoever asked."""
        return self.action, self.words, self.target, self.detail


def read_corrections(path: Path) -> list[Correction]:
    """Those that have not been undone. Nothing, if there is no such file."""
    return [correction for correction in read_history(path) if not correction.is_undone]


def read_history(path: Path) -> list[Correction]:
    """Every line, with those that are kept only so that they can be redone."""
    if not path.exists():
        return []
    return [_correction(path, line, cells) for line, cells in read_table(path, _FIRST_COLUMNS)]


def reviewer_name(given: str) -> str:
    """As it reads back from a file."""
    printable = "".join(own if own.isprintable() else " " for own in given)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def write_corrections(corrections: Iterable[Correction], path: Path) -> None:
    with write_whole(path) as file:
        write = table_writer(file, COLUMNS)
        for c in corrections:
            anchors = (str(anchor or "") for anchor in (c.words, c.target))
            action = _UNDONE * c.is_undone + _WITHDRAWN * c.is_withdrawn + c.action
            write((action, *anchors, c.detail, c.reviewer, c.step, c.taken_from, FORMAT_VERSION))


def check_version(path: Path, line: int, version: str, ours: int) -> None:
    """Every version up to ours is read."""
    if not version:
        raise InputError(path, f"the format_version is missing. Write {ours} there.", line)
    # A spreadsheet may show the number with decimals.
    if not re.fullmatch(rf"[1-{ours}]([.,]0*)?", version):
        raise InputError(path, f"its format is version '{version}', not one of ours. Upgrade asrcoref.", line)


def _correction(path: Path, line: int, cells: dict[str, str]) -> Correction:
    name = " ".join(cells["action"].lower().split())
    if name.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        raise InputError(path, "a merge conflict. Delete its marker lines, and keep both sides.", line)
    check_version(path, line, cells["format_version"], FORMAT_VERSION)
    is_undone, name = name.startswith(_UNDONE), name.removeprefix(_UNDONE)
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

    words = anchor("words", action not in (Action.FOLLOW, Action.SIGN_OFF))
    target = anchor("target", action.needs_target)
    author = reviewer_name(cells.get("reviewer", "")), cells.get("step", "")
    is_withdrawn = name.startswith(_WITHDRAWN)
    taken_from = cells.get("taken_from", "")
    return Correction(
        action, words, target, cells["detail"], is_withdrawn, line, *author, is_undone, taken_from
    )
