"""Divide a corpus into splits, document by document."""

import logging
import math
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.corpus.draw import Assignment
from asrcoref.corpus.files import as_file
from asrcoref.corpus.splits import (
    UNASSIGNED,
    USUAL_SPLITS,
    SplitSettings,
    splits_from_manifest,
    splits_like,
)
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.formats.corpora import Corpus, at_least_one
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.corpora.corefud.writer import CorefudWriter

log = logging.getLogger(__name__)

_DEFAULT = SplitSettings()


def split_corpus(
    corpus: Corpus,
    output: StrPath,
    *,
    like: StrPath | Sequence[StrPath] = (),
    manifest: StrPath | None = None,
    ratio: Mapping[str, float] | Sequence[float] = (),
    seed: int = _DEFAULT.seed,
    by_recording: bool = _DEFAULT.by_recording,
) -> dict[str, list[str]]:
    """Write `output/SPLIT.conllu` for each split, and return the ids of its documents.

    Give one of `like`, `manifest` and `ratio`, such as `(8, 1, 1)` or `{"train": 9, "dev": 1}`. Documents
    that are in no split go to `unassigned`. A document that a ratio has drawn into `output` keeps its split.
    """
    if sum(map(bool, (like, manifest, ratio))) != 1:
        raise AsrcorefError("give one of --like SPLIT.conllu..., --manifest CSV and --ratio SHARE...")
    folder, models = as_path(output), list(map(as_path, [like] if isinstance(like, str | PathLike) else like))
    settings = SplitSettings.given(ratio=_shares(ratio), seed=seed, by_recording=by_recording)
    assignment = Assignment(folder)
    with as_file(corpus) as source:
        if ratio:
            recordings = {name: own.get("recording") or name for name, own in named_documents(source)}
            try:
                splits = assignment.draw(recordings, settings)
            except ValueError as error:
                raise InputError(source, str(error)) from None
        else:
            splits = splits_from_manifest(manifest) if manifest else splits_like(models, _documents_in)
        written = _write(source, splits, folder, models)
    if not ratio:
        assignment.follow(
            {name: split for split, names in written.items() if split != UNASSIGNED for name in names}
        )
    assignment.save()
    for stale in sorted(folder.glob("*.conllu")):
        if stale.stem not in written and stale.stem in (*USUAL_SPLITS, UNASSIGNED):
            log.warning("%s is not from this run, and may share documents with it.", stale)
    return written


def _shares(ratio: Mapping[str, float] | Sequence[float]) -> dict[str, float]:
    shares = dict(ratio.items() if isinstance(ratio, Mapping) else zip(USUAL_SPLITS, ratio, strict=False))
    are_numbers = all(isinstance(share, int | float) and 0 <= share < math.inf for share in shares.values())
    if ratio and not (len(shares) == len(ratio) and are_numbers and any(shares.values())):
        raise AsrcorefError(f"{ratio!r} is not a ratio. Write (80, 10, 10), or {{'train': 9, 'dev': 1}}.")
    return {split: share for split, share in shares.items() if share}


def _documents_in(path: Path) -> list[str]:
    with as_file(path) as file:
        return [name for name, _ in named_documents(file)]


def _write(
    source: Path, splits: Mapping[str, str], folder: Path, protected: Sequence[Path]
) -> dict[str, list[str]]:
    written: dict[str, list[str]] = {}
    writers: dict[str, CorefudWriter] = {}
    with Drafts() as drafts:
        for name, document in at_least_one(named_documents(source), source):
            split = splits.get(name, UNASSIGNED)
            if split not in writers:
                refuse_overwriting([target := folder / f"{split}.conllu"], [source, *protected])
                writers[split] = CorefudWriter(drafts.open(target))
            writers[split].write(document)
            written.setdefault(split, []).append(name)
        if set(written) <= {UNASSIGNED}:
            drafts.spare_existing()
    return written
