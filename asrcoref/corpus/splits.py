"""Assign documents to splits, and write a file for each split."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from asrcoref.document import Document
from asrcoref.errors import AsrcorefError, InputError, StrPath
from asrcoref.formats.corefud_reader import read_corefud
from asrcoref.formats.corefud_writer import CorefudWriter
from asrcoref.formats.files import refuse_overwriting, write_whole
from asrcoref.formats.manifest import read_manifest

UNASSIGNED = "unassigned"
USUAL_SPLITS = ("train", "dev", "test")
_NAME = re.compile(r"\w[\w.-]{0,99}")


def named_documents(path: StrPath, nfc: bool = False) -> Iterator[tuple[str, Document]]:
    """Each document with its id in NFC. One that has none is named after the file."""
    seen: dict[str, int] = {}
    for number, document in enumerate(read_corefud(path, nfc=nfc), 1):
        name = document.id or Path(path).stem + (f"-{number}" if number > 1 else "")
        name, line = unicodedata.normalize("NFC", name), document.sentences[0].lines.start
        if name in seen:
            raise InputError(path, f"the document {name} is already on line {seen[name]}. Rename one.", line)
        seen[name] = line
        yield name, replace(document, id=document.id or name)


def split_in_name(path: StrPath) -> str | None:
    return next((part for part in reversed(re.split("[-_.]", Path(path).stem)) if part in USUAL_SPLITS), None)


def splits_like(paths: Sequence[StrPath]) -> dict[str, str]:
    """Follow another corpus, whose `fr_ancor-corefud-dev.conllu` defines the split `dev`."""
    assignment: dict[str, str] = {}
    for path in paths:
        split = split_in_name(path) or Path(path).stem
        for name, document in named_documents(path):
            if assignment.setdefault(name, split) != split:
                message = f"the document {name} is also in {assignment[name]}. Keep it in one split."
                raise InputError(path, message, document.sentences[0].lines.start)
    return assignment


def splits_from_manifest(path: StrPath) -> dict[str, str]:
    rows = {name: row for name, row in read_manifest(path, ("document", "split")).items() if row.split}
    for row in rows.values():
        if not _NAME.fullmatch(row.split):
            raise InputError(path, f"'{row.split}' cannot name a file. Use a word such as train.", row.line)
    return {name: row.split.lower() for name, row in rows.items()}


def splits_by_ratio(
    path: StrPath, shares: Mapping[str, float], seed: int = 0, by_recording: bool = False
) -> dict[str, str]:
    """Share out the documents, or their recordings. The order of the file makes no difference."""
    groups = {
        name: (document.sentences[0].get("recording") if by_recording else None) or name
        for name, document in named_documents(path)
    }
    try:
        return share_out(groups, shares, seed)
    except ValueError as error:
        raise InputError(path, str(error)) from None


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


def write_splits(
    path: StrPath, assignment: Mapping[str, str], folder: StrPath, protected: Sequence[StrPath] = ()
) -> dict[str, list[str]]:
    """Write `folder/SPLIT.conllu`, and return the documents of each. Those with none go to `unassigned`."""
    written: dict[str, list[str]] = {}
    writers: dict[str, CorefudWriter] = {}
    with ExitStack() as stack:
        for name, document in named_documents(path):
            split = assignment.get(name, UNASSIGNED)
            if split not in writers:
                target = Path(folder, f"{split}.conllu")
                if not _NAME.fullmatch(split):
                    raise AsrcorefError(f"'{split}' cannot name a split. Use a word such as train.")
                refuse_overwriting([target], [path, *protected])
                writers[split] = CorefudWriter(stack.enter_context(write_whole(target)))
            writers[split].write(document)
            written.setdefault(split, []).append(name)
    return written
