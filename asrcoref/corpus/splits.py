"""The names of splits, and the rules that say which one a document goes to."""

import logging
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, TypeVar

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
_SAID = {
    "train": re.compile("(mini)?train(ing)?(set|data)?|apprentissage"),
    "dev": re.compile("(mini)?(dev(el(opp?e?ment)?)?|val(id(ation)?)?)(set|data)?"),
    "test": re.compile("(mini)?test(s|ing)?(set|data)?"),
}

Member = TypeVar("Member")


def _not_reserved(name: str) -> str:
    if name.endswith(HUMAN_SUFFIX):
        raise ValueError(f"a name that ends in {HUMAN_SUFFIX} is kept for a human subset. Choose another")
    return name


SplitName = Annotated[str, Field(pattern=f"^{SPLIT_NAME.pattern}$"), AfterValidator(_not_reserved)]


class SplitSettings(Section):
    like: Files = ()
    ratio: dict[SplitName, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = Field(default_factory=dict)
    seed: int = 0
    by_recording: bool | None = None
    """Whether a ratio counts recordings. It does, unless they may be shared."""
    allow_shared_recordings: bool = False


def sides(documents: Iterable[tuple[str, Member]]) -> dict[str, list[Member]]:
    """By split, for the leak check. A human subset is on the side of its split."""
    found: dict[str, list[Member]] = {}
    for split, document in documents:
        found.setdefault(split.removesuffix(HUMAN_SUFFIX), []).append(document)
    return found


def split_in_name(path: StrPath) -> str | None:
    """CRAC's shared tasks call their smaller sets `minidev` and `minitest`."""
    parts = (part.removeprefix("mini") for part in reversed(re.split("[-_.]", Path(path).stem.lower())))
    return next((part for part in parts if part in USUAL_SPLITS), None)


def splits_by_name(sources: Iterable[Path]) -> dict[Path, str]:
    """The split that the name of each source says, or else that of its folder. It is empty if unclear.

    A file that says none may be meant for testing. So it goes to train only if no file says any, or if
    it is the one file that is left for train.
    """
    files = list(dict.fromkeys(sources))
    # A folder that holds all the files tells none of them from another.
    are_apart = len({file.parent for file in files}) > 1
    named = {file: _split_meant(file.stem) or _split_meant(file.parent.name * are_apart) for file in files}
    unnamed = [file for file, split in named.items() if not split]
    if len(unnamed) == len(files) or (len(unnamed) == 1 and "train" not in named.values()):
        for file in unnamed[:1]:
            more = f" and {len(unnamed) - 1:,} more" * (len(unnamed) > 1)
            log.info("The documents of %s%s go to train, for no split is in the name.", file.name, more)
        return named | dict.fromkeys(unnamed, "train")
    return named


def _split_meant(name: str) -> str:
    """`val` counts only at the end, for names such as `val-de-loire`."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    words = [*words[-1:], *(word for word in reversed(words) if word != "val")]
    return next((split for word in words for split, names in _SAID.items() if names.fullmatch(word)), "")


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
