"""The names of splits, and the rules that say which one a document goes to."""

import logging
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from asrcoref.core.errors import InputError, StrPath
from asrcoref.files.settings import Files, Section
from asrcoref.formats.manifest import read_manifest

log = logging.getLogger(__name__)

UNASSIGNED = "unassigned"
USUAL_SPLITS = ("train", "dev", "test")
SPLIT_NAME = re.compile(r"\w[\w.-]{0,99}")
HUMAN_SUFFIX = "-human"
"""`dev-human` holds the human transcripts of the documents of `dev`."""


def _not_reserved(name: str) -> str:
    if name.endswith(HUMAN_SUFFIX):
        raise ValueError(f"a name that ends in {HUMAN_SUFFIX} is kept for a human subset. Choose another")
    return name


SplitName = Annotated[str, Field(pattern=f"^{SPLIT_NAME.pattern}$"), AfterValidator(_not_reserved)]


class SplitSettings(Section):
    like: Files = ()
    ratio: dict[SplitName, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = Field(default_factory=dict)
    seed: int = 0
    by_recording: bool = False


def split_in_name(path: StrPath) -> str | None:
    """CRAC's shared tasks call their smaller sets `minidev` and `minitest`."""
    parts = (part.removeprefix("mini") for part in reversed(re.split("[-_.]", Path(path).stem)))
    return next((part for part in parts if part in USUAL_SPLITS), None)


def splits_by_name(files: Iterable[Path]) -> dict[Path, str]:
    """A file whose name has no split goes to train. That is said, for it may be meant for testing."""
    named = {file: split_in_name(file) for file in files}
    if unnamed := [file for file, split in named.items() if not split]:
        log.log(
            logging.WARNING if len(named) > 1 else logging.INFO,
            "The documents of %s%s go to train, for there is no train, dev or test in the name. "
            "The manifest's column `split`, or the recipe's [split], can put them elsewhere.",
            unnamed[0].name,
            f" and {len(unnamed) - 1:,} more" * (len(unnamed) > 1),
        )
    return {file: split or "train" for file, split in named.items()}


def splits_from_manifest(path: StrPath) -> dict[str, str]:
    rows = {name: row for name, row in read_manifest(path, ("document", "split")).items() if row.split}
    for row in rows.values():
        if not SPLIT_NAME.fullmatch(row.split):
            raise InputError(path, f"'{row.split}' cannot name a file. Use a word such as train.", row.line)
    return {name: row.split.lower() for name, row in rows.items()}


def splits_like(files: Iterable[Path], documents_in: Callable[[Path], Iterable[str]]) -> dict[str, str]:
    splits: dict[str, str] = {}
    for file in files:
        if not SPLIT_NAME.fullmatch(split := split_in_name(file) or file.stem):
            raise InputError(file, f"'{split}' cannot name a split. Rename it, as in train.conllu.")
        for name in documents_in(file):
            if splits.setdefault(name, split) != split:
                raise InputError(
                    file, f"the document {name} is also in {splits[name]}. Keep it in one split."
                )
    return splits
