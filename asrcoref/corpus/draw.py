"""Draw splits by a ratio. A folder of splits records its draws, so that no document moves."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.errors import InputError
from asrcoref.corpus.leaks import ALLOWING
from asrcoref.corpus.splits import SPLIT_NAME, USUAL_SPLITS, SplitSettings
from asrcoref.files.plain import write_whole
from asrcoref.files.tables import read_table, table_writer
from asrcoref.formats.corpora.corefud.index import index_corefud
from asrcoref.formats.corpora.corefud.reader import survey

log = logging.getLogger(__name__)

ASSIGNMENT = "assignment.tsv"
FORMAT_VERSION = "1"
_COLUMNS = ("document", "group", "split", "draw", "format_version")


class Drawn(NamedTuple):
    group: str
    """What was drawn: the document's recording, or the document itself."""
    split: str


class Assignment:
    """Each ratio and seed has its own draw, so to go back to one brings its splits back."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / ASSIGNMENT
        self._draws: dict[str, dict[str, Drawn]] = {}
        self._is_changed = False
        for line, row in read_table(self._path, _COLUMNS) if self._path.exists() else ():
            if (version := row["format_version"]) != FORMAT_VERSION:
                message = f"its format is version '{version}', not one of ours. Upgrade asrcoref."
                raise InputError(self._path, message, line)
            if not SPLIT_NAME.fullmatch(row["split"]):
                raise InputError(self._path, f"'{row['split']}' cannot name a split. Mend it.", line)
            self._draws.setdefault(row["draw"], {})[row["document"]] = Drawn(row["group"], row["split"])

    def draw(self, recordings: Mapping[str, str], settings: SplitSettings) -> dict[str, str]:
        """The split of each document, given its recording. One that was drawn before keeps its split."""
        by_recording = settings.by_recording
        if by_recording is None:
            by_recording = not settings.allow_shared_recordings
        groups = {name: own if by_recording else name for name, own in recordings.items()}
        shares, total = settings.ratio, sum(settings.ratio.values())
        rule = " ".join(f"{split} {100 * share / total:.4g}%," for split, share in shares.items())
        rule += f" seed {settings.seed}"
        # To allow shared recordings moves nothing, and to forbid them draws anew.
        stricter = f"{rule}, by recording"
        rule = stricter if by_recording else rule
        kept = self._draws.get(rule) or self._draws.get(stricter, {})
        if not self._draws:
            kept = self._taken_over(groups, settings)
        elif not kept:
            log.info("The splits are drawn anew, for their rule is new: %s.", rule)
        splits = _share_out(groups, shares, settings.seed, kept)
        self._note(rule, kept | {name: Drawn(groups[name], split) for name, split in splits.items()})
        return splits

    def follow(self, splits: Mapping[str, str]) -> None:
        """For splits that the user gave, by a manifest or by other files."""
        self._note("as given", {name: Drawn(name, split) for name, split in splits.items()})

    def _note(self, rule: str, drawn: dict[str, Drawn]) -> None:
        self._is_changed = drawn != self._draws.get(rule, {})
        self._draws[rule] = drawn

    def save(self) -> None:
        if self._is_changed:
            with write_whole(self._path) as file:
                write = table_writer(file, _COLUMNS)
                for rule, documents in self._draws.items():
                    for name in sorted(documents):
                        write((name, *documents[name], rule, FORMAT_VERSION))

    def splits(self) -> set[str]:
        """All that the folder has ever had, as far as the record goes."""
        return {own.split for documents in self._draws.values() for own in documents.values()}

    def _taken_over(self, groups: Mapping[str, str], settings: SplitSettings) -> dict[str, Drawn]:
        """From the files of a folder that has no record, unless they plainly follow another rule."""
        shares = settings.ratio
        written = splits_in(self._path.parent, (*shares, *USUAL_SPLITS))
        found = {name: Drawn(groups.get(name, name), split) for name, split in written.items()}
        if settings.by_recording and len(set(found.values())) > len(dict(found.values())):
            return {}
        by_document = {name: own._replace(group=name) for name, own in found.items()}
        if not found.keys() & groups.keys() or not (
            _fits(found, groups, shares) or _fits(by_document, {name: name for name in groups}, shares)
        ):
            return {}
        log.info("The documents of %s keep their splits. Empty it to draw anew.", self._path.parent)
        return {name: own for name, own in found.items() if own.split in shares}


def splits_in(folder: Path, splits: Iterable[str]) -> dict[str, str]:
    """The split of each document that the folder's files of these names hold."""
    found: dict[str, str] = {}
    for split in dict.fromkeys(splits):
        if (file := folder / f"{split}.conllu").is_file():
            survey(file)
            found = {text.id: split for text, _ in index_corefud(file)} | found
    return found


def _fits(found: Mapping[str, Drawn], groups: Mapping[str, str], shares: Mapping[str, float]) -> bool:
    """Whether no split is over its share by more than rounding, and enough is left for the empty ones."""
    present = {own for name, own in found.items() if name in groups}
    counts, known = Counter(own.split for own in present), {own.group for own in found.values()}
    scale = len(known.union(groups.values())) / sum(shares.values())
    is_within = all(split in shares and count <= shares[split] * scale + 1 for split, count in counts.items())
    return is_within and len(shares.keys() - counts.keys()) <= len(set(groups.values()) - known)


def _share_out(
    groups: Mapping[str, str], shares: Mapping[str, float], seed: int, kept: Mapping[str, Drawn]
) -> dict[str, str]:
    """A new document joins its group. The new groups fill the splits that are below their shares."""
    placed = dict(kept.values()) | {groups[name]: own.split for name, own in kept.items() if name in groups}
    present = set(groups.values())
    counts = Counter(placed[group] for group in present & placed.keys())
    order = sorted(present - placed.keys(), key=lambda own: hashlib.sha256(f"{seed} {own}".encode()).digest())
    if len(present) < len(shares):
        unit = "document" if len(present) == len(groups) else "recording"
        remedy = "Ask for fewer" + f", or {ALLOWING}" * (unit == "recording")
        raise ValueError(
            f"{len(present)} {unit}{'s' * (len(present) != 1)} cannot fill {len(shares)} splits. {remedy}."
        )
    # Each split gets one, and each further one goes to the split that is furthest below its share.
    added, scale = Counter(dict.fromkeys(shares, 0)), len(present) / sum(shares.values())
    for _ in order:
        empty = (split for split in shares if not counts[split])
        split = next(empty, None) or max(shares, key=lambda own: shares[own] * scale - counts[own])
        counts[split] += 1
        added[split] += 1
    placed |= zip(order, added.elements(), strict=True)
    splits = {name: kept[name].split if name in kept else placed[group] for name, group in groups.items()}
    if emptied := shares.keys() - set(splits.values()):
        raise ValueError(
            f"the documents of {min(emptied)} are gone, and the others keep their splits. "
            "Bring them back, or choose another seed to draw anew."
        )
    return splits
