"""The names of splits, and the draw that shares documents out among them."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from asrcoref.core.errors import InputError, StrPath
from asrcoref.formats.manifest import read_manifest

log = logging.getLogger(__name__)

UNASSIGNED = "unassigned"
USUAL_SPLITS = ("train", "dev", "test")
SPLIT_NAME = re.compile(r"\w[\w.-]{0,99}")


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


def share_out(groups: Mapping[str, str], shares: Mapping[str, float], seed: int) -> dict[str, str]:
    """The split of each document. Those of one group stay together."""
    order = sorted(
        set(groups.values()), key=lambda group: hashlib.sha256(f"{seed} {group}".encode()).digest()
    )
    shares = {split: share for split, share in shares.items() if share > 0}
    if len(order) < len(shares):
        unit = "documents" if len(order) == len(groups) else "recordings"
        raise ValueError(f"{len(order)} {unit} cannot fill {len(shares)} splits. Ask for fewer.")
    # Each split gets one, and each further one goes to the split that is furthest below its share.
    counts, scale = Counter(shares.keys()), len(order) / sum(shares.values())
    for _ in range(len(order) - len(shares)):
        counts[max(shares, key=lambda split: shares[split] * scale - counts[split])] += 1
    splits = dict(zip(order, counts.elements(), strict=True))
    return {name: splits[group] for name, group in groups.items()}
